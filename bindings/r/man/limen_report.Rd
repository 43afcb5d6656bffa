\name{limen_report}
\alias{limen_report}
\alias{limen_calibration}
\alias{limen_gains}
\alias{limen_benefit}
\alias{limen_explain}
\alias{limen_importance}
\alias{limen_drift}
\alias{print.limen_page}
\title{Judge, Explain and Watch a Model}
\description{
\code{limen_calibration} checks probabilities, \code{limen_gains} gives the lift of each decile, and \code{limen_benefit}
the decision curve. \code{limen_explain} divides scores among the features, \code{limen_importance} ranks the features,
and \code{limen_drift} measures how far new rows are from the training rows. \code{limen_report} puts all of these on one
HTML page, which R Markdown, Jupyter and the viewer of an editor show.
}
\usage{
limen_calibration(x, ...)

limen_gains(x, ...)

limen_benefit(x, ...)

limen_explain(model, newdata, ...)

limen_importance(model, newdata, y = NULL, ..., weights = NULL,
  counts = NULL, groups = NULL)

limen_drift(model, newdata, ...)

limen_report(x, newdata, y = NULL, ..., out = tempfile(fileext = ".html"),
  weights = NULL, counts = NULL, groups = NULL)

\method{print}{limen_page}(x, ...)
}
\arguments{
  \item{x}{Predictions. \code{limen_report} also takes a model, with \code{newdata}.}
  \item{model, newdata, y, weights, counts, groups}{As for \code{\link{limen_test}}.}
  \item{out}{The HTML file to write.}
  \item{...}{Options such as \code{at}, \code{row}, \code{metric} or \code{plot}, which names an SVG file;
    \code{limen_help("explain")} lists a verb's.}
}
\value{
A report: a list of values and data frames. \code{limen_report} gives a list of the page's \code{verdict}, \code{path} and
\code{html}.
}
\examples{
model <- limen_fit(case ~ spontaneous + induced + age, infert, "logistic(c=inf)")
summary(model)$coefficients
limen_explain(model, infert, row = 2)$contributions
scored <- limen_cv(case ~ spontaneous + induced + age, infert, "logistic")
limen_calibration(scored)$slope
limen_benefit(scored, at = c(0.2, 0.4))$benefit
limen_report(scored)
}
