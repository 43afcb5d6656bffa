\name{predict.limen_model}
\alias{predict.limen_model}
\alias{print.limen_model}
\alias{summary.limen_model}
\alias{coef.limen_model}
\alias{plot.limen_model}
\alias{limen_predict_file}
\alias{limen_save}
\alias{limen_load}
\title{Use a Model}
\description{
Scores new rows, shows what a model learnt, and reads and writes the model files that limen shares between languages.
\code{limen_load} also reads the models of LIBSVM and LIBLINEAR. \code{limen_predict_file} scores a CSV file of any size
into another.
}
\usage{
\method{predict}{limen_model}(object, newdata,
  type = c("class", "prob", "score", "reasons"), ...)

\method{print}{limen_model}(x, ...)

\method{summary}{limen_model}(object, ...)

\method{coef}{limen_model}(object, ...)

\method{plot}{limen_model}(x, data = NULL, y = NULL, features = NULL, ...)

limen_predict_file(model, path, out, ...)

limen_save(model, path, format = NULL)

limen_load(path)
}
\arguments{
  \item{object, x, model}{A model from \code{\link{limen_fit}}.}
  \item{newdata}{A data frame or matrix. Columns and levels are matched by name, or else by position.}
  \item{type}{\code{"prob"} needs a learner that gives probabilities, or \code{calibrate} in the recipe.
    \code{"reasons"} gives a data frame with the three features, or so many \code{reasons}, that contribute most to each score.}
  \item{data, y}{The rows to draw, by default those that the model was fitted to, and their classes.}
  \item{features}{The names of the two numeric features to draw. The others are fixed at typical values. For
    one, its partial dependence is drawn.}
  \item{path, out}{File names.}
  \item{format}{\code{"limen"}, \code{"onnx"} or \code{"libsvm"}. By default it is the first, unless the name ends with
    \file{.onnx}.}
  \item{...}{For \code{predict}, \code{threads} and \code{memory_mb}. For \code{plot}, graphical parameters. For
    \code{limen_predict_file}, options such as \code{keep}, \code{reasons} and \code{separator}.}
}
\value{
\code{predict} gives classes of the kind that the model was fitted to (a factor for text, and for a loaded model), a
matrix of probabilities, or scores. With two classes the scores are a vector, larger meaning more positive.

\code{summary} gives a report: a list of values and data frames. \code{coef} gives a linear model's coefficients in the
data's own units, as a matrix if there are more than two classes.
}
\examples{
model <- limen_fit(case ~ spontaneous + induced + age, infert, "standardize | logistic")
head(predict(model, infert, type = "prob"))
coef(model)
plot(model, features = c("age", "spontaneous"))

path <- tempfile(fileext = ".limen")
limen_save(model, path)
limen_load(path)
}
