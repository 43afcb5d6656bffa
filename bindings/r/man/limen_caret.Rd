\name{limen_caret}
\alias{limen_caret}
\title{A Model for caret}
\description{
Lets \code{caret::train} fit and compare recipes.
}
\usage{
limen_caret(recipes = "auto")
}
\arguments{
  \item{recipes}{The values of the one tuning parameter, \code{recipe}, unless a \code{tuneGrid} gives others. Of two
    that are as good, the earlier is chosen.}
}
\details{
Further arguments of \code{train}, such as \code{positive} and \code{threads}, go to \code{\link{limen_fit}}, and so do
its \code{weights}. Give \code{train} an \code{x} and a \code{y}: its formula method turns factors into indicators, and
refuses missing values.
}
\value{
A list for the argument \code{method}.
}
\examples{
\donttest{
if (requireNamespace("caret", quietly = TRUE)) {
  method <- limen_caret(c("standardize | logistic", "naive_bayes"))
  caret::train(iris[1:4], iris$Species, method = method, trControl = caret::trainControl("cv", 3))
}
}
}
