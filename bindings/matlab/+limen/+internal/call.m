function result = call(verb, request, options)
%CALL Run a verb of the MEX file, and raise its warnings or its error.
if nargin < 3
    options = struct();
end
[settings, options] = limen.internal.take(options, {'seed', 'threads', 'memory_mb'});
for name = {'out', 'plot'}
    if isfield(options, name{1})
        options.(name{1}) = limen.internal.path_of(options.(name{1}));
    end
end
request.options = limen.internal.format_options(options);
X = [];
if isfield(request, 'rows')
    [X, request.rows.X] = deal(request.rows.X, []);
end
[result, warnings, failure] = limen.internal.gateway(verb, limen.internal.format_options(settings), request, X);
if ~isempty(failure)
    kinds = {'argument', 'data', 'io', 'modelFile', 'limit', 'cancelled', 'internal'};
    error(['limen:' kinds{failure.status}], '%s', limen.internal.unlinked(failure.message));
end
if isfield(result, 'id')
    result.handle = limen.internal.Handle(result.id);
end
if isfield(result, 'about')
    result.about = as_struct(result.about.entries);
end
if isfield(result, 'report')
    text = limen.internal.unlinked(result.report.text);
    result.report = as_struct(result.report.entries);
    result.report.warnings = warnings;
    result.report.text = text;
end
for at = 1:numel(warnings)
    warning('limen:warning', '%s', limen.internal.unlinked(warnings{at}));
end
end

function made = as_struct(entries)
values = entries.values;
for at = find(cellfun('isclass', values, 'struct'))'
    values{at} = as_struct(values{at});
end
made = limen.internal.struct_of(values, entries.names);
end
