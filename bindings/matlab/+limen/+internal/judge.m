function report = judge(predictions, verb, list)
%JUDGE Run a verb that takes predictions and gives a report.
result = limen.internal.call(verb, struct('id', predictions.owner.id), limen.internal.pairs(list));
report = result.report;
end
