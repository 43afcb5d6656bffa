# Fitting, tuning and using models.

trainer <- function(verb) {
  function(rows, recipe, options) {
    if (verb == "tune") refuse_resampled(rows, verb, recipe)
    call <- open_call(options, draws = TRUE)
    data <- labelled(call$ctx, rows)
    on.exit(.Call(c_release, data))
    made <- .Call(c_train, call$ctx, verb, data, recipe, call$options)
    # A model's classes are those of the rows of positive weight, in the order of their codes.
    codes <- .Call(c_data_labels, call$ctx, data)
    for (name in c("weights", "counts")) {
      if (!is.null(rows[[name]])) codes[as_plain(rows[[name]], name) == 0] <- NA
    }
    model <- new_model(made$handle, as_report(made$report), if (is.null(rows$table$rest)) own_classes(rows$y, codes))
    model$terms <- rows$terms
    model$response <- rows$response
    model$source <- Filter(is.language, rows$source)
    model
  }
}

# The user's value for each of the `codes`. Of several spellings that are one class, it is the most frequent.
own_classes <- function(y, codes) {
  rows <- seq_along(codes)
  if (is_text(y)) {
    spellings <- match(y, unique(y))
    rows <- order(-tabulate(spellings)[spellings])
  }
  unname(y[rows[match(sort(unique(codes)), codes[rows])]])
}

# `classes` has the user's value for each of the model's.
new_model <- function(handle, report, classes) {
  about <- ask("describe", handle)
  if (is.null(classes)) classes <- factor(about$classes$class, about$classes$class)
  if (is.character(classes)) classes <- factor(as_plain(classes, "y"))
  if (is.null(report)) report <- about
  structure(list(recipe = about$recipe, classes = classes, report = report, about = about, handle = handle),
            class = "limen_model")
}

handle_of <- function(model) {
  if (!inherits(model, "limen_model")) refuse("expected a model from limen_fit(), not ", class(model)[1])
  model$handle
}

limen_fit <- function(x, ...) UseMethod("limen_fit", leading(x, ...))
limen_fit.formula <- by_formula(trainer("fit"))
limen_fit.default <- by_xy(trainer("fit"))

limen_tune <- function(x, ...) UseMethod("limen_tune", leading(x, ...))
limen_tune.formula <- by_formula(trainer("tune"))
limen_tune.default <- by_xy(trainer("tune"))

predict.limen_model <- function(object, newdata, type = c("class", "prob", "score", "reasons"), ...) {
  type <- match.arg(type)
  if (missing(newdata)) refuse("`newdata` is needed, as a model does not keep its training rows")
  options <- list(...)
  if (type == "reasons" && is.null(options[["reasons"]])) options$reasons <- 3
  call <- open_call(options)
  rows <- features_for(object, newdata)
  data <- features_of(call$ctx, rows$x, rows$table)
  on.exit(.Call(c_release, data))
  scored <- .Call(c_predict, call$ctx, object$handle, data, call$options)$handle
  on.exit(.Call(c_release, scored), add = TRUE)
  if (type == "reasons") {
    return(ask("show", scored, list(limit = "all"))$rows)
  }
  values <- .Call(c_outputs, call$ctx, scored, type)
  classes <- as_plain(object$classes, "y", is_code = TRUE)
  if (type == "class") {
    return(object$classes[values + 1])
  }
  if (nrow(values) == 1) {
    return(drop(values))
  }
  rownames(values) <- as.character(classes)
  t(values[order(classes), , drop = FALSE])
}

print.limen_model <- function(x, ...) {
  cat(sprintf("A limen model of %d features and %d classes\n", x$about$features, length(x$classes)))
  print(x$report)
  invisible(x)
}

summary.limen_model <- function(object, ...) ask("inspect", object$handle)

coef.limen_model <- function(object, ...) {
  learnt <- summary(object)
  weights <- learnt[["weights"]]
  if (is.null(weights$per_unit)) refuse("only a linear model has coefficients; summary() shows what this one learnt")
  if (is.null(weights$class)) {
    return(c(`(Intercept)` = learnt[["intercept"]], stats::setNames(weights$per_unit, weights$feature)))
  }
  fits <- if (is.null(learnt[["discriminants"]])) learnt[["pairs"]] else learnt[["discriminants"]]
  titles <- if (is.null(fits$against)) fits$class else paste(fits$class, "against", fits$against)
  names <- list(titles, unique(weights$feature))
  cbind(`(Intercept)` = fits$intercept, matrix(weights$per_unit, nrow(fits), byrow = TRUE, dimnames = names))
}

limen_save <- function(model, path) {
  .Call(c_save, open_call()$ctx, handle_of(model), one_path(path, "path"))
  invisible(path)
}

limen_load <- function(path) {
  new_model(.Call(c_load, open_call()$ctx, one_path(path, "path"))$handle, NULL, NULL)
}
