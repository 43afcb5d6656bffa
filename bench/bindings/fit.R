# As fit.c. A fifth argument chooses another way to call limen, or a peer with the same C and gamma.
arguments <- c(commandArgs(trailingOnly = TRUE), "matrix")
size <- as.integer(arguments[3:4])
table <- file(arguments[1], "rb")
x <- readBin(table, "double", prod(size))
dim(x) <- size
y <- factor(readBin(table, "double", size[1]))
close(table)
frame <- data.frame(x, class = y)
fit <- switch(arguments[5],
  matrix = function() limen::limen_fit(x, y, arguments[2], seed = 0),
  formula = function() limen::limen_fit(class ~ ., frame, arguments[2], seed = 0),
  e1071 = function() e1071::svm(x, y, fitted = FALSE, cachesize = 1000),
  kernlab = function() kernlab::ksvm(x, y, kpar = list(sigma = 1 / ncol(x)), fit = FALSE, cache = 1000)
)
peak_bytes <- function() 1024 * as.numeric(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE)))
timed <- function() {
  gc()
  start <- Sys.time()
  fit()
  as.numeric(Sys.time() - start, units = "secs")
}

invisible(limen::limen_fit(y ~ x, data.frame(x = 0:1, y = 0:1), "logistic"))
invisible(gc())
cat("5", file = "/proc/self/clear_refs")
before <- peak_bytes()
first <- timed()
cat("bytes", peak_bytes() - before, "\nseconds", min(first, replicate(4, timed())), "\n")
