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
  has_only_numbers <- all(about$columns$type == "number") && length(cost_columns(about)) == 0
  structure(list(recipe = about$recipe, classes = classes, report = report, about = about, handle = handle,
                 has_only_numbers = has_only_numbers),
            class = "limen_model")
}

cost_columns <- function(about) unlist(Filter(is.character, about[c("fn_cost", "fp_cost")]))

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
  if (type == "reasons") {
    return(with_predictions(object, newdata, options, function(scored) ask("show", scored, list(limit = "all"))$rows))
  }
  values <- if (length(options) == 0 && takes_raw(object, newdata)) {
    raw_outputs(object, newdata, type)
  } else {
    with_predictions(object, newdata, options, function(scored) .Call(c_outputs, open_call()$ctx, scored, type))
  }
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

with_predictions <- function(model, newdata, options, read) {
  call <- open_call(options)
  rows <- features_for(model, newdata)
  data <- features_of(call$ctx, rows$x, rows$table)
  on.exit(.Call(c_release, data))
  scored <- .Call(c_predict, call$ctx, model$handle, data, call$options)$handle
  on.exit(.Call(c_release, scored), add = TRUE)
  read(scored)
}

# Making data takes time for each column, which a few wide sparse rows cannot repay.
takes_raw <- function(model, x) {
  if (!inherits(x, "sparseMatrix") || !isTRUE(model$has_only_numbers) || !is.null(model$terms)) {
    return(FALSE)
  }
  is_in_order <- is.null(colnames(x)) || identical(colnames(x), model$about$columns$name)
  is_in_order && ncol(x) == model$about$features && nrow(x) %in% seq_len(min(64, ncol(x) %/% 100))
}

raw_outputs <- function(model, x, type) {
  entries <- if (inherits(x, "dgRMatrix")) list(starts = x@p, columns = x@j, values = x@x) else by_rows(x)
  classes <- length(model$classes)
  width <- if (type == "score" && classes == 2) 1L else classes
  .Call(c_score_raw, open_call()$ctx, model$handle, entries$starts, entries$columns, entries$values,
        c(ncol(x), width), type)
}

by_rows <- function(x) {
  x <- as_compressed_columns(x)
  order <- order(x@i)
  list(starts = c(0L, cumsum(tabulate(x@i + 1L, nrow(x)))), columns = findInterval(order - 1L, x@p) - 1L,
       values = x@x[order])
}

limen_predict_file <- function(model, path, out, ...) {
  invisible(ask("predict_file", list(handle_of(model), one_path(path, "path")), list(out = one_path(out, "out"), ...)))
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

limen_save <- function(model, path, format = NULL) {
  .Call(c_save, open_call()$ctx, handle_of(model), one_path(path, "path"), format_options(list(format = format)))
  invisible(path)
}

limen_load <- function(path) {
  new_model(.Call(c_load, open_call()$ctx, one_path(path, "path"))$handle, NULL, NULL)
}
