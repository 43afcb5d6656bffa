function column = as_column(values, name, is_code)
%AS_COLUMN Doubles, a struct of the seconds of dates, or a struct of codes from 0, levels and whether those are strings
%   that may spell dates or amounts. Integers that are codes, or too long for a double, keep every digit.
if ischar(values) || isa(values, 'string')
    values = cellstr(values);
end
if ~isvector(values)
    error('limen:argument', '%s must be a vector, but its size is %s', limen.internal.quoted(name), ...
          mat2str(size(values)));
end
if isa(values, 'datetime')
    column = struct('seconds', posixtime(values(:)));
    return
elseif isa(values, 'categorical')
    codes = double(values);
    codes(isnan(codes)) = 0;
    levels = categories(values);
elseif iscellstr(values) && all(cellfun('size', values, 1) <= 1) %#ok<ISCLSTR>
    [levels, ~, codes] = unique(values);
elseif islogical(values)
    [levels, codes] = deal({'false', 'true'}, full(values) + 1);
elseif isinteger(values) && (is_code || any(cast(double(values), class(values)) ~= values))
    [levels, ~, codes] = unique(values);
    levels = arrayfun(@(level) limen.internal.digits_of(level), levels, 'UniformOutput', false);
elseif isnumeric(values) && isreal(values)
    column = full(double(values(:)));
    return
else
    error('limen:argument', '%s must hold real numbers, logicals, text, categories or dates, not this %s array', ...
          limen.internal.quoted(name), class(values));
end
column = struct('codes', int32(codes(:) - 1), 'levels', {levels(:)}, 'are_strings', iscell(values));
end
