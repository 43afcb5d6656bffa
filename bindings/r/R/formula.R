# The two ways to give rows: a formula with its data, or x and y.

# The formula's variables. No row is dropped for being incomplete, and no factor is expanded. A `.` leaves out the
# columns that are `taken`.
rows_of_formula <- function(formula, data, taken) {
  if (length(formula) != 3) refuse("the formula needs the classes on its left, as in `class ~ .`")
  response <- formula[[2]]
  # A model keeps the formula's environment, which may be large, only if it must.
  is_column <- is.name(response) && as.character(response) %in% names(data)
  rows <- list(y = evaluated(response, data, environment(formula)),
               response = list(written = response, scope = if (is_column) emptyenv() else environment(formula)))
  chosen <- columns_in(formula[[3]], names(data), all.vars(response), taken)
  if (!is.null(chosen)) {
    return(c(rows, list(x = list2DF(as.list(data)[chosen], nrow(data)))))
  }
  frame <- frame_of(computed_features(formula, data, taken), data)
  c(rows, list(x = frame, terms = attr(frame, "terms")))
}

# The positions that a sum such as `. - id` chooses, or NULL if it does more. terms() is quadratic in the columns.
columns_in <- function(sum, names, response, taken) {
  parts <- list()
  while (length(sum) == 3 && deparse1(sum[[1]]) %in% c("+", "-")) {
    parts[[length(parts) + 1]] <- list(adds = deparse1(sum[[1]]) == "+", name = sum[[3]])
    sum <- sum[[2]]
  }
  chosen <- integer()
  for (part in rev(c(parts, list(list(adds = TRUE, name = sum))))) {
    if (!is.name(part$name) || !as.character(part$name) %in% c(".", names)) {
      return(NULL)
    }
    found <- which(if (part$name == ".") !names %in% c(response, taken) else names == as.character(part$name))
    chosen <- if (part$adds) union(chosen, found) else setdiff(chosen, found)
  }
  if (any(names[chosen] %in% response)) refuse("the classes cannot also be a feature")
  chosen
}

# Written afresh, the formula no longer mentions the columns that were subtracted.
computed_features <- function(formula, data, taken) {
  terms <- stats::terms(formula, data = data)
  if (any(attr(terms, "order") > 1) || !is.null(attr(terms, "offset")) || attr(terms, "intercept") == 0) {
    refuse("the formula only chooses features, with no offset or intercept; for products, put `poly` in the recipe")
  }
  spelled_out <- labels(stats::terms(formula, allowDotAsName = TRUE))
  taken <- vapply(lapply(taken, as.name), deparse1, "", backtick = TRUE)
  labels <- setdiff(labels(terms), setdiff(taken, spelled_out))
  if (length(labels) == 0) refuse("the formula has no features")
  if (deparse1(formula[[2]], backtick = TRUE) %in% labels) refuse("the classes cannot also be a feature")
  stats::reformulate(labels, env = environment(formula))
}

frame_of <- function(formula, data) {
  load_bit64(data)
  stats::model.frame(formula, data, na.action = stats::na.pass)
}

evaluated <- function(written, data, scope) {
  load_bit64(data)
  eval(written, data, scope)
}

# An argument that mentions columns of `data` is evaluated among them, and any other as usual.
among_columns <- function(value, written, data, scope) {
  if (any(variables_in(written) %in% names(data))) evaluated(written, data, scope) else value
}

# As all.vars(), but the `w` of `d$w` or `d[["w"]]` is a variable only if `d` is one of the `frames`.
variables_in <- function(written, frames = character()) {
  if (!is.call(written)) {
    return(all.vars(written))
  }
  verb <- deparse1(written[[1]])
  parts <- as.list(written)[-1]
  if (verb %in% c("$", "[[", "[") && any(all.vars(parts[[1]]) %in% frames)) {
    # Any other index chooses rows.
    named <- if (verb == "$") as.character(parts[[2]]) else unlist(Filter(is.character, parts))
    return(c(named, if (is.call(parts[[1]])) variables_in(parts[[1]], frames)))
  }
  unlist(lapply(if (verb == "$") parts[1] else parts, variables_in, frames))
}

# The columns that weights, counts or groups are computed from, or that hold their values. As features they would leak.
columns_behind <- function(value, written, data, frames) {
  if (is.null(value)) {
    return(character())
  }
  # By their bits, as those of a negative integer64 spell NaN.
  is_same <- function(column) identical(column, value, single.NA = FALSE)
  names(data)[names(data) %in% variables_in(written, frames) | vapply(data, is_same, TRUE)]
}

