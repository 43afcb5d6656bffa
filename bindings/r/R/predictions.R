# Validating, evaluating and comparing.

new_predictions <- function(made) {
  structure(as_report(made$report, "limen_predictions"), handle = made$handle)
}

predictions_handle <- function(x) {
  if (!inherits(x, "limen_predictions")) {
    refuse("expected predictions from limen_cv(), limen_bootstrap(), limen_test() or limen_scores(), not ", class(x)[1])
  }
  attr(x, "handle")
}

validator <- function(verb) {
  function(rows, recipe, options) {
    refuse_resampled(rows, verb, recipe)
    call <- open_call(options, draws = TRUE)
    data <- labelled(call$ctx, rows)
    on.exit(.Call(c_release, data))
    new_predictions(.Call(c_validate, call$ctx, verb, data, recipe, call$options))
  }
}

limen_cv <- function(x, ...) UseMethod("limen_cv", leading(x, ...))
limen_cv.formula <- by_formula(validator("cv"))
limen_cv.default <- by_xy(validator("cv"))

limen_bootstrap <- function(x, ...) UseMethod("limen_bootstrap", leading(x, ...))
limen_bootstrap.formula <- by_formula(validator("bootstrap"))
limen_bootstrap.default <- by_xy(validator("bootstrap"))

predictions_of <- function(model_handle, rows, options) {
  call <- open_call(options)
  data <- labelled(call$ctx, rows)
  on.exit(.Call(c_release, data))
  new_predictions(.Call(c_predict, call$ctx, model_handle, data, call$options))
}

# The true classes of `newdata`, by the formula that the model was fitted with.
response_for <- function(model, newdata) {
  if (is.null(model$response)) refuse("`y` is needed, as the model was not fitted with a formula")
  written <- model$response$written
  if (is.name(written) && !as.character(written) %in% colnames(newdata)) {
    refuse("`newdata` has no column `", written, "`; give the true classes as `y`")
  }
  evaluated(written, as.data.frame(newdata), model$response$scope)
}

# `arguments` is the frame of a call from `scope`, with the arguments `weights`, `counts` and `groups`.
test_rows <- function(model, newdata, y, arguments, scope) {
  handle_of(model)
  if (is.null(y)) y <- response_for(model, newdata)
  finds_ids <- eval(call("missing", as.name("groups")), arguments)
  rows <- c(features_for(model, newdata, TRUE, finds_ids), list(y = y))
  for (name in c("weights", "counts", "groups")) {
    written <- do.call(substitute, list(as.name(name), arguments))
    rows[[name]] <- among_columns(get(name, arguments), written, newdata, scope)
  }
  rows
}

limen_test <- function(model, newdata, y = NULL, ..., weights = NULL, counts = NULL, groups = NULL) {
  scored <- predictions_of(handle_of(model), test_rows(model, newdata, y, environment(), parent.frame()), list(...))
  structure(limen_evaluate(scored), class = class(scored), handle = predictions_handle(scored))
}

limen_scores <- function(scores, y, ..., weights = NULL, counts = NULL, groups = NULL, positive = NULL) {
  x <- list2DF(list(scores = as_column(scores, "scores")))
  rows <- list(x = x, y = y, weights = weights, counts = counts, groups = groups, positive = positive)
  predictions_of(NULL, rows, list(...))
}

limen_evaluate <- function(x, ...) {
  options <- list(...)
  call <- open_call(options, draws = !is.null(options[["bootstrap"]]))
  as_report(.Call(c_ask, call$ctx, "evaluate", predictions_handle(x), call$options))
}

as.data.frame.limen_predictions <- function(x, ...) ask("show", predictions_handle(x), list(limit = "all"))$rows

# Among the arguments, predictions go by their names or else as they were written, and the rest are options.
on_predictions <- function(verb, arguments, written, class = NULL) {
  names <- if (is.null(names(arguments))) character(length(arguments)) else names(arguments)
  is_predictions <- !nzchar(names) | vapply(arguments, is.list, TRUE)
  title <- function(at) if (is.language(written[[at + 1]])) deparse1(written[[at + 1]]) else as.character(at)
  names[!nzchar(names)] <- vapply(which(!nzchar(names)), title, "")
  handles <- stats::setNames(lapply(arguments[is_predictions], predictions_handle), as_utf8(names[is_predictions]))
  ask(verb, handles, arguments[!is_predictions], class)
}

limen_roc <- function(...) on_predictions("roc", list(...), substitute(list(...)), "limen_curves")
limen_pr <- function(...) on_predictions("pr", list(...), substitute(list(...)), "limen_curves")
limen_compare <- function(...) on_predictions("compare", list(...), substitute(list(...)))
