function report = on_predictions(verb, list)
%ON_PREDICTIONS Run roc, pr or compare. Predictions go by the name before them, or else by their position.
[request, options] = deal(struct('names', {{}}, 'ids', {{}}), {});
while ~isempty(list)
    if isa(list{1}, 'limen.Predictions')
        list = [{sprintf('%d', numel(request.ids) + 1)}, list]; %#ok<AGROW>
    end
    if numel(list) < 2 || ~(ischar(list{1}) || isa(list{1}, 'string'))
        error('limen:argument', 'call it as limen.%s(''svm'', a, ''bayes'', b), with predictions as from limen.cv', ...
              verb);
    end
    value = list{2};
    if isa(value, 'limen.Predictions')
        request.names{end + 1} = limen.internal.one_text(list{1}, 'the name of predictions');
        request.ids{end + 1} = value.owner.id;
    else
        options = [options, list(1:2)]; %#ok<AGROW>
    end
    list(1:2) = [];
end
result = limen.internal.call(verb, request, limen.internal.pairs(options));
report = result.report;
end
