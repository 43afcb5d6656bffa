# Data frames and matrices as limen's data.

# The options of limen's `load` that give columns their roles and read their cells.
table_options <- c("features", "ignore", "categorical", "text", "id", "missing", "zero", "decimal", "dates", "rest")

# The LIMEN_COLUMN constants of the C ABI.
column_types <- c(strings = 1L, dates = 2L)

# A double vector or a factor, as the C code takes them. Unless it `reads_strings`, they are levels, even if they spell
# dates or amounts.
as_column <- function(values, name, is_code = FALSE, reads_strings = FALSE) {
  values <- as_plain(values, name, is_code)
  if (is.matrix(values) && ncol(values) == 1) values <- drop(values)
  if (is.null(dim(values))) {
    if (is_text(values) || is.logical(values)) {
      return(as_levels(values, reads_strings))
    }
    if (inherits(values, c("Date", "POSIXt"))) {
      return(structure(seconds_of(values), limen_type = column_types[["dates"]]))
    }
    if (is.numeric(values)) {
      return(as.double(values))
    }
  }
  refuse("`", name, "` is of class ", class(values)[1], "; make it numeric, a factor or a date, or leave it out")
}

as_levels <- function(values, reads_strings) {
  type <- if (is.character(values) && reads_strings) column_types[["strings"]]
  if (!is.factor(values)) values <- factor(values, levels = unique(values))
  structure(as.integer(values), levels = as_utf8(levels(values)), class = "factor", limen_type = type)
}

# The time on the clock of its own zone, as write.csv() gives it.
seconds_of <- function(dates) {
  if (inherits(dates, "Date")) {
    return(86400 * as.double(dates))
  }
  clock <- as.POSIXlt(dates)
  86400 * as.double(as.Date(clock)) + 3600 * clock$hour + 60 * clock$min + clock$sec
}

as_amounts <- function(values, name) {
  values <- as_column(values, name)
  if (is.factor(values) || !is.null(attr(values, "limen_type"))) refuse("`", name, "` must be numeric")
  values
}

check_features <- function(x) {
  if (length(dim(x)) != 2 || !(is.data.frame(x) || is.numeric(x) || is.logical(x) || inherits(x, "Matrix"))) {
    refuse("the features must be a data frame, a numeric matrix or a sparse Matrix, not ", class(x)[1])
  }
  if (any(dim(x) == 0)) refuse("the data is empty: it has ", nrow(x), " rows and ", ncol(x), " columns")
}

features_of <- function(ctx, x, options = list(), reads_strings = TRUE) {
  check_features(x)
  options <- format_options(options)
  names <- as_utf8(colnames(x))
  # cbind() leaves the columns that it computed without names.
  is_blank <- is.na(names) | !nzchar(names)
  if (any(is_blank)) names[is_blank] <- paste0("V", which(is_blank))
  if (is.data.frame(x)) {
    columns <- Map(as_column, x, names, is_code = TRUE, reads_strings = reads_strings)
    return(.Call(c_from_columns, ctx, stats::setNames(columns, names), options))
  }
  if (inherits(x, "sparseMatrix")) {
    x <- as_compressed_columns(x)
    return(.Call(c_from_sparse, ctx, x@p, x@i, x@x, dim(x), names, options))
  }
  x <- as.matrix(as_plain(x, "x"))
  if (!is.double(x)) storage.mode(x) <- "double"
  .Call(c_from_matrix, ctx, x, names, options)
}

as_compressed_columns <- function(x) {
  if (inherits(x, "dgCMatrix")) x else Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), x)
}

# `rows` is a list of x and y, and perhaps weights, counts, groups, time, positive and the `table` of options.
labelled <- function(ctx, rows, reads_strings = TRUE) {
  features <- features_of(ctx, rows$x, rows$table[names(rows$table) != "rest"], reads_strings)
  on.exit(.Call(c_release, features))
  for (name in c("y", "weights", "counts", "groups", "time")) {
    given <- rows[[name]]
    if (NROW(given) != nrow(rows$x) && (name == "y" || !is.null(given))) {
      refuse("`", name, "` has ", NROW(given), " values for ", nrow(rows$x), " rows")
    }
  }
  timed <- features
  if (!is.null(rows[["time"]])) {
    timed <- .Call(c_with_time, ctx, features, as_column(rows[["time"]], "time", reads_strings = TRUE))
    on.exit(.Call(c_release, timed), add = TRUE)
  }
  counted <- timed
  if (!is.null(rows$counts)) {
    counted <- .Call(c_with_roles, ctx, timed, NULL, as_amounts(rows$counts, "counts"), NULL, "weight_type=count")
    on.exit(.Call(c_release, counted), add = TRUE)
  }
  weights <- if (!is.null(rows$weights)) as_amounts(rows$weights, "weights")
  groups <- if (!is.null(rows$groups)) as_column(rows$groups, "groups", is_code = TRUE)
  .Call(c_with_roles, ctx, counted, as_column(rows$y, "y", is_code = TRUE), weights, groups,
        format_options(list(positive = rows$positive, rest = rows$table$rest)))
}
