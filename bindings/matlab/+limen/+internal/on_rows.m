function result = on_rows(model, verb, X, y, list)
%ON_ROWS Run a verb that takes a model and labelled rows.
[rows, options] = limen.internal.labelled(X, y, limen.internal.pairs(list), limen.internal.feature_names(model));
result = limen.internal.call(verb, struct('id', model.owner.id, 'rows', rows), options);
end
