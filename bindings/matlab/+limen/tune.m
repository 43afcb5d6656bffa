function model = tune(varargin)
%TUNE Search the values in try, and fit the best to all the rows.
%   MODEL = limen.tune(X, Y, 'standardize | svm(c=try(1, 10))', 'metric', 'auc', 'folds', 5)
%
%   It takes the options of limen.fit and of limen.help('tune'). MODEL.report.candidates has every candidate's score.
model = limen.internal.train('tune', varargin{:});
end
