function [rows, options, count] = features(X, options, wanted, finds_ids)
%FEATURES A matrix, a table or a struct of columns as the MEX file takes it, and its number of rows. If it has all the
%   columns that are WANTED, those are its features. Of the others, those of numbers, text or dates stay, for costs and
%   segments, and if it FINDS_IDS they may give the rows their ids and groups.
[given, options] = limen.internal.take(options, {'names'});
[reading, options] = limen.internal.take(options, {'features', 'ignore', 'categorical', 'text', 'id', 'time', ...
                                                   'missing', 'zero', 'decimal', 'dates'});
names = limen.internal.names_of(X);
if ~isempty(names)
    if ~isempty(wanted) && all(ismember(wanted, names))
        is_readable = @(values) iscolumn(values) && numel(values) == numel(X.(wanted{1})) && ...
                                ((isnumeric(values) && isreal(values)) || islogical(values) || iscellstr(values) || ...
                                 any(strcmp(class(values), {'string', 'categorical', 'datetime'}))); %#ok<ISCLSTR>
        others = names(~ismember(names, wanted));
        names = [wanted(:); others(cellfun(@(name) is_readable(X.(name)), others))];
        if ~finds_ids && numel(names) > numel(wanted)
            reading.ignore = numel(wanted) + 1:numel(names);
        end
        reading.features = 1:numel(wanted);
    end
    X = cellfun(@(name) X.(name), names', 'UniformOutput', false);
    for at = 1:numel(X)
        X{at} = limen.internal.as_column(X{at}, names{at}, false);
        found = limen.internal.length_of(X{at});
        if at > 1 && found ~= count
            error('limen:argument', '%s has %d values, and %s has %d', limen.internal.quoted(names{at}), found, ...
                  limen.internal.quoted(names{1}), count);
        end
        count = found;
    end
elseif ((isnumeric(X) && isreal(X)) || islogical(X)) && ismatrix(X)
    count = size(X, 1);
    % MATLAB has sparse singles too.
    if ~isfloat(X) || issparse(X)
        X = double(X);
    end
else
    error('limen:argument', 'X must be a real matrix, a table or a struct of columns, not this %s array of size %s', ...
          class(X), mat2str(size(X)));
end
if isempty(X) || count == 0
    error('limen:argument', 'X is empty');
end
if isfield(given, 'names')
    if ~(iscellstr(given.names) || isa(given.names, 'string')) || ~isempty(names) %#ok<ISCLSTR>
        error('limen:argument', '`names` is for a matrix, and is a cell array with a name for each column');
    end
    names = cellstr(given.names);
end
% 'all' and a mask, which fitcsvm takes too.
width = size(X, 2);
if isfield(reading, 'categorical') && isequal(reading.categorical, 'all')
    reading.categorical = 1:width;
elseif isfield(reading, 'categorical') && islogical(reading.categorical)
    if numel(reading.categorical) ~= width
        error('limen:argument', '`categorical` has %d logicals for %d columns', numel(reading.categorical), width);
    end
    reading = limen.internal.pairs({'categorical', find(reading.categorical)});
end
rows = struct('X', {X}, 'names', {names}, 'options', limen.internal.format_options(reading));
end
