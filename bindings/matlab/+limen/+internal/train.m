function model = train(verb, varargin)
%TRAIN Fit or tune, and find the caller's own value for each of the model's classes.
[result, rows, y] = limen.internal.run(verb, varargin{:});
% They are those of the rows of positive weight, in the order of their codes.
counting = (1:numel(result.codes))';
for amounts = {rows.weights, rows.counts}
    if ~isempty(amounts{1})
        counting = intersect(counting, find(amounts{1}));
    end
end
[~, examples] = unique(result.codes(counting));
classes = y(counting(examples), :);
% Classes that were merged have the model's names.
if rows.has_rest || iscellstr(y) %#ok<ISCLSTR>
    classes = result.about.classes.class;
end
model = limen.Model(result, classes);
end
