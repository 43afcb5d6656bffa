\name{limen_fit}
\alias{limen_fit}
\alias{limen_fit.formula}
\alias{limen_fit.default}
\alias{limen_tune}
\alias{limen_tune.formula}
\alias{limen_tune.default}
\alias{limen}
\alias{limen-package}
\title{Fit or Tune a Recipe}
\description{
\code{limen_fit} fits a recipe such as \code{"standardize | smote | svm | threshold(fn_cost=10)"}. \code{limen_tune}
cross-validates every combination of the values in \code{try}, and fits the best.

Errors have the class \code{limen_error} and warnings \code{limen_warning}. A long call can be interrupted.
}
\usage{
limen_fit(x, ...)

\method{limen_fit}{formula}(formula, data, recipe = "auto", ..., weights = NULL,
  counts = NULL, groups = NULL, time = NULL, positive = NULL, seed = NULL)

\method{limen_fit}{default}(x, y, recipe = "auto", ..., weights = NULL,
  counts = NULL, groups = NULL, time = NULL, positive = NULL, seed = NULL)

limen_tune(x, ...)

\method{limen_tune}{formula}(formula, data, recipe = "auto", ..., weights = NULL,
  counts = NULL, groups = NULL, time = NULL, positive = NULL, seed = NULL)

\method{limen_tune}{default}(x, y, recipe = "auto", ..., weights = NULL,
  counts = NULL, groups = NULL, time = NULL, positive = NULL, seed = NULL)
}
\arguments{
  \item{formula}{The classes and the features, as in \code{class ~ .}. No row is dropped, and no factor expanded.}
  \item{data}{A data frame or tibble. Factor and logical columns are categories, and character columns are read as a
    file's cells are. Ids and dates are not features unless the formula names them.}
  \item{x}{A data frame, a numeric matrix or a sparse \code{Matrix}, with a row for each example.}
  \item{y}{Each row's class: a factor, or a character, logical or numeric vector.}
  \item{recipe}{Steps joined by \code{|}. \code{\link{limen_help}()} lists them. By default limen chooses them.}
  \item{...}{For \code{limen_tune}: \code{metric}, \code{folds}, \code{fn_cost}, \code{fp_cost} and \code{prevalence}.
    \code{threads} and \code{memory_mb} limit the call; \code{options(limen.threads = )} sets a default.
    \code{features}, \code{ignore}, \code{categorical}, \code{text}, \code{missing} and the like say how the table is read.}
  \item{weights, counts, groups}{Each row's weight, whose unit does not matter; how many rows it stands for; and
    the groups that folds keep together. With a formula, they may be
    columns of \code{data}, which \code{.} then leaves out of the features.}
  \item{time}{Each row's date or number, or the name of their column. Folds then test later rows than they train on.}
  \item{positive}{The class that matters. By default \code{1}, \code{TRUE}, \code{"yes"} and the like, or else the rarer
    of two.}
  \item{seed}{The seed of every random draw. By default it is drawn from R's generator, so \code{set.seed} works.}
}
\value{
A \code{limen_model}, for \code{\link{predict.limen_model}}. It has the \code{recipe}, the \code{classes} and the
\code{report} of the fit or the search; its other parts are internal. It survives \code{saveRDS} and can be sent to and
from other processes.
}
\examples{
model <- limen_fit(case ~ spontaneous + induced + age, infert,
                   "standardize | smote | svm", seed = 0)
table(infert$case, predict(model, infert))

limen_tune(case ~ spontaneous + induced + age, infert,
           "logistic(c=try(0.01, 1))", seed = 0)$report$candidates
}