# The columns of `newdata` that a model needs, where they are known by name, and the options that make them its
# features. If it `keeps_others`, they stay too, and if it `finds_ids` they may give the rows their ids and groups.
features_for <- function(model, newdata, keeps_others = FALSE, finds_ids = FALSE) {
  wanted <- model$about$columns$name
  if (!is.null(model$terms)) {
    newdata <- as.data.frame(newdata)
    frame <- frame_of(model$terms, newdata)
    newdata <- list2DF(c(frame, newdata[setdiff(names(newdata), names(frame))]))
  }
  if (!model$about$named || !all(wanted %in% colnames(newdata))) {
    return(list(x = newdata))
  }
  table <- if (!inherits(newdata, "sparseMatrix")) list(features = wanted)
  if (is.data.frame(newdata)) {
    needed <- c(wanted, cost_columns(model$about))
    is_kept <- names(newdata) %in% needed | (keeps_others & vapply(newdata, is_readable, TRUE))
    newdata <- list2DF(as.list(newdata)[is_kept])
    if (!finds_ids && ncol(newdata) > length(wanted)) table$ignore <- which(!names(newdata) %in% wanted)
  }
  list(x = newdata, table = table)
}

is_readable <- function(column) {
  is_plain <- is.numeric(column) || is.logical(column) || is_text(column)
  is.null(dim(column)) && (is_plain || inherits(column, c("Date", "POSIXct")))
}

is_text <- function(column) is.character(column) || is.factor(column)

# Moves the options that are for the table into the `rows`, and calls the `verb`.
call_on <- function(verb, rows, recipe, options) {
  is_for_table <- names(options) %in% table_options
  left_out <- setdiff(rows$table$ignore, unlist(options[c("features", "id", "text", "categorical")]))
  rows$table <- c(options[is_for_table], rows$table[!names(rows$table) %in% c(names(options), "ignore")])
  if (length(left_out) > 0) rows$table$ignore <- c(rows$table$ignore, left_out)
  verb(rows, one_string(recipe, "recipe"), options[!is_for_table])
}

# The `time` is a column of the features if it is the name of one, so that the step `dates` can read it.
with_time <- function(rows, time) {
  if (is.character(time) && length(time) == 1 && NROW(rows$x) != 1) {
    rows$table$time <- time
  } else {
    rows$time <- time
  }
  rows
}

# The columns that a formula leaves out stay, to be named as costs or segments.
with_unused_columns <- function(rows, data, response) {
  others <- setdiff(names(data)[vapply(data, is_readable, TRUE)], c(names(rows$x), response, "", NA))
  rows$table$ignore <- if (length(others) > 0) others
  rows$x <- list2DF(c(as.list(rows$x), as.list(data)[others]))
  rows
}

# What a generic dispatches on.
leading <- function(x, ..., formula) if (missing(formula)) x else formula

# A generic's two methods. Both call `verb(rows, recipe, options)`.
by_formula <- function(verb, keeps_unused = TRUE) {
  function(formula, data, recipe = "auto", ..., weights = NULL, counts = NULL, groups = NULL, time = NULL,
           positive = NULL, seed = NULL) {
    if (!is.data.frame(data)) refuse("`data` must be a data frame, not ", class(data)[1])
    written <- list(weights = substitute(weights), counts = substitute(counts), groups = substitute(groups))
    roles <- list(weights = among_columns(weights, written$weights, data, environment(formula)),
                  counts = among_columns(counts, written$counts, data, environment(formula)),
                  groups = among_columns(groups, written$groups, data, environment(formula)))
    written$time <- substitute(time)
    is_column <- is.name(written$time) && as.character(written$time) %in% names(data)
    time <- if (is_column) as.character(written$time) else among_columns(time, written$time, data, environment(formula))
    frames <- list(all.vars(substitute(data)))
    taken <- Map(columns_behind, c(roles, list(time)), written[c(names(roles), "time")], list(data), frames)
    rows <- with_time(c(rows_of_formula(formula, data, unlist(taken)), roles), time)
    # A formula without `.` names the features, even if they look like ids.
    if (!"." %in% all.vars(formula[[3]])) rows$table$features <- seq_along(rows$x)
    for (name in setdiff(intersect(rows$table$time, names(data)), names(rows$x))) rows$x[[name]] <- data[[name]]
    if (keeps_unused) rows <- with_unused_columns(rows, data, all.vars(formula[[2]]))
    rows$positive <- positive
    rows$sampling <- attr(data, "sampling")
    rows$source <- list(data = substitute(data))
    call_on(verb, rows, recipe, list(..., seed = seed))
  }
}

by_xy <- function(verb) {
  function(x, y, recipe = "auto", ..., weights = NULL, counts = NULL, groups = NULL, time = NULL, positive = NULL,
           seed = NULL) {
    if (inherits(y, "formula")) refuse("the formula comes first; after a pipe, name it, as in `formula = class ~ .`")
    rows <- list(x = x, y = y, weights = weights, counts = counts, groups = groups, positive = positive)
    rows <- with_time(rows, time)
    rows$sampling <- attr(x, "sampling")
    rows$source <- list(data = substitute(x), y = substitute(y))
    call_on(verb, rows, recipe, list(..., seed = seed))
  }
}
