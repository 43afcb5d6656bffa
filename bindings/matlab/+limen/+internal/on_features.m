function result = on_features(model, verb, X, list, request)
%ON_FEATURES Run a verb that takes a model and rows without classes. REQUEST has any further fields.
[request.rows, options] = limen.internal.features(X, limen.internal.pairs(list), limen.internal.feature_names(model), ...
                                                  strcmp(verb, 'drift'));
request.id = model.owner.id;
result = limen.internal.call(verb, request, options);
end
