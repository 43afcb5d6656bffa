# Options, contexts, conditions and reports.

# The C code calls this with a call's error, or with status 0 and its warnings.
signal <- function(status, messages) {
  kinds <- c("argument", "data", "io", "model_file", "limit", "cancelled", "internal")
  if (status != 0) {
    stop(errorCondition(messages, class = c(paste0("limen_error_", kinds[status]), "limen_error")))
  }
  for (message in messages) warning(warningCondition(message, class = "limen_warning"))
}

# The message may quote the user's names, so their control characters are spelled out.
refuse <- function(...) signal(1, encodeString(paste0(...)))

# Outside a UTF-8 locale, text of unknown encoding that is valid UTF-8 is most likely just that.
as_utf8 <- function(text) {
  if (length(text) == 0) {
    return(text)
  }
  Encoding(text)[Encoding(text) == "unknown" & validUTF8(text)] <- "UTF-8"
  enc2utf8(text)
}

one_string <- function(value, name) {
  if (!is.character(value) || length(value) != 1 || is.na(value)) refuse("`", name, "` must be a single string")
  as_utf8(value)
}

# path.expand() would try to give any other path the locale's encoding.
one_path <- function(value, name) {
  path <- one_string(value, name)
  if (startsWith(path, "~")) as_utf8(path.expand(value)) else path
}

takes_list <- function(name, value) {
  name %in% c("features", "ignore", "categorical", "text", "missing", "not_missing", "zero", "keep", "at") ||
    (name %in% c("by", "costs", "skip") && length(value) > 1)
}

spelled <- function(value) {
  if (is.numeric(value)) {
    return(sprintf("%.17g", as.double(value)))
  }
  sprintf('"%s"', gsub('"', '""', as_utf8(as.character(value)), fixed = TRUE))
}

format_option <- function(name, value) {
  if (!grepl("^[[:alnum:]_.]+$", name)) refuse("there is no option `", name, "`")
  is_list <- takes_list(name, value)
  if (name == "costs" && is_list) value <- listed_costs(value)
  value <- as_plain(value, name, is_code = TRUE)
  if (!is.atomic(value) || anyNA(value) || (length(value) != 1 && !is_list)) {
    refuse("`", name, "` must be ", if (is_list) "a vector without NA" else "a single value")
  }
  text <- spelled(value)
  paste0(name, "=", if (is_list) paste0("[", paste(text, collapse = ", "), "]") else text)
}

# The names of the classes, and then the costs row after row. Only names show which order a matrix is in.
listed_costs <- function(costs) {
  costs <- as.matrix(costs)
  classes <- rownames(costs)
  if (!is.numeric(costs) || is.null(classes) || !identical(sort(classes), sort(colnames(costs)))) {
    refuse("`costs` must be a numeric matrix whose row names and column names are the classes")
  }
  c(classes, sprintf("%.17g", t(costs[, classes])))
}

# A named list as limen's options. Those that are NULL are left out.
format_options <- function(options) {
  options <- Filter(Negate(is.null), options)
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    refuse("every option needs a name, as in `folds = 5`")
  }
  paste(unlist(Map(format_option, names(options), options)), collapse = " ")
}

# Divides options into a context and the verb's own. A call that `draws` takes its seed from R's generator.
open_call <- function(options = list(), draws = FALSE) {
  if (draws && is.null(options[["seed"]])) options$seed <- sample.int(.Machine$integer.max, 1)
  if (is.null(options[["threads"]])) options$threads <- getOption("limen.threads")
  if (!is.null(options[["plot"]])) options$plot <- one_path(options$plot, "plot")
  is_setting <- seq_along(options) %in% which(names(options) %in% c("seed", "threads", "memory_mb"))
  list(ctx = .Call(c_new_context, format_options(options[is_setting])), options = format_options(options[!is_setting]))
}

as_report <- function(entries, class = NULL) {
  is_table <- vapply(entries, is.list, TRUE)
  entries[is_table] <- lapply(entries[is_table], list2DF)
  structure(entries, class = c(class, "limen_report"))
}

# Runs a verb that gives only a report.
ask <- function(verb, subject, options = list(), class = NULL) {
  call <- open_call(options)
  as_report(.Call(c_ask, call$ctx, verb, subject, call$options), class)
}

print.limen_report <- function(x, ...) {
  writeLines(attr(x, "text"))
  invisible(x)
}

limen_help <- function(topic = "") ask("help", one_string(topic, "topic"))
