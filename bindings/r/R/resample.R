# Running samplers and returning their rows.

resampler <- function(rows, recipe, options) {
  call <- open_call(options, draws = TRUE)
  before <- labelled(call$ctx, rows, reads_strings = FALSE)
  on.exit(.Call(c_release, before))
  made <- .Call(c_resample, call$ctx, before, recipe, call$options)
  on.exit(.Call(c_release, made$handle), add = TRUE)
  found <- .Call(c_resampled_rows, call$ctx, made$handle, !is.data.frame(rows$x))
  x <- if (is.data.frame(rows$x)) resampled_frame(made, rows$x) else resampled_matrix(made, found, rows$x)
  x <- with_other_columns(x, rows$x, made$report$other_columns$name, found$source)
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

# Ids and dates take no part, and come back from each row's source.
with_other_columns <- function(x, old, others, sources) {
  others <- intersect(others, colnames(old))
  if (length(others) == 0) {
    return(x)
  }
  kept <- if (is.data.frame(old)) list2DF(lapply(old[others], `[`, sources)) else old[sources, others, drop = FALSE]
  all <- cbind(x, kept)
  all[, order(match(colnames(all), colnames(old))), drop = FALSE]
}

resampled_frame <- function(made, old) {
  columns <- made$report$columns
  frame <- ask("show_data", made$handle, list(limit = "all"))$rows[columns$name]
  # Each level comes back as the user's own value.
  for (name in columns$name[columns$type == "category"]) {
    values <- as_plain(old[[name]], name, is_code = TRUE)
    levels <- if (is.numeric(values)) format(values, scientific = FALSE, trim = TRUE) else as_utf8(as.character(values))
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
limen_resample.formula <- by_formula(resampler, keeps_unused = FALSE)
limen_resample.default <- by_xy(resampler)
