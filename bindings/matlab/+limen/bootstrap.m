function predictions = bootstrap(varargin)
%BOOTSTRAP As limen.cv, for the rows that each bootstrap sample leaves out.
%   PREDICTIONS = limen.bootstrap(X, Y, 'standardize | svm', 'rounds', 200)
predictions = limen.Predictions(limen.internal.run('bootstrap', varargin{:}));
end
