function text = one_text(value, name)
%ONE_TEXT A row of characters, from that or from a string.
text = value;
if isa(value, 'string') && isscalar(value)
    text = char(value);
end
if ~ischar(text) || ~(isrow(text) || isempty(text))
    error('limen:argument', '%s must be one piece of text, not %s of size %s', ...
          name, class(value), mat2str(size(value)));
end
end
