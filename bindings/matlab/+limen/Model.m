classdef Model < limen.internal.NativeObject
    %MODEL A fitted recipe, from limen.fit, limen.tune or limen.load_model.
    %
    %   predict - Labels, scores and probabilities
    %   test    - Predictions beside the true classes, to evaluate or compare
    %   inspect - What the model learnt
    %   plot    - Decision regions, as an SVG file
    %   save    - Write a model file, which limen opens in every language
    properties (SetAccess = private)
        recipe   % The steps, with the values that a search chose
        classes  % In the kind that y had, and in the order of the columns of scores and probabilities
        positive % The class that larger scores stand for; empty with more than two
    end

    properties (Hidden, SetAccess = private)
        about
    end

    methods
        function self = Model(made, classes)
            self@limen.internal.NativeObject(made);
            [self.about, self.recipe, self.classes] = deal(made.about, made.about.recipe, classes);
            if size(classes, 1) == 2
                self.positive = classes(strcmp(made.about.classes.class, made.about.positive), :);
            end
        end

        function [label, score, probability] = predict(self, X, varargin)
            %PREDICT [LABEL, SCORE, PROBABILITY] = MODEL.predict(X)
            %   With two classes SCORE is one column, larger meaning more like MODEL.positive; with more it has one for
            %   each class. PROBABILITY has one for each class, if the recipe gives probabilities.
            wanted = limen.internal.feature_names(self);
            [rows, options] = limen.internal.features(X, limen.internal.pairs(varargin), wanted, false);
            request = struct('id', self.owner.id, 'rows', rows, 'probabilities', nargout > 2);
            result = limen.internal.call('predict', request, options);
            [label, score, probability] = deal(self.classes(result.labels, :), result.scores, result.probabilities);
        end

        function predictions = test(self, X, y, varargin)
            %TEST PREDICTIONS = MODEL.test(X, Y), perhaps with 'weights', 'counts' and 'groups'.
            made = limen.internal.on_rows(self, 'test', X, y, varargin);
            evaluation = limen.internal.call('evaluate', struct('id', made.id));
            made.report = evaluation.report;
            predictions = limen.Predictions(made);
        end

        function plot(self, X, y, varargin)
            %PLOT MODEL.plot(X, Y, 'out', 'regions.svg'). With more than two features, 'x' and 'y' name two.
            limen.internal.on_rows(self, 'plot', X, y, varargin);
        end

        function report = inspect(self)
            %INSPECT REPORT = MODEL.inspect()
            result = limen.internal.call('inspect', struct('id', self.owner.id));
            report = result.report;
        end

        function save(self, path)
            %SAVE MODEL.save(PATH). On failure any old file is left intact.
            limen.internal.call('save', struct('id', self.owner.id, 'path', limen.internal.path_of(path)));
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
