function model = load_model(path)
%LOAD_MODEL Open a model file from any language, or one of LIBSVM or LIBLINEAR.
%   MODEL = limen.load_model(PATH). Its classes are numbers or logicals if all look so, and else a cell array of text.
made = limen.internal.call('load', struct('path', limen.internal.path_of(path)));
classes = made.about.classes.class;
% A leading zero or a sixteenth digit would be lost.
if ~any(cellfun('isempty', regexp(classes, '^[+-]?(0|[1-9]\d{0,14})(\.\d+)?$', 'once')))
    classes = str2double(classes);
elseif isequal(sort(lower(classes)), {'false'; 'true'})
    classes = strcmpi(classes, 'true');
end
model = limen.Model(made, classes);
end
