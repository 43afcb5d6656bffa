function predictions = bootstrap(varargin)
%BOOTSTRAP As limen.cv, for the out-of-bag rows of each bootstrap sample.
%   PREDICTIONS = limen.bootstrap(X, Y, 'standardize | svm', 'rounds', 200)
predictions = limen.Predictions(limen.internal.run('bootstrap', varargin{:}));
end
