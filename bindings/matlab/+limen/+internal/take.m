function [taken, options] = take(options, names)
%TAKE Move the options with these names into a struct of their own.
taken = struct();
for name = names(isfield(options, names))
    taken.(name{1}) = options.(name{1});
    options = rmfield(options, name{1});
end
end
