# Judging predictions, explaining a model, and the page about both.

limen_calibration <- function(x, ...) ask("calibration", predictions_handle(x), list(...))
limen_gains <- function(x, ...) ask("gains", predictions_handle(x), list(...))
limen_benefit <- function(x, ...) ask("benefit", predictions_handle(x), list(...))

# Runs a verb on a model and some `rows`, which are labelled if they have a `y`.
ask_of_rows <- function(verb, model, rows, options) {
  call <- open_call(options)
  data <- if (is.null(rows[["y"]])) features_of(call$ctx, rows$x, rows$table) else labelled(call$ctx, rows)
  on.exit(.Call(c_release, data))
  as_report(.Call(c_ask, call$ctx, verb, list(handle_of(model), data), call$options))
}

limen_explain <- function(model, newdata, ...) {
  handle_of(model)
  ask_of_rows("explain", model, features_for(model, newdata), list(...))
}

limen_drift <- function(model, newdata, ...) {
  handle_of(model)
  ask_of_rows("drift", model, features_for(model, newdata, keeps_others = TRUE, finds_ids = TRUE), list(...))
}

limen_importance <- function(model, newdata, y = NULL, ..., weights = NULL, counts = NULL, groups = NULL) {
  ask_of_rows("importance", model, test_rows(model, newdata, y, environment(), parent.frame()), list(...))
}

limen_report <- function(x, newdata, y = NULL, ..., out = tempfile(fileext = ".html"), weights = NULL, counts = NULL,
                         groups = NULL) {
  options <- list(..., out = one_path(out, "out"))
  report <- if (inherits(x, "limen_model")) {
    ask_of_rows("html_report", x, test_rows(x, newdata, y, environment(), parent.frame()), options)
  } else {
    ask("predictions_html_report", predictions_handle(x), options)
  }
  html <- paste(readLines(report$path, encoding = "UTF-8"), collapse = "\n")
  structure(list(verdict = report$verdict, path = report$path, html = html), class = "limen_page")
}

print.limen_page <- function(x, ...) {
  writeLines(c(strwrap(x$verdict), "", x$path))
  viewer <- getOption("viewer")
  if (interactive() && is.function(viewer)) viewer(x$path)
  invisible(x)
}

# For Jupyter. A frame keeps the page's styles and the notebook's apart.
page_as_frame <- function(obj, ...) {
  escaped <- gsub('"', "&quot;", gsub("&", "&amp;", obj$html, fixed = TRUE), fixed = TRUE)
  style <- "width: 100%; height: 45em; border: 0"
  sprintf('<iframe sandbox title="Model report" style="%s" srcdoc="%s"></iframe>', style, escaped)
}

# For R Markdown and Quarto. No backtick in the page may close the fence.
page_for_knitr <- function(x, ...) {
  markup <- gsub("`", "&#96;", page_as_frame(x), fixed = TRUE)
  structure(paste0("\n```{=html}\n", markup, "\n```\n"), class = "knit_asis")
}
