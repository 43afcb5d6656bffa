\name{limen_resample}
\alias{limen_resample}
\alias{limen_resample.formula}
\alias{limen_resample.default}
\title{Resample Rows}
\description{
Runs a recipe of transforms and samplers, such as \code{"standardize | smote | enn"}, and returns the rows in their
own units. Metrics from validating on them leak: to validate, put the sampler in the recipe of \code{\link{limen_cv}}.
}
\usage{
limen_resample(x, ...)

\method{limen_resample}{formula}(formula, data, recipe = "auto", ..., weights = NULL,
  counts = NULL, groups = NULL, time = NULL, positive = NULL, seed = NULL)

\method{limen_resample}{default}(x, y, recipe = "auto", ..., weights = NULL,
  counts = NULL, groups = NULL, time = NULL, positive = NULL, seed = NULL)
}
\arguments{
  \item{formula}{The classes and the features, as in \code{class ~ .}. No row is dropped, and no factor expanded.}
  \item{data}{A data frame or tibble. Factor and logical columns are categories, and character columns are read as a
    file's cells are. Ids and dates are not features unless the formula names them.}
  \item{x}{A data frame, a numeric matrix or a sparse \code{Matrix}, with a row for each example.}
  \item{y}{Each row's class: a factor, or a character, logical or numeric vector.}
  \item{recipe}{Steps joined by \code{|}. \code{\link{limen_help}()} lists them. It must have a sampler.}
  \item{...}{\code{threads} and \code{memory_mb} limit the call; \code{options(limen.threads = )} sets a default.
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
A list of \code{x}, \code{y}, \code{weights} (\code{NULL} if all are 1) and \code{origin}: each row's source, and its
neighbor if it is synthetic. With a formula, a data frame that has the last two as attributes.
}
\examples{
table(limen_resample(case ~ spontaneous + induced + age, infert, "standardize | smote")$case)
}
