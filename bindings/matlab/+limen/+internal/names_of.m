function names = names_of(X)
%NAMES_OF The names of the columns of a table or a struct. Anything else has none.
names = {};
if isa(X, 'table')
    names = X.Properties.VariableNames(:);
elseif isstruct(X) && isscalar(X)
    names = fieldnames(X);
end
end
