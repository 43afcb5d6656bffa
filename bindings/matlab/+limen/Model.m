classdef Model < limen.internal.NativeObject
    %MODEL A fitted recipe, from limen.fit, limen.tune or limen.load_model.
    %
    %   predict      - Labels, scores and probabilities
    %   predict_file - Score a CSV or Parquet file of any size into another
    %   test         - Predictions beside the true classes, to evaluate or compare
    %   inspect      - What the model learnt
    %   explain      - What each feature contributes to the scores
    %   reasons      - Each row's main features
    %   importance   - How much each feature matters
    %   drift        - How far new rows are from the training rows
    %   html_report  - One HTML page on whether the model is of use
    %   plot         - Decision regions or one feature's effect, as an SVG file
    %   save         - Write a model file, which limen opens in every language, or ONNX, or a model for LIBSVM
    properties (SetAccess = private)
        recipe   % The steps, with the values that a search chose
        classes  % In the kind that y had, and in the order of the columns of scores and probabilities
        positive % The class that larger scores stand for; empty with more than two
    end

    properties (Hidden, SetAccess = private)
        about
        has_only_numbers
    end

    methods
        function self = Model(made, classes)
            self@limen.internal.NativeObject(made);
            [self.about, self.recipe, self.classes] = deal(made.about, made.about.recipe, classes);
            is_column = @(cost) isfield(made.about, cost) && ischar(made.about.(cost));
            self.has_only_numbers = all(strcmp(made.about.columns.type, 'number')) && ...
                                    ~is_column('fn_cost') && ~is_column('fp_cost');
            if size(classes, 1) == 2
                self.positive = classes(strcmp(made.about.classes.class, made.about.positive), :);
            end
        end

        function [label, score, probability] = predict(self, X, varargin)
            %PREDICT [LABEL, SCORE, PROBABILITY] = MODEL.predict(X)
            %   With two classes SCORE is one column, larger meaning more like MODEL.positive; with more it has one for
            %   each class. PROBABILITY has one for each class, if the recipe gives probabilities.
            % Making data takes time for each column, which a few wide sparse rows cannot repay.
            if issparse(X) && isreal(X) && isempty(varargin) && self.has_only_numbers && ...
               size(X, 2) == self.about.features && ~isempty(X) && size(X, 1) <= min(64, size(X, 2) / 100)
                result = limen.internal.predict_raw(self.owner.id, X, size(self.classes, 1), nargout > 2);
            else
                result = limen.internal.on_features(self, 'predict', X, varargin, struct('probabilities', nargout > 2));
            end
            [label, score, probability] = deal(self.classes(result.labels, :), result.scores, result.probabilities);
        end

        function report = predict_file(self, path, out, varargin)
            %PREDICT_FILE REPORT = MODEL.predict_file(PATH, OUT), perhaps with 'keep', 'reasons' or 'separator'.
            request = struct('id', self.owner.id, 'path', limen.internal.path_of(path));
            result = limen.internal.call('predict_file', request, limen.internal.pairs([varargin, {'out', out}]));
            report = result.report;
        end

        function predictions = test(self, X, y, varargin)
            %TEST PREDICTIONS = MODEL.test(X, Y), perhaps with 'weights', 'counts' and 'groups'.
            made = limen.internal.on_rows(self, 'test', X, y, varargin);
            evaluation = limen.internal.call('evaluate', struct('id', made.id));
            made.report = evaluation.report;
            predictions = limen.Predictions(made);
        end

        function plot(self, X, y, varargin)
            %PLOT MODEL.plot(X, Y, 'out', 'regions.svg'). 'x' and 'y' name two features, or 'x' alone one.
            limen.internal.on_rows(self, 'plot', X, y, varargin);
        end

        function report = explain(self, X, varargin)
            %EXPLAIN REPORT = MODEL.explain(X, 'row', 2), or for all the rows without 'row'.
            report = getfield(limen.internal.on_features(self, 'explain', X, varargin, struct()), 'report');
        end

        function rows = reasons(self, X, count)
            %REASONS ROWS = MODEL.reasons(X, 3) is a struct of columns, with each row's label, score and reasons.
            made = limen.internal.on_features(self, 'reasons', X, {'reasons', count}, struct());
            rows = show(limen.Predictions(made));
        end

        function report = drift(self, X, varargin)
            %DRIFT REPORT = MODEL.drift(X)
            report = getfield(limen.internal.on_features(self, 'drift', X, varargin, struct()), 'report');
        end

        function report = importance(self, X, y, varargin)
            %IMPORTANCE REPORT = MODEL.importance(X, Y, 'metric', 'auc')
            report = getfield(limen.internal.on_rows(self, 'importance', X, y, varargin), 'report');
        end

        function report = html_report(self, X, y, varargin)
            %HTML_REPORT REPORT = MODEL.html_report(X, Y, 'out', 'model.html')
            report = getfield(limen.internal.on_rows(self, 'html_report', X, y, varargin), 'report');
        end

        function report = inspect(self)
            %INSPECT REPORT = MODEL.inspect()
            result = limen.internal.call('inspect', struct('id', self.owner.id));
            report = result.report;
        end

        function save(self, path, varargin)
            %SAVE MODEL.save(PATH), perhaps with 'format' as 'onnx' or 'libsvm'. On failure any old file is left intact.
            request = struct('id', self.owner.id, 'path', limen.internal.path_of(path));
            limen.internal.call('save', request, limen.internal.pairs(varargin));
        end

        function disp(self)
            fprintf('  A limen model of %d features and %d classes\n\n%s\n', self.about.features, ...
                    size(self.classes, 1), self.report.text);
        end

        % MATLAB calls this for MAT files and parfor.
        function saved = saveobj(self)
            saved = limen.internal.call('to_bytes', struct('id', self.owner.id));
            [saved.classes, saved.report] = deal(self.classes, self.report);
        end
    end

    methods (Static)
        function self = loadobj(saved)
            made = limen.internal.call('from_bytes', struct('bytes', saved.bytes));
            made.report = saved.report;
            self = limen.Model(made, saved.classes);
        end
    end
end
