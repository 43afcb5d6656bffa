function report = pr(varargin)
%PR Precision-recall curves. It is called as limen.roc is.
report = limen.internal.on_predictions('pr', varargin);
end
