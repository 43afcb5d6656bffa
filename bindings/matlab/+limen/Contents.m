% limen: fast, honest classification where the class that matters is rare.
%
%   fit        - Fit a recipe such as 'standardize | smote | svm'
%   tune       - Search a recipe's options
%   load_model - Open a model file
%   cv         - Cross-validate a recipe
%   bootstrap  - Validate a recipe out of bag
%   resample   - Run samplers and return their rows
%   scores     - Take another tool's scores or labels
%   roc        - ROC curves, and the best classifier at your costs
%   pr         - Precision-recall curves
%   compare    - Test whether a difference is real
%   help       - Explain a step
