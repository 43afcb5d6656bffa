# Plots on R's own devices.

# Okabe and Ito's, which colour-blind readers can tell apart.
colours <- function(count) rep_len(c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "black"), count)

# Draws the axes. The user's `extras` replace the `defaults`.
new_plot <- function(defaults, extras) {
  do.call(graphics::plot, c(list(type = "n"), extras, defaults[setdiff(names(defaults), names(extras))]))
}

plot.limen_curves <- function(x, ...) {
  is_roc <- !is.null(x$hull)
  axes <- if (is_roc) c("fpr", "tpr") else c("recall", "precision")
  titles <- if (is_roc) c("False positive rate", "True positive rate") else c("Recall", "Precision")
  new_plot(list(x = 0:1, y = 0:1, xlab = titles[1], ylab = titles[2]), list(...))
  graphics::abline(if (is_roc) c(0, 1) else c(x$prevalence, 0), lty = 3, col = "grey50")
  if (is_roc) graphics::lines(x$hull[axes], lwd = 4, col = "grey85")
  names <- x$classifiers$name
  is_point <- is.na(x$classifiers[[2]])
  for (at in seq_along(names)) {
    type <- if (is_point[at]) "p" else if (is_roc) "l" else "S"
    graphics::lines(x$points[x$points$name == names[at], axes], type = type, col = colours(at)[at], lty = at, pch = at,
                    lwd = 2)
  }
  graphics::legend(if (is_roc) "bottomright" else "topright", names, col = colours(length(names)), lwd = 2, bty = "n",
                   lty = ifelse(is_point, NA, seq_along(names)), pch = ifelse(is_point, seq_along(names), NA))
  invisible(x)
}

plot.limen_predictions <- function(x, ..., what = c("roc", "scores")) {
  if (match.arg(what) == "scores") {
    rows <- as.data.frame(x)
    if (is.null(rows[["score"]])) refuse("only scores of two classes can be drawn by class")
    graphics::boxplot(score ~ truth, rows, horizontal = TRUE, ...)
    graphics::abline(v = x[["threshold"]], lty = 2)
    return(invisible(x))
  }
  # The warning is about the best loss, which is not drawn.
  curves <- suppressWarnings(limen_roc(predictions = x), classes = "limen_warning")
  plot(curves, ...)
}

plot.limen_model <- function(x, data = NULL, y = NULL, features = NULL, ...) {
  if (is.null(data)) {
    if (is.null(x$source$data)) refuse("`data` is needed, as a model does not keep its training rows")
    data <- eval(x$source$data, parent.frame())
    y <- eval(x$source$y, parent.frame())
  }
  if (is.null(y) && !is.null(x$response)) y <- response_for(x, data)
  frame <- as_frame(x, features_for(x, data)$x)
  x$classes <- as_plain(x$classes, "y", is_code = TRUE)
  y <- as_plain(y, "y", is_code = TRUE)
  numbers <- names(frame)[vapply(frame, is.numeric, TRUE)]
  if (is.null(features)) features <- numbers[seq_len(min(2, length(numbers)))]
  if (!length(features) %in% 1:2 || !all(features %in% numbers)) {
    refuse("`features` must name one or two numeric features")
  }
  if (length(features) == 1) {
    return(draw_effect(x, frame, features, list(...)))
  }

  along <- lapply(frame[features], steps_over)
  new_plot(list(x = range(along[[1]]), y = range(along[[2]]), xlab = features[1], ylab = features[2]), list(...))
  draw_regions(x, frame, along)
  count <- length(x$classes)
  class <- if (is.null(y)) NULL else match(as.character(y), as.character(x$classes))
  graphics::points(frame[features], col = if (is.null(y)) "grey30" else colours(count)[class], pch = class)
  graphics::legend("bottom", legend = x$classes, col = colours(count), pch = seq_len(count), horiz = TRUE, bty = "n",
                   inset = c(0, 1), xpd = TRUE)
  invisible(x)
}

# Partial dependence: the mean output of some rows, as the `feature` is set to each value.
draw_effect <- function(model, frame, feature, extras) {
  along <- seq(min(frame[[feature]], na.rm = TRUE), max(frame[[feature]], na.rm = TRUE), length.out = 50)
  rows <- frame[unique(round(seq(1, nrow(frame), length.out = 250))), , drop = FALSE]
  type <- if (model$about$probabilities) "prob" else "score"
  mean_at <- function(value) {
    rows[[feature]] <- value
    outputs <- as.matrix(suppressWarnings(predict(replace(model, "terms", list(NULL)), rows, type)))
    colMeans(if (ncol(outputs) == 2) outputs[, model$about$positive, drop = FALSE] else outputs)
  }
  means <- do.call(rbind, lapply(along, mean_at))
  title <- if (type == "prob") "Mean probability" else "Mean score"
  new_plot(list(x = range(along), y = range(means), xlab = feature, ylab = title), extras)
  graphics::matlines(along, means, col = colours(ncol(means)), lty = seq_len(ncol(means)), lwd = 2)
  graphics::rug(rows[[feature]])
  if (ncol(means) > 1) {
    graphics::legend("top", colnames(means), col = colours(ncol(means)), lty = seq_len(ncol(means)), bty = "n")
  }
  invisible(model)
}

# A matrix without names gets the model's.
as_frame <- function(model, x) {
  if (is.data.frame(x)) {
    return(list2DF(Map(as_plain, x, names(x))))
  }
  if (is.null(colnames(x)) && ncol(x) == model$about$features) colnames(x) <- model$about$columns$name
  as.data.frame(structure(as.matrix(as_plain(x, "x")), dimnames = dimnames(x)))
}

steps_over <- function(values) {
  ends <- grDevices::extendrange(values)
  if (ends[1] == ends[2]) ends <- ends + c(-1, 1)
  seq(ends[1], ends[2], length.out = 200)
}

# The other features are fixed at their medians and most frequent levels.
draw_regions <- function(model, frame, along) {
  typical <- function(values) {
    if (is.numeric(values)) stats::median(values, na.rm = TRUE) else names(which.max(table(values)))
  }
  grid <- list2DF(lapply(frame, function(values) rep(typical(values), prod(lengths(along)))))
  grid[names(along)] <- expand.grid(along)
  model$terms <- NULL
  count <- length(model$classes)
  labels <- matrix(match(predict(model, grid), model$classes), length(along[[1]]))
  graphics::image(along[[1]], along[[2]], labels, add = TRUE, breaks = 0:count + 0.5, useRaster = TRUE,
                  col = grDevices::adjustcolor(colours(count), 0.15))
  if (count == 2 && isTRUE(is.finite(model$about[["threshold"]]))) {
    scores <- matrix(predict(model, grid, "score"), nrow(labels))
    graphics::contour(along[[1]], along[[2]], scores, levels = model$about$threshold, add = TRUE, drawlabels = FALSE)
  }
}
