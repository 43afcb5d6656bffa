function result = predict_raw(id, X, classes, wants_probabilities)
%PREDICT_RAW Score the rows of a sparse matrix at the cost of their entries.
[rows, columns, values] = find(X);
[rows, order] = sort(rows(:));
starts = sum(rows <= (0:size(X, 1)), 1);
% The widths of the rows, of their scores and of their probabilities.
shape = [size(X, 2), classes - (classes == 2), classes * wants_probabilities];
request = struct('id', id, 'starts', starts, 'indices', columns(order) - 1, 'values', double(values(order)), ...
                 'shape', shape);
result = limen.internal.call('predict_raw', request);
end
