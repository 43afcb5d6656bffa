function predictions = cv(varargin)
%CV Cross-validate a recipe, refitting all of it in each fold.
%   PREDICTIONS = limen.cv(X, Y, 'standardize | smote | svm', 'folds', 5)
%
%   It takes the options of limen.fit and of limen.help('cv'). PREDICTIONS.report has the metrics.
%
%   See also limen.Predictions, limen.compare.
predictions = limen.Predictions(limen.internal.run('cv', varargin{:}));
end
