function predictions = scores(output, y, varargin)
%SCORES Take another tool's output, to evaluate or compare.
%   PREDICTIONS = limen.scores(SCORE, Y, 'threshold', 0.5)
%
%   Numbers are scores, larger meaning more positive. Text, logicals and categoricals are labels, and so are numbers
%   with 'labels', true. The other options are 'invert', 'positive', 'weights', 'counts' and 'groups'.
[given, options] = limen.internal.take(limen.internal.pairs(varargin), {'labels'});
if isfield(given, 'labels') && isequal(given.labels, true)
    options.categorical = 1;
end
[rows, options] = limen.internal.labelled(struct('score', {output}), y, options, {});
predictions = limen.Predictions(limen.internal.call('scores', struct('rows', rows), options));
end
