function [X, y, info] = resample(varargin)
%RESAMPLE Run a recipe of samplers. Scaling affects only the distances: rows keep their units.
%   [X2, Y2, INFO] = limen.resample(X, Y, 'standardize | smote')
%
%   X2 and Y2 are of the kinds of X and Y, and the options are those of limen.fit. INFO is the report, with each new
%   row's weight, its source row, and its neighbor if it is synthetic or else 0.
%
%   To validate, put the sampler in the recipe of limen.cv. Metrics from rows that were resampled first leak.
[result, rows, y, old] = limen.internal.run('resample', varargin{:});
info = result.report;
[info.weights, info.source, info.neighbor] = deal(result.weights, result.source, result.neighbor);
if nargout < 3 && any(info.weights ~= 1)
    warning('limen:warning', 'the new rows have weights; take them from the third output');
end
y = y(result.source, :);
names = info.columns.name;
if issparse(old)
    X = sparse(result.i, result.j, result.values, info.rows, info.features);
    return
end
columns = num2cell(result.values, 1);
for at = find(strcmp(info.columns.type, 'category'))'
    levels = result.shown.values{strcmp(result.shown.names, names{at})};
    if iscell(rows.X) && isfield(rows.X{strcmp(rows.names, names{at})}, 'levels')
        columns{at} = in_kind(levels, rows.X{strcmp(rows.names, names{at})}, old.(names{at}));
    else
        columns{at} = str2double(levels);
    end
end
[columns, names] = with_other_columns(columns, names, info, rows, old);
if isa(old, 'table')
    X = table(columns{:}, 'VariableNames', names);
elseif isstruct(old) && all(isfield(old, names))
    X = cell2struct(columns, names, 2);
elseif isstruct(old)
    X = limen.internal.struct_of(columns, names);
elseif isa(old, 'single')
    X = single([columns{:}]);
else
    X = [columns{:}];
end
end

function [columns, names] = with_other_columns(columns, names, info, rows, old)
% Ids and dates take no part, and come back from each row's source.
if ~isfield(info, 'other_columns')
    return
end
for at = find(ismember(rows.names(:)', info.other_columns.name))
    if isnumeric(old) || islogical(old)
        values = old(:, at);
    else
        values = old.(rows.names{at});
    end
    if ~ischar(values)
        values = values(:);
    end
    [columns{end + 1}, names{end + 1, 1}] = deal(values(info.source, :), rows.names{at}); %#ok<AGROW>
end
[is_old, places] = ismember(names, rows.names);
[~, order] = sort(places + ~is_old * (numel(rows.names) + 1));
[columns, names] = deal(columns(order), names(order));
end

function values = in_kind(levels, column, old)
% Each level comes back as the caller's own value, from a row that had it.
texts = [{''}; column.levels];
[~, found] = ismember(levels, texts(column.codes + 2));
if ~ischar(old)
    old = old(:);
end
values = old(found, :);
end
