\name{limen_help}
\alias{limen_help}
\title{Steps and Options}
\description{
Lists the steps of recipes, or explains a step or the options of a verb.
}
\usage{
limen_help(topic = "")
}
\arguments{
  \item{topic}{A step such as \code{"smote"}, or a verb such as \code{"cv"}.}
}
\value{
A report.
}
\examples{
limen_help("smote")
}
