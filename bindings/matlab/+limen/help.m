function help(topic)
%HELP Explain a step or the options of a verb, as in limen.help('smote'). With no topic it lists the steps.
if nargin < 1
    topic = '';
end
result = limen.internal.call('help', struct('topic', limen.internal.one_text(topic, 'the topic')));
disp(result.report.text);
end
