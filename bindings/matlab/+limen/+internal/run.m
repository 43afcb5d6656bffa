function [result, rows, y, X] = run(verb, X, y, recipe, varargin)
%RUN Run a verb that takes labelled rows and a recipe.
if nargin == 3 && ~strcmp(verb, 'resample')
    recipe = 'auto';
elseif nargin < 4
    error('limen:argument', 'call it as limen.%s(X, y, recipe)', verb);
end
[rows, options, y, X] = limen.internal.labelled(X, y, limen.internal.pairs(varargin), {});
recipe = limen.internal.one_text(recipe, 'the recipe');
result = limen.internal.call(verb, struct('rows', rows, 'recipe', recipe), options);
end
