# Formulas, data frames and matrices as limen's data.

# A double vector or a factor, as the C code takes them.
as_column <- function(values, name) {
  if (is.matrix(values) && ncol(values) == 1) values <- drop(values)
  if (is.null(dim(values))) {
    if (is.character(values) || is.logical(values)) values <- factor(values, levels = unique(values))
    if (is.factor(values)) {
      return(structure(as.integer(values), levels = as_utf8(levels(values)), class = "factor"))
    }
    if (is.numeric(values)) {
      return(as.double(values))
    }
  }
  refuse("`", name, "` is of class ", class(values)[1], "; make it numeric or a factor, or leave it out")
}

check_features <- function(x) {
  if (length(dim(x)) != 2 || !(is.data.frame(x) || is.numeric(x) || is.logical(x) || inherits(x, "Matrix"))) {
    refuse("the features must be a data frame, a numeric matrix or a sparse Matrix, not ", class(x)[1])
  }
  if (any(dim(x) == 0)) refuse("the data is empty: it has ", nrow(x), " rows and ", ncol(x), " columns")
}

features_of <- function(ctx, x) {
  check_features(x)
  names <- as_utf8(colnames(x))
  if (is.data.frame(x)) {
    return(.Call(c_from_columns, ctx, stats::setNames(Map(as_column, x, names), names)))
  }
  if (inherits(x, "sparseMatrix")) {
    x <- as_compressed_columns(x)
    return(.Call(c_from_sparse, ctx, x@p, x@i, x@x, dim(x), names))
  }
  x <- as.matrix(x)
  if (!is.double(x)) storage.mode(x) <- "double"
  .Call(c_from_matrix, ctx, x, names)
}

as_compressed_columns <- function(x) {
  if (inherits(x, "dgCMatrix")) x else Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), x)
}

# `rows` is a list of x and y, and perhaps weights, groups and positive.
labelled <- function(ctx, rows) {
  features <- features_of(ctx, rows$x)
  on.exit(.Call(c_release, features))
  for (name in c("y", "weights", "groups")) {
    given <- rows[[name]]
    if (NROW(given) != nrow(rows$x) && (name == "y" || !is.null(given))) {
      refuse("`", name, "` has ", NROW(given), " values for ", nrow(rows$x), " rows")
    }
  }
  weights <- if (!is.null(rows$weights)) as_column(rows$weights, "weights")
  if (is.factor(weights)) refuse("`weights` must be numeric")
  groups <- if (!is.null(rows$groups)) as_column(rows$groups, "groups")
  .Call(c_with_roles, ctx, features, as_column(rows$y, "y"), weights, groups, spell(rows["positive"]))
}

# The formula's variables. No row is dropped for being incomplete, and no factor is expanded.
rows_of_formula <- function(formula, data) {
  if (!is.data.frame(data)) refuse("`data` must be a data frame, not ", class(data)[1])
  terms <- stats::terms(formula, data = data)
  if (attr(terms, "response") == 0) refuse("the formula needs the classes on its left, as in `class ~ .`")
  if (any(attr(terms, "order") > 1) || !is.null(attr(terms, "offset"))) {
    refuse("the formula only chooses columns; for their products, put `poly` in the recipe")
  }
  labels <- attr(terms, "term.labels")
  if (length(labels) == 0) refuse("the formula has no features")
  # Written afresh, it no longer mentions the columns that were subtracted.
  frame <- frame_of(stats::reformulate(labels, formula[[2]], env = environment(formula)), data)
  list(x = frame[-1], y = frame[[1]], terms = attr(frame, "terms"), response = names(frame)[1])
}

frame_of <- function(formula, data) stats::model.frame(formula, data, na.action = stats::na.pass)

# The columns of `newdata` that a model needs, where they are known by name.
features_for <- function(model, newdata) {
  if (!is.null(model$terms)) {
    return(frame_of(stats::delete.response(model$terms), as.data.frame(newdata)))
  }
  wanted <- model$about$columns$name
  if (is.data.frame(newdata) && model$about$named && all(wanted %in% names(newdata))) newdata[wanted] else newdata
}

# A generic's two methods. Both call `verb(rows, recipe, options)`.
by_formula <- function(verb) {
  function(formula, data, recipe, ..., weights = NULL, groups = NULL, positive = NULL, seed = NULL) {
    rows <- rows_of_formula(formula, data)
    caller <- parent.frame()
    rows$weights <- eval(substitute(weights), data, caller)
    rows$groups <- eval(substitute(groups), data, caller)
    rows$positive <- positive
    rows$source <- list(data = substitute(data))
    verb(rows, one_string(recipe, "recipe"), list(..., seed = seed))
  }
}

by_xy <- function(verb) {
  function(x, y, recipe, ..., weights = NULL, groups = NULL, positive = NULL, seed = NULL) {
    rows <- list(x = x, y = y, weights = weights, groups = groups, positive = positive)
    rows$source <- list(data = substitute(x), y = substitute(y))
    verb(rows, one_string(recipe, "recipe"), list(..., seed = seed))
  }
}
