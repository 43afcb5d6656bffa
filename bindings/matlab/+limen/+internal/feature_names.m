function names = feature_names(model)
%FEATURE_NAMES The names of a model's columns, or none if they go by position.
names = {};
if model.about.named
    names = model.about.columns.name;
end
end
