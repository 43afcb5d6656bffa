function [rows, options, y, X] = labelled(X, y, options, wanted)
%LABELLED Features with their classes, weights, counts, groups and times. The options that are left, y as a column and
%   X without the first four are returned too. Beside a table, each may be the name of one of its columns.
[roles, options] = limen.internal.take(options, {'weights', 'counts', 'groups'});
roles.y = y;
% A time that names a column stays in the table, where the step `dates` can read it.
if isfield(options, 'time') && ~(ischar(options.time) && isrow(options.time)) && ~isscalar(options.time)
    [given, options] = limen.internal.take(options, {'time'});
    roles.time = given.time;
end
for name = fieldnames(roles)'
    [X, roles.(name{1})] = take_column(X, roles.(name{1}));
end
y = roles.y;
[positive, options] = limen.internal.take(options, {'positive', 'rest'});
[rows, options, count] = limen.internal.features(X, options, wanted, ~isfield(roles, 'groups'));
[rows.weights, rows.counts, rows.groups, rows.time] = deal([]);
[rows.positive, rows.has_rest] = deal(limen.internal.format_options(positive), isfield(positive, 'rest'));
for name = fieldnames(roles)'
    is_amount = ismember(name{1}, {'weights', 'counts'});
    column = limen.internal.as_column(roles.(name{1}), name{1}, ismember(name{1}, {'y', 'groups'}));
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
