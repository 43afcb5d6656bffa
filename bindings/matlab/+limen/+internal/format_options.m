function text = format_options(options)
%FORMAT_OPTIONS A struct as limen's options.
text = '';
for name = fieldnames(options)'
    text = [text ' ' name{1} '=' value_of(options.(name{1}), name{1})]; %#ok<AGROW>
end
end

function text = value_of(value, name)
if isa(value, 'string') || isa(value, 'categorical')
    value = cellstr(value);
end
if ischar(value)
    text = ['"' strrep(limen.internal.one_text(value, ['`' name '`']), '"', '""') '"'];
elseif ~(iscell(value) || islogical(value) || (isnumeric(value) && isreal(value)))
    error('limen:argument', '`%s` is of class %s; give a number, a logical or text', name, class(value));
elseif ~isscalar(value)
    % A matrix goes row after row.
    value = value.';
    items = arrayfun(@(at) value_of(value(at), name), 1:numel(value), 'UniformOutput', false);
    text = ['[' strjoin(items, ', ') ']'];
elseif iscell(value)
    text = value_of(value{1}, name);
elseif islogical(value)
    text = mat2str(full(value));
elseif isinteger(value)
    text = limen.internal.digits_of(value);
else
    text = lower(sprintf('%.17g', full(value)));
end
end
