function report = compare(varargin)
%COMPARE Test whether predictions of the same rows differ in errors, AUC or loss.
%   REPORT = limen.compare('svm', A, 'bayes', B, 'fn_cost', 10)
%
%   A and B are limen.Predictions; their names are optional. REPORT.verdict is the answer in one sentence.
report = limen.internal.on_predictions('compare', varargin);
end
