\name{limen_cv}
\alias{limen_cv}
\alias{limen_cv.formula}
\alias{limen_cv.default}
\alias{limen_bootstrap}
\alias{limen_bootstrap.formula}
\alias{limen_bootstrap.default}
\title{Validate a Recipe}
\description{
Cross-validates a recipe, or scores the out-of-bag rows of each bootstrap sample. Each refit runs the whole recipe
and any search, so nothing leaks. Give two runs the same \code{seed} to pair their folds.
}
\usage{
limen_cv(x, ...)

\method{limen_cv}{formula}(formula, data, recipe = "auto", ..., weights = NULL,
  counts = NULL, groups = NULL, time = NULL, positive = NULL, seed = NULL)

\method{limen_cv}{default}(x, y, recipe = "auto", ..., weights = NULL,
  counts = NULL, groups = NULL, time = NULL, positive = NULL, seed = NULL)

limen_bootstrap(x, ...)

\method{limen_bootstrap}{formula}(formula, data, recipe = "auto", ..., weights = NULL,
  counts = NULL, groups = NULL, time = NULL, positive = NULL, seed = NULL)

\method{limen_bootstrap}{default}(x, y, recipe = "auto", ..., weights = NULL,
  counts = NULL, groups = NULL, time = NULL, positive = NULL, seed = NULL)
}
\arguments{
  \item{formula}{The classes and the features, as in \code{class ~ .}. No row is dropped, and no factor expanded.}
  \item{data}{A data frame or tibble. Factor and logical columns are categories, and character columns are read as a
    file's cells are. Ids and dates are not features unless the formula names them.}
  \item{x}{A data frame, a numeric matrix or a sparse \code{Matrix}, with a row for each example.}
  \item{y}{Each row's class: a factor, or a character, logical or numeric vector.}
  \item{recipe}{Steps joined by \code{|}. \code{\link{limen_help}()} lists them. By default limen chooses them.}
  \item{...}{\code{folds} and \code{repeats}, or \code{rounds}; \code{fn_cost}, \code{fp_cost} and \code{prevalence};
    and for a search, \code{metric} and \code{inner_folds}. \code{threads} and \code{memory_mb} limit the call;
    \code{options(limen.threads = )} sets a default.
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
Predictions for \code{\link{limen_evaluate}} and its relatives. They are also a report: a list of values, such as
\code{auc}, and data frames, such as \code{confusion}. Only the report survives \code{saveRDS}.
}
\examples{
scored <- limen_cv(case ~ spontaneous + induced + age, infert,
                   "logistic | threshold(fn_cost=3)", folds = 5)
scored$auc
scored$confusion
}
