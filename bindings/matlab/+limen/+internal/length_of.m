function count = length_of(column)
%LENGTH_OF The number of values in what as_column gave.
if isfield(column, 'seconds')
    column = column.seconds;
elseif isstruct(column)
    column = column.codes;
end
count = numel(column);
end
