\name{limen_evaluate}
\alias{limen_evaluate}
\alias{limen_test}
\alias{limen_scores}
\alias{limen_roc}
\alias{limen_pr}
\alias{limen_compare}
\alias{as.data.frame.limen_predictions}
\alias{plot.limen_predictions}
\alias{plot.limen_curves}
\alias{print.limen_report}
\title{Evaluate and Compare Predictions}
\description{
\code{limen_test} and \code{limen_scores} make predictions from a model or from another tool's output.
\code{limen_evaluate} gives their metrics, \code{limen_roc} and \code{limen_pr} their curves and the best classifier at
your costs, and \code{limen_compare} tests whether they differ.
}
\usage{
limen_test(model, newdata, y = NULL, ..., weights = NULL, counts = NULL,
  groups = NULL)

limen_scores(scores, y, ..., weights = NULL, counts = NULL,
  groups = NULL, positive = NULL)

limen_evaluate(x, ...)

limen_roc(...)

limen_pr(...)

limen_compare(...)

\method{as.data.frame}{limen_predictions}(x, ...)

\method{plot}{limen_predictions}(x, ..., what = c("roc", "scores"))

\method{plot}{limen_curves}(x, ...)

\method{print}{limen_report}(x, ...)
}
\arguments{
  \item{model, newdata}{As for \code{\link{predict.limen_model}}.}
  \item{y}{The true classes. A model that was fitted with a formula finds them in \code{newdata}.}
  \item{scores}{Numbers, larger meaning more positive, or labels as a factor, character or logical vector.}
  \item{weights, counts, groups, positive}{As for \code{\link{limen_fit}}.}
  \item{what}{The ROC curve, or the scores of each class.}
  \item{x}{Predictions, or a report.}
  \item{...}{Options such as \code{fn_cost}, \code{costs} (a matrix with the classes as its row and column names),
    \code{top}, \code{by} or \code{bootstrap}; \code{limen_help("roc")} lists a
    verb's. \code{limen_roc}, \code{limen_pr} and \code{limen_compare} also take the predictions here, perhaps named.}
}
\value{
Predictions, or a report: a list of values and data frames, in which what is undefined is \code{NA}.
}
\examples{
ours <- limen_cv(case ~ spontaneous + induced + age, infert, "logistic | threshold(fn_cost=3)")
theirs <- limen_scores(infert$spontaneous, infert$case, threshold = 1)
limen_evaluate(ours, bootstrap = 200)$intervals
limen_compare(ours, theirs)$verdict
plot(limen_roc(ours, theirs))
}
