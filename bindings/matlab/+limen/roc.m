function report = roc(varargin)
%ROC Curves, their convex hull, and the classifier and threshold of least expected loss.
%   REPORT = limen.roc('svm', A, 'bayes', B, 'fn_cost', 10, 'plot', 'roc.svg')
%
%   A and B are limen.Predictions; their names are optional. REPORT.points has fpr and tpr, to draw as you like.
report = limen.internal.on_predictions('roc', varargin);
end
