function model = fit(varargin)
%FIT Fit a recipe.
%   MODEL = limen.fit(X, Y, 'standardize | smote | svm | threshold(fn_cost=10)')
%   MODEL = limen.fit(X, Y) uses the recipe 'auto', which chooses the steps.
%
%   X has a row for each example. It is a matrix, dense or sparse, or a table or a struct of columns, in which logicals
%   and categoricals are categories, text is read as a file's cells are, and ids and dates are not features. NaN and
%   empty text are missing. Y is numbers, logicals, text or categorical, or the name of a column of X. Options follow as
%   names and values:
%
%   'positive'     The class that matters. By default 1, true, 'yes' and the like, or else the rarer of two.
%   'weights'      A weight for each row, or the name of a column of X. Their unit does not matter.
%   'counts'       How many rows each row stands for. It too may name a column.
%   'groups'       Rows of the same group stay together in every fold. It too may name a column.
%   'time'         Each row's date or number, or the name of a column. Folds then test later rows than they train on.
%   'names'        The names of a matrix's columns.
%   'categorical'  The columns whose numbers are codes, not amounts. 'features', 'ignore', 'text', 'id', 'missing',
%                  'zero', 'decimal', 'dates' and 'rest' are also as in limen.help('load').
%   'seed'         The seed of every random draw; 0 by default. RNG has no effect on it.
%   'threads'      By default all cores.
%   'memory_mb'    The most that any one table may take.
%
%   See also limen.Model, limen.tune, limen.cv, limen.help.
model = limen.internal.train('fit', varargin{:});
end
