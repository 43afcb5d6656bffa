classdef Predictions < limen.internal.NativeObject
    %PREDICTIONS Scores and labels beside the true classes, from limen.cv, limen.bootstrap, limen.scores or a model's
    %   test. limen.roc, limen.pr and limen.compare take them.
    %
    %   evaluate - The metrics, at any costs
    %   show     - Each row's true class, label and scores
    methods
        function self = Predictions(made)
            self@limen.internal.NativeObject(made);
        end

        function report = evaluate(self, varargin)
            %EVALUATE REPORT = PREDICTIONS.evaluate('fn_cost', 10, 'bootstrap', 2000)
            result = limen.internal.call('evaluate', struct('id', self.owner.id), limen.internal.pairs(varargin));
            report = result.report;
        end

        function rows = show(self)
            %SHOW ROWS = PREDICTIONS.show() is a struct of columns.
            result = limen.internal.call('show', struct('id', self.owner.id));
            rows = result.report.rows;
        end

        function disp(self)
            fprintf('  limen predictions\n\n%s\n', self.report.text);
        end
    end
end
