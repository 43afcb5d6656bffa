# Data frames and matrices as limen's data.

# A double vector or a factor, as the C code takes them.
as_column <- function(values, name, is_code = FALSE) {
  values <- as_plain(values, name, is_code)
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

as_amounts <- function(values, name) {
  values <- as_column(values, name)
  if (is.factor(values)) refuse("`", name, "` must be numeric")
  values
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
  # cbind() leaves the columns that it computed without names.
  is_blank <- is.na(names) | !nzchar(names)
  if (any(is_blank)) names[is_blank] <- paste0("V", which(is_blank))
  if (is.data.frame(x)) {
    return(.Call(c_from_columns, ctx, stats::setNames(Map(as_column, x, names), names)))
  }
  if (inherits(x, "sparseMatrix")) {
    x <- as_compressed_columns(x)
    return(.Call(c_from_sparse, ctx, x@p, x@i, x@x, dim(x), names))
  }
  x <- as.matrix(as_plain(x, "x"))
  if (!is.double(x)) storage.mode(x) <- "double"
  .Call(c_from_matrix, ctx, x, names)
}

as_compressed_columns <- function(x) {
  if (inherits(x, "dgCMatrix")) x else Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), x)
}

# `rows` is a list of x and y, and perhaps weights, counts, groups and positive.
labelled <- function(ctx, rows) {
  features <- features_of(ctx, rows$x)
  on.exit(.Call(c_release, features))
  for (name in c("y", "weights", "counts", "groups")) {
    given <- rows[[name]]
    if (NROW(given) != nrow(rows$x) && (name == "y" || !is.null(given))) {
      refuse("`", name, "` has ", NROW(given), " values for ", nrow(rows$x), " rows")
    }
  }
  counted <- features
  if (!is.null(rows$counts)) {
    counted <- .Call(c_with_roles, ctx, features, NULL, as_amounts(rows$counts, "counts"), NULL, "weight_type=count")
    on.exit(.Call(c_release, counted), add = TRUE)
  }
  weights <- if (!is.null(rows$weights)) as_amounts(rows$weights, "weights")
  groups <- if (!is.null(rows$groups)) as_column(rows$groups, "groups", is_code = TRUE)
  .Call(c_with_roles, ctx, counted, as_column(rows$y, "y", is_code = TRUE), weights, groups,
        format_options(rows["positive"]))
}
