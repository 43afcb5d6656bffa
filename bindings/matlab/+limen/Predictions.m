classdef Predictions < limen.internal.NativeObject
    %PREDICTIONS Scores and labels beside the true classes, from limen.cv, limen.bootstrap, limen.scores or a model's
    %   test. limen.roc, limen.pr and limen.compare take them.
    %
    %   evaluate    - The metrics, at any costs, and in each level of a column
    %   calibration - Whether the probabilities are right
    %   gains       - The lift and the capture of each decile
    %   benefit     - The decision curve
    %   plot        - The scores of each class, as an SVG file
    %   html_report - All of these, as one HTML page
    %   show        - Each row's true class, label and scores
    methods
        function self = Predictions(made)
            self@limen.internal.NativeObject(made);
        end

        function report = evaluate(self, varargin)
            %EVALUATE REPORT = PREDICTIONS.evaluate('fn_cost', 10, 'bootstrap', 2000)
            report = limen.internal.judge(self, 'evaluate', varargin);
        end

        function report = calibration(self, varargin)
            %CALIBRATION REPORT = PREDICTIONS.calibration('plot', 'calibration.svg')
            report = limen.internal.judge(self, 'calibration', varargin);
        end

        function report = gains(self, varargin)
            %GAINS REPORT = PREDICTIONS.gains('bins', 20)
            report = limen.internal.judge(self, 'gains', varargin);
        end

        function report = benefit(self, varargin)
            %BENEFIT REPORT = PREDICTIONS.benefit('at', [0.05 0.1])
            report = limen.internal.judge(self, 'benefit', varargin);
        end

        function report = html_report(self, varargin)
            %HTML_REPORT REPORT = PREDICTIONS.html_report('out', 'model.html')
            report = limen.internal.judge(self, 'predictions_html_report', varargin);
        end

        function plot(self, varargin)
            %PLOT PREDICTIONS.plot('out', 'scores.svg')
            limen.internal.judge(self, 'plot_predictions', varargin);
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
