# Running samplers and returning their rows.

resampler <- function(rows, recipe, options) {
  call <- open_call(options, draws = TRUE)
  before <- labelled(call$ctx, rows)
  on.exit(.Call(c_release, before))
  made <- .Call(c_resample, call$ctx, before, recipe, call$options)
  on.exit(.Call(c_release, made$handle), add = TRUE)
  found <- .Call(c_resampled_rows, call$ctx, made$handle, !is.data.frame(rows$x))
  x <- if (is.data.frame(rows$x)) resampled_frame(made, rows$x) else resampled_matrix(made, found, rows$x)
  extras <- list(weights = if (any(found$weights != 1)) found$weights, origin = list2DF(found[c("source", "neighbor")]))
  y <- unname(rows$y[found$source])
  if (is.null(rows$response)) {
    return(c(list(x = x, y = y), extras))
  }
  x[[deparse1(rows$response$written)]] <- y
  sampling <- paste(c(rows$sampling, recipe), collapse = " | ")
  structure(x, weights = extras$weights, origin = extras$origin, sampling = sampling)
}

# Its test rows would be made from its training rows, or chosen by their classes.
refuse_resampled <- function(rows, verb, recipe) {
  if (!is.null(rows$sampling)) {
    refuse("limen_", verb, "() cannot take data from limen_resample(), as its metrics would leak; ",
           "give it the original data, and the recipe \"", rows$sampling, " | ", recipe, "\"")
  }
}

resampled_frame <- function(made, old) {
  columns <- made$report$columns
  frame <- ask("show_data", made$handle, list(limit = "all"))$rows[columns$name]
  # Each level comes back as the user's own value.
  for (name in columns$name[columns$type == "category"]) {
    levels <- as_utf8(as.character(as_plain(old[[name]], name)))
    frame[[name]] <- old[[name]][match(frame[[name]], levels, incomparables = NA)]
  }
  frame
}

resampled_matrix <- function(made, found, old) {
  names <- list(NULL, if (!is.null(colnames(old))) made$report$columns$name)
  size <- c(made$report$rows, made$report$features)
  if (inherits(old, "sparseMatrix")) {
    return(Matrix::sparseMatrix(found$i, found$j, x = found$x, dims = size, dimnames = names))
  }
  matrix(found$x, size[1], byrow = TRUE, dimnames = names)
}

limen_resample <- function(x, ...) UseMethod("limen_resample", leading(x, ...))
limen_resample.formula <- by_formula(resampler)
limen_resample.default <- by_xy(resampler)
