% Run with Octave's `test`, with the built package on the path.

%!shared X, y, T
%! X = [(1:40)', mod((1:40)' * 7, 11)];
%! y = (1:40)' > 30;
%! colours = {'red'; 'grün'; 'blue'};
%! T = struct('size', 2 * X(:, 1), 'colour', {colours(mod(1:40, 3) + 1)}, 'even', mod(X(:, 1), 2) == 0, 'late', y);

%!function count = live_objects()
%!  [result, ~, ~] = limen.internal.gateway('release', '', struct('id', 0), []);
%!  count = result.kept;
%!endfunction

%!function printed = in_new_octave(script)
%!  setenv('OCTAVE_PATH', fileparts(fileparts(which('limen.fit'))));
%!  [status, printed] = system(['timeout -s KILL 300 octave-cli --norc --no-history --eval ''' script ''' 2>&1']);
%!  assert(status < 128, 'Octave ended with status %d: %s', status, printed);
%!  printed = strtrim(printed);
%!endfunction

%!function message = message_of(call)
%!  warning('error', 'limen:warning', 'local');
%!  try
%!    call();
%!  catch failure
%!    message = failure.message;
%!  end
%!endfunction

%!test # The public names are those that were released.
%! listing = dir(fullfile(fileparts(which('limen.fit')), '*.m'));
%! assert(setdiff(strrep({listing.name}, '.m', ''), 'Contents'), {'Model', 'Predictions', 'bootstrap', 'compare', ...
%!        'cv', 'fit', 'help', 'load_model', 'pr', 'resample', 'roc', 'scores', 'tune'});
%! assert(sort(methods('limen.Model'))', ...
%!        {'Model', 'delete', 'disp', 'drift', 'explain', 'html_report', 'importance', 'inspect', 'loadobj', 'plot', ...
%!         'predict', 'predict_file', 'reasons', 'save', 'saveobj', 'test'});
%! assert(sort(properties('limen.Model'))', {'classes', 'positive', 'recipe', 'report'});
%! assert(sort(methods('limen.Predictions'))', {'Predictions', 'benefit', 'calibration', 'delete', 'disp', ...
%!        'evaluate', 'gains', 'html_report', 'plot', 'show'});
%! assert(properties('limen.Predictions'), {'report'});

%!test # A few wide sparse rows score as they do among many.
%! wide = sparse([1:90, 1:90], [1 + mod(1:90, 3), 4 + 7 * (1:90)], [ones(1, 90), sin(1:90)], 90, 1000);
%! for classes = [2, 3]
%!   model = limen.fit(wide, mod(1:90, classes)', 'logistic');
%!   [label, score, probability] = model.predict(wide);
%!   for rows = {5, [9, 2, 4]}
%!     [own{1:3}] = model.predict(wide(rows{1}, :));
%!     assert(own, {label(rows{1}), score(rows{1}, :), probability(rows{1}, :)});
%!   end
%!   assert(size(model.predict(sparse(1, 1000))), [1, 1]);
%! end

%!test # A file is scored into another, and a model goes to LIBSVM's format and back.
%! [model, in, out] = deal(limen.fit(X, y, 'logistic', 'names', {'a', 'b'}, 'features', {'a', 'b'}), tempname(), [tempname() '.csv']);
%! file = fopen(in, 'w'); fprintf(file, 'a,b\n'); fprintf(file, '%d,%d\n', X'); fclose(file);
%! report = model.predict_file(in, out);
%! [~, score] = model.predict(X);
%! assert(report.rows, 40);
%! header = strsplit(strtok(fileread(out), "\n"), ',');
%! assert(dlmread(out, ',', 1, 0)(:, strcmp(header, 'score')), score, 1e-12);
%! model.save(out, 'format', 'libsvm');
%! [~, again] = predict(limen.load_model(out), X);
%! assert(again, score, 1e-9);
%! delete(in, out);

%!test # A model is judged and explained, with columns that are not its features.
%! at = (1:90)';
%! rows = struct('a', sin(at), 'b', cos(3 * at), 'amount', 10 + mod(at, 7), 'site', {cellstr(char(97 + mod(at, 2)))});
%! truth = sin(at) + sin(7 * at) > 0.6;
%! model = limen.fit(rows, truth, 'logistic | threshold(fn_cost=amount, fp_cost=4)', 'features', {'a', 'b'});
%! [label, score, probability] = model.predict(rows);
%! assert(label, probability(:, 2) .* rows.amount >= 4 * probability(:, 1));
%! why = model.explain(rows, 'row', 2);
%! assert(why.base + sum(why.contributions.contribution), score(2), 1e-12);
%! reasons = model.reasons(rows, 1);
%! assert(reasons.reason_1{2}, why.contributions.feature{1});
%! assert(getfield(model.drift(rows), 'score_psi') < 1e-9);
%! state = warning('off', 'limen:warning');
%! restore = onCleanup(@() warning(state));
%! assert(getfield(model.importance(rows, truth), 'importance').feature{1}, 'a');
%! scored = model.test(rows, truth, 'groups', at);
%! assert(getfield(scored.evaluate('by', 'site'), 'by').rows, [45; 45]);
%! plain = scored.evaluate('costs', [0 1; 5 0]);
%! assert(plain.expected_loss, (plain.fp + 5 * plain.fn) / 90, 1e-12);
%! assert(getfield(scored.calibration(), 'intercept'), 0, 1e-3);
%! assert(getfield(scored.gains(), 'gini'), 2 * plain.auc - 1, 1e-12);
%! assert(getfield(scored.benefit('at', [0.2 0.4]), 'benefit').at, [0.2; 0.4]);
%! [page, picture] = deal([tempname() '.html'], [tempname() '.svg']);
%! model.html_report(rows, truth, 'out', page);
%! assert(~isempty(strfind(fileread(page), 'Importance')));
%! scored.html_report('out', page);
%! scored.plot('out', picture);
%! assert(isempty(strfind(fileread(page), 'Importance')) && ~isempty(strfind(fileread(picture), '<svg')));
%! delete(page, picture);

%!test # Labels come back in kind, and the score does not depend on it.
%! [~, expected] = predict(limen.fit(X, y, 'standardize | svm(c=100)'), X);
%! assert(all((expected >= 0) == y) && iscolumn(expected));
%! words = {'good'; 'bäd "x"'};
%! large = int64(2) ^ 60 + int64([1; 2]);
%! for classes = {y, double(y), single(y) / 10 + 1, int8(2 * y - 1), words(y + 1), char(words(y + 1)), large(y + 1)}
%!   model = limen.fit(X, classes{1}, 'standardize | svm(c=100)');
%!   [label, score] = model.predict(X);
%!   assert(label, classes{1});
%!   assert(score, expected);
%!   assert(model.positive, classes{1}(40, :));
%! end
%! assert(predict(limen.fit(X, words(y + 1)', 'standardize | svm(c=100)'), X(40, :)), words(2));

%!test # The positive class may be given in any kind.
%! [~, expected] = predict(limen.fit(X, y, 'logistic'), X);
%! words = {'it''s "$fine"'; 'bad'};
%! for choice = {{y, false}, {0.1 + y, 0.1}, {uint8(y), uint8(0)}, {words(y + 1), words{1}}, {words(y + 1), words(1)}}
%!   [~, score] = predict(limen.fit(X, choice{1}{1}, 'logistic', 'Positive', choice{1}{2}), X);
%!   assert(score, -expected, 1e-6);
%! end

%!test # Groups keep every digit, as hashes need.
%! warning('off', 'limen:warning', 'local');
%! scored = limen.cv(X, y, 'logistic', 'folds', 5, 'groups', intmax('uint64') - uint64(mod(1:40, 5)));
%! assert(numel(unique(scored.show().fold)), 5);

%!test # Every kind of matrix gives the same scores.
%! model = limen.fit(X, y, 'svm');
%! [~, expected] = model.predict(X);
%! for same = {single(X), int32(X), sparse(X), struct('a', X(:, 1)', 'b', X(:, 2))}
%!   [~, score] = model.predict(same{1});
%!   assert(score, expected, 1e-6);
%! end
%! wide = sparse(1:40, 1 + 1e5 * y, 1, 40, 1e6);
%! assert(predict(limen.fit(wide, sparse(y), 'logistic'), wide > 0), sparse(y));

%!test # Columns are matched by name, and others are left alone.
%! warning('off', 'limen:warning', 'local');
%! model = limen.fit(T, 'late', 'standardize | logistic(c=100)');
%! [label, score, probability] = model.predict(T);
%! assert(label, y);
%! assert(probability(:, 2), 1 ./ (1 + exp(-score)), 1e-12);
%! assert(any(strcmp(model.inspect().weights.feature, 'colour=grün')));
%! other = orderfields(setfield(T, 'note', {@sin}));
%! assert(nthargout(2, @() model.predict(other)), score);
%! assert(model.test(other, 'late').report.auc, 1);
%! weighted = limen.fit(setfield(T, 'w', X(:, 1)), 'late', 'logistic', 'Weights', 'w');
%! assert(weighted.inspect().weights, inspect(limen.fit(T, 'late', 'logistic', 'weights', X(:, 1))).weights);
%! assert(numel(inspect(limen.fit(X, y, 'logistic', 'categorical', 'all')).weights.feature), 51);
%! named = limen.fit(X, y, 'logistic', 'names', {'size', 'other'});
%! assert(named.predict(struct('other', X(:, 2), 'size', X(:, 1))), named.predict(X));

%!test # Weights have no unit, and counts equal repeated rows.
%! [x, n, classes] = deal([0; 1; 3; 6; 2; 5], [2; 1; 1; 1; 4; 3], [0; 0; 0; 0; 1; 1]);
%! bias = @(varargin) getfield(inspect(limen.fit(varargin{:})), 'bias');
%! assert(bias(x, classes, 'logistic', 'weights', 1000 * n), bias(x, classes, 'logistic', 'weights', n), 1e-9);
%! assert(bias(x, classes, 'logistic', 'counts', n), bias(repelem(x, n), repelem(classes, n), 'logistic'), 1e-4);

%!test # With many classes, columns follow model.classes, which leave out those of no weight.
%! classes = 10 * ceil(X(:, 1) / 10);
%! model = limen.fit(X, classes, 'logistic(c=100)', 'weights', double(classes ~= 20));
%! [label, score, probability] = model.predict(X([1 25 40], :));
%! assert([model.classes, label], [10 10; 30 30; 40 40]);
%! assert(nthargout(2, @max, [score; probability], [], 2), [1 2 3 1 2 3]');
%! assert(isempty(model.positive));

%!test # Resampled rows keep their kind, and say where they came from.
%! [more, labels, info] = limen.resample(X, y, 'standardize | smote');
%! assert([size(more), sum(labels), info.added], [60 2 30 20]);
%! assert(more(info.neighbor == 0, :), X);
%! assert(all(y(info.neighbor(41:60))) && islogical(labels));
%! assert(limen.resample(sparse(X), y, 'standardize | smote'), sparse(more), 1e-12);
%! assert(class(limen.resample(single(X), y, 'smote')), 'single');
%! assert(~isequal(limen.resample(X, y, 'standardize | smote', 'seed', 1), more));
%! coded = limen.resample([X, 50 + 100 * mod(X(:, 1), 2)], y, 'smote', 'categorical', [false false true]);
%! assert(unique(coded(:, 3)), [50; 150]);
%! [table, ~, info] = limen.resample(T, 'late', 'oversample');
%! assert(table, structfun(@(column) column(info.source), rmfield(T, 'late'), 'UniformOutput', false));
%!warning <third output> limen.resample(X, y, 'reweight');

%!test # Validation, search and comparison.
%! warning('off', 'limen:warning', 'local');
%! a = limen.cv(X, y, 'standardize | svm', 'folds', 5, 'groups', mod(1:40, 5));
%! assert(numel(unique(a.show().fold(1:5:40))), 1);
%! assert(a.evaluate('fn_cost', 10).fn_cost, 10);
%! assert(sum(a.report.confusion.rows), 40);
%! assert(getfield(limen.bootstrap(X, y, 'logistic', 'rounds', 9), 'report', 'error_632') < 0.2);
%! tuned = limen.tune(X, y, 'logistic(c=try(1e-6, 100))', 'metric', 'log_loss');
%! assert({tuned.recipe, numel(tuned.report.candidates.score), tuned.report.converged}, {'logistic(c=100)', 2, true});
%! scores = limen.scores([1 3 2 4], [0 0 1 1], 'threshold', 4);
%! labels = limen.scores([0 0 1 1], [0 0 1 1], 'labels', true);
%! assert(scores.evaluate().auc, 0.75);
%! assert(getfield(limen.roc('theirs', scores, 'perfect', labels, 'fn_cost', 2), 'best'), 'perfect');
%! assert(getfield(limen.pr(scores), 'classifiers', 'name'), {'1'});
%! assert(getfield(limen.compare(scores, labels), 'only_first_wrong'), 1);
%! words = {'not ok'; 'ok?'};
%! assert(isfield(test(limen.fit(X, words(y + 1), 'logistic'), X, words(y + 1)).show(), 'p_ok_'));

%!test # The fields that limen names are ones that MATLAB allows.
%! is_allowed = @(record) all(cellfun(@(name) isvarname(name) && numel(name) <= namelengthmax, fieldnames(record)));
%! assert(is_allowed(limen.resample(struct('a', X(:, 1), 'b', X(:, 2)), y, 'poly | oversample')));
%! warning('off', 'limen:warning', 'local');
%! words = strcat(repmat('a', 1, namelengthmax), {'1'; '2'});
%! assert(is_allowed(test(limen.fit(X, words(y + 1), 'logistic'), X, words(y + 1)).show()));

%!test # Models survive files, and what MATLAB does for MAT files and parfor.
%! warning('off', 'limen:warning', 'local');
%! path = tempname();
%! unwind_protect
%!   words = {'01'; '2'};
%!   for classes = {y, 2 * y - 1, words(y + 1)}
%!     model = limen.fit(X, classes{1}, 'standardize | svm(c=100)');
%!     model.save(path);
%!     [label, score] = predict(limen.load_model(path), X);
%!     assert({label, score}, nthargout(1:2, @() model.predict(X)));
%!     assert(limen.Model.loadobj(saveobj(model)).predict(X), label);
%!   end
%!   model.plot(X, classes{1}, 'out', [path '.svg']);
%!   assert(~isempty(strfind(fileread([path '.svg']), '<svg')));
%! unwind_protect_cleanup
%!   delete([path '*']);
%! end_unwind_protect

%!test # Memory is given back, once.
%! warning('off', 'limen:warning', 'local');
%! before = live_objects();
%! model = limen.fit(X, y, 'svm');
%! [alias, predictions] = deal(model, model.test(X, y));
%! clear model
%! assert(live_objects(), before + 2);
%! assert(size(alias.predict(X)), [40 1]);
%! clear alias predictions
%! assert(live_objects(), before);

%!test # Objects outlive the clearing of functions.
%! printed = in_new_octave(['m = limen.fit([1; 2; 8; 9], [0 0 1 1], "svm"); clear functions; clear -x m;' ...
%!                          'disp(m.predict(9)); clear all; m = limen.fit([1; 2], [0 1], "svm");']);
%! assert(printed, '1');

%!test # Nothing prints unless it is asked to.
%! assert(evalc('model = limen.fit(X, y, ''svm''); model.predict(X);'), '');
%! assert(~isempty(strfind(evalc('model'), 'support_vectors')));
%! assert(~isempty(strfind(evalc('limen.help(''smote'')'), 'ratio')));

%!test # Text stays text, in values, printing, warnings and errors.
%! text = ['=1+1 <b>& %s%n \n "$x" ' char(27) '[31m <a href="matlab:1">'];
%! [rows, labels] = deal(struct(text, {{text; 'b'}}), {text; 'ok'});
%! model = limen.fit(rows, labels, 'logistic', 'positive', text);
%! assert(model.predict(rows), labels);
%! calls = {@() model.predict(struct(text, {{'unseen'}})), @() model.predict(struct(text, {{''}})), ...
%!          @() model.predict(struct(text, {{1}})), @() model.predict(struct(text, eye(2))), ...
%!          @() limen.fit(T, text, 'svm'), @() limen.fit(setfield(T, text, 1), y, 'svm'), ...
%!          @() limen.fit(X, y, 'svm', text, 1)};
%! for shown = [{evalc('model')}, cellfun(@message_of, calls, 'UniformOutput', false)]
%!   assert(~isempty(strfind(shown{1}, '=1+1 <b>& %s%n \n')) && isempty(regexp(shown{1}, '\e|<a ', 'once')));
%! end

%!warning id=limen:warning predict(limen.fit(T, 'late', 'logistic'), setfield(T, 'colour', repmat({'100%s'}, 40, 1)));
%!error <has been deleted> model = limen.fit(X, y, 'svm'); delete(model); delete(model); model.predict(X);
%!error <has been deleted> scored = limen.scores(X(:, 1), y); delete(scored); limen.roc(scored);
%!error <did you mean `svm`> limen.fit(X, y, 'svn')
%!error <call it as> limen.resample(X, y)
%!error <40 values for the 2 rows> limen.fit(X', y, 'svm')
%!error <`y` must be a vector> limen.fit(X, [y y], 'svm')
%!error <`y` must hold> limen.fit(X, num2cell(y), 'svm')
%!error <real matrix> limen.fit(X * 1i, y, 'svm')
%!test # Dates, text and amounts are read, ids are not features, and folds follow the time.
%! warning('off', 'limen:warning', 'local');
%! row = (1:80)';
%! late = mod(row, 4) == 0;
%! each = @(make) arrayfun(make, row, 'UniformOutput', false);
%! words = {'early', 'late'};
%! loans = struct('loan_id', 500 + 3 * row, 'applied', {each(@(at) datestr(739252 + at, 'yyyy-mm-dd'))}, ...
%!                'amount', {each(@(at) sprintf('$1,%03d.50', 400 * late(at) + mod(37 * at, 500)))}, ...
%!                'note', {each(@(at) sprintf('the payment of %d came %s', at, words{late(at) + 1}))});
%! model = limen.fit(loans, late, 'dates | standardize | words | logistic');
%! assert(model.predict(rmfield(loans, 'loan_id')), late);
%! chosen = limen.fit(loans, late);
%! assert(strcmp(chosen.recipe, 'auto') && chosen.report.validated_score > 0.95);
%! by_name = limen.cv(loans, late, 'standardize | logistic', 'time', 'applied', 'ignore', {'note'}, 'folds', 3);
%! beside = limen.cv(struct('amount', {loans.amount}), late, 'standardize | logistic', 'time', row, 'folds', 3);
%! assert([by_name.report.rows, by_name.report.auc], [60, beside.report.auc]);
%! sampled = limen.resample(rmfield(loans, 'note'), late, 'undersample');
%! assert(sampled.applied, loans.applied((sampled.loan_id - 500) / 3));

%!error <real matrix> limen.fit(ones(40, 2, 2), y, 'svm')
%!error <real matrix> limen.fit(num2cell(X), y, 'svm')
%!error <X is empty> limen.fit([], [], 'svm')
%!error <no column `Late`> limen.fit(T, 'Late', 'svm')
%!error <`b` has 2 values> limen.fit(struct('a', 1:3, 'b', 1:2), 1:3, 'svm')
%!error <1 logicals for 2> limen.fit(X, y, 'svm', 'categorical', true)
%!error <pairs> limen.fit(X, y, 'svm', 'seed')
%!error <folds> limen.cv(X, y, 'svm', 'fold', 3)
%!error <`weights` must be numbers> limen.fit(X, y, 'svm', 'weights', T.colour)
%!error <char\(0\)> limen.fit(X, y, ['svm' 0 '(c=2)'])
%!error <calibrate> [~, ~, probability] = predict(limen.fit(X, y, 'svm'), X);
%!error <call it as> limen.compare(X, X)
%!error id=limen:data predict(limen.fit(X, y, 'svm'), X')
%!error id=limen:data limen.fit([NaN 1; X], [false; y], 'svm')
%!error id=limen:io limen.load_model(tempname())
%!error id=limen:modelFile limen.load_model(which('assert'))

%!test # Ctrl-C ends a long call as it ends any other, and the package still works.
%! # The sender is no child of Octave's: a SIGCHLD during its first signal deadlocks Octave's handler.
%! script = ['rand("state", 1); X = rand(3000, 5); y = rand(3000, 1) > 0.5;' ...
%!           'model = limen.fit(X, y, "logistic");' ...
%!           'system(sprintf("(sleep 1; kill -INT %d) &", getpid()));' ...
%!           'unwind_protect, limen.cv(X, y, "svm(c=1e4)", "folds", "rows"); disp("finished");' ...
%!           'unwind_protect_cleanup, disp(numel(model.predict(X))); end_unwind_protect'];
%! assert(in_new_octave(script), '3000');
