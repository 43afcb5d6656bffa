function [rows, options, y, X] = labelled(X, y, options, wanted)
%LABELLED Features with their classes, weights, counts and groups. The options that are left, y as a column and X
%   without these four are returned too. Beside a table, each may be the name of one of its columns.
[roles, options] = limen.internal.take(options, {'weights', 'counts', 'groups'});
roles.y = y;
for name = fieldnames(roles)'
    [X, roles.(name{1})] = take_column(X, roles.(name{1}));
end
y = roles.y;
[positive, options] = limen.internal.take(options, {'positive'});
[rows, options, count] = limen.internal.features(X, options, wanted);
[rows.weights, rows.counts, rows.groups, rows.positive] = deal([], [], [], limen.internal.format_options(positive));
for name = fieldnames(roles)'
    is_amount = ismember(name{1}, {'weights', 'counts'});
    column = limen.internal.as_column(roles.(name{1}), name{1}, ~is_amount);
    if is_amount && isstruct(column)
        error('limen:argument', '`%s` must be numbers, not %s', name{1}, class(roles.(name{1})));
    end
    if limen.internal.length_of(column) ~= count
        error('limen:argument', '`%s` has %d values for the %d rows of X; X needs a row for each example', ...
              name{1}, limen.internal.length_of(column), count);
    end
    rows.(name{1}) = column;
end
if ~ischar(y)
    y = y(:);
end
end

function [X, values] = take_column(X, values)
names = limen.internal.names_of(X);
if isempty(names) || ~((ischar(values) && isrow(values)) || (isa(values, 'string') && isscalar(values)))
    return
end
name = char(values);
if ~ismember(name, names)
    error('limen:argument', 'X has no column %s', limen.internal.quoted(name));
end
values = X.(name);
if isa(X, 'table')
    X.(name) = [];
else
    X = rmfield(X, name);
end
end
