flowers <- transform(iris, rare = factor(ifelse(Species == "virginica", "wild", "garden"), c("wild", "none", "garden")))
x <- as.matrix(iris[1:4])
quietly <- function(call) suppressWarnings(call, classes = "limen_warning")

test_that("the public names are those that were released", {
  generics <- paste0("limen_", c("bootstrap", "cv", "fit", "resample", "tune"))
  others <- paste0("limen_", c("compare", "evaluate", "help", "load", "pr", "roc", "save", "scores", "test"))
  judges <- c("benefit", "calibration", "drift", "explain", "gains", "importance", "report")
  others <- c(others, paste0("limen_", c(judges, "caret", "predict_file")))
  expect_setequal(getNamespaceExports("limen"), c(generics, others))
  methods <- getNamespaceInfo("limen", "S3methods")
  expect_setequal(paste(methods[, 1], methods[, 2]), c(
    paste(generics, "default"), paste(generics, "formula"),
    paste(c("coef", "plot", "predict", "print", "summary"), "limen_model"),
    paste(c("as.data.frame", "plot"), "limen_predictions"), "plot limen_curves", "print limen_report",
    paste(c("print", "knit_print", "repr_html"), "limen_page")
  ))
  expect_identical(setdiff(c("classes", "recipe", "report"), names(limen_fit(x, iris$Species, "svm"))), character())
})

test_that("every kind of input gives the same scores", {
  model <- limen_fit(rare ~ . - Species, flowers, "smote | logistic", seed = 0)
  expected <- predict(model, iris[4:1], type = "score")
  expect_gt(min(expected[flowers$rare == "wild"]), stats::median(expected))
  expect_identical(predict(model, tibble::as_tibble(flowers), "score"), expected)
  for (features in list(x, unname(x), iris[1:4], tibble::as_tibble(iris[1:4]))) {
    other <- limen_fit(features, flowers$rare, "smote | logistic", seed = 0)
    expect_identical(predict(other, features, "score"), expected)
    expect_identical(predict(other, Matrix::Matrix(x, sparse = TRUE), "score"), expected)
  }
  sparse <- limen_fit(Matrix::Matrix(x, sparse = TRUE), flowers$rare, "smote | logistic", seed = 0)
  expect_equal(predict(sparse, x, "score"), expected, tolerance = 1e-4)
  expect_identical(predict(model, iris[7, ], "score"), expected[7])
})

test_that("a matrix that shares its values with another is not copied", {
  plain <- matrix(sin((1:1e6)^2), 1e4)
  model <- limen_fit(plain, rep(0:1, 5e3), "naive_bayes")
  wrapped <- structure(plain, note = "R wraps the values to add this")
  before <- gc()["Vcells", "used"]
  predict(model, wrapped)
  expect_lt(gc()["Vcells", "used"] - before, length(plain) / 2)
})

test_that("a sparse matrix may store nothing", {
  model <- limen_fit(x, iris$Species, "logistic")
  expect_warning(sparse <- predict(model, Matrix::Matrix(0, 2, 4, sparse = TRUE)), "far from")
  expect_identical(sparse, suppressWarnings(predict(model, matrix(0, 2, 4))))
})

test_that("labels come back in kind, and columns follow the levels", {
  rows <- diag(2)[rep(1:2, 10), ]
  for (classes in list(c(TRUE, FALSE), c(10L, 9L), c(0.5, -1), factor(c("z", "\u017c"), c("\u017c", "none", "z")))) {
    y <- classes[rep(1:2, 10)]
    model <- limen_fit(rows, y, "logistic")
    expect_identical(predict(model, rows), y)
    expect_identical(colnames(predict(model, rows, "prob")), as.character(sort(classes)))
    expect_gt(predict(model, rows, "prob")[1, as.character(y[1])], 0.5)
  }
  expect_identical(dim(predict(limen_fit(Species ~ ., iris, "svm"), iris, "score")), c(150L, 3L))
})

test_that("factors go by level, and NA is missing and never dropped", {
  with_na <- data.frame(n = c(1L, NA, 3L, 7L, 8L, 9L), label = c("a", "a", NA, "b", "b", "b"), y = rep(0:1, each = 3))
  expect_error(limen_fit(y ~ ., with_na, "svm"), "`n` has a missing value .* row 2", class = "limen_error_data")
  model <- limen_fit(y ~ ., with_na, "impute | logistic")
  releveled <- transform(with_na, label = factor(label, c("c", "b", "a")))
  expect_identical(predict(model, releveled, "score"), predict(model, with_na, "score"))
  expect_length(predict(model, data.frame(n = NA, label = NA)), 1)
  expect_warning(predict(model, data.frame(n = 1, label = "z")), "never saw `z`", class = "limen_warning")
})

test_that("coefficients are those of glm, with weights and transformed terms", {
  model <- limen_fit(case ~ log(age) + spontaneous, infert, "standardize | logistic(c=1e9)", weights = parity)
  expect_equal(coef(model), coef(glm(case ~ log(age) + spontaneous, binomial, infert, parity)), tolerance = 1e-4)
  several <- limen_fit(Species ~ ., iris, "least_squares")
  expect_equal(cbind(1, x) %*% t(coef(several)), predict(several, iris, "score"))
  expect_identical(dim(coef(limen_fit(Species ~ ., iris, "svm(kernel=linear)"))), c(3L, 5L))
  expect_error(coef(limen_fit(Species ~ ., iris, "svm")), "only a linear model")
})

test_that("a formula chooses columns as terms() does, however many, and keeps no environment for that", {
  features <- function(formula) limen_fit(formula, iris, "naive_bayes")$about$columns$name
  for (formula in c(Species ~ . - Sepal.Width, Species ~ Petal.Width + . - Sepal.Length, Species ~ (. - Petal.Width))) {
    expect_identical(features(formula), labels(terms(formula, data = iris)))
  }
  wide <- data.frame(matrix(sin((1:120000)^2), 6), y = c(TRUE, FALSE))
  model <- limen_fit(data = wide, formula = y ~ ., recipe = "logistic")
  expect_identical(predict(model, unname(as.matrix(wide[1:20000]))), wide$y)
  small <- limen_fit(wide, formula = y ~ X1, "logistic")
  expect_lt(length(serialize(small, NULL)), 20000)
  expect_identical(suppressWarnings(limen_test(model, wide))$auc, 1)
})

test_that("weights are found in the data, or else where they were written", {
  two <- cbind(droplevels(iris[51:150, ]), w = 2)
  expected <- coef(limen_fit(Species ~ . - w, two, "logistic", weights = w))
  given <- rep(100, 100)
  inner <- function(formula) {
    given <- rep(2, 100)
    other <- list(w = given)
    c(lapply(c(formula), limen_fit, two, "logistic", weights = given),
      lapply(c(formula), limen_fit, two, "logistic", weights = other$w))
  }
  for (model in inner(Species ~ . - w)) expect_identical(coef(model), expected)
})

test_that("a dot leaves out the columns of the weights and groups, unless the formula names them", {
  d <- data.frame(a = sin(1:40), b = cos(1:40), `w t` = rep(1:2, 20), g = rep(1:10, 4), y = 0:1, check.names = FALSE)
  features <- function(model) model$about$columns$name
  copy <- d$g
  models <- list(
    limen_fit(y ~ ., d, "logistic", weights = `w t`, groups = g),
    limen_fit(y ~ ., d, "logistic", weights = `w t` / mean(`w t`), groups = factor(g)),
    limen_fit(y ~ ., d, "logistic", weights = 2 * d[["w t"]], groups = paste(d$g)),
    limen_fit(y ~ ., d[d$a > 0, ], "logistic", weights = 2 * d[d$a > 0, "w t"], groups = paste(d$g[d$a > 0])),
    limen_fit(y ~ (.), d, "logistic", weights = `w t`, groups = copy),
    limen_fit(y ~ (. - g), d, "logistic", weights = `w t`, groups = g),
    do.call(limen_fit, list(y ~ ., d, "logistic", weights = d$`w t`, groups = d$g)),
    quietly(limen_tune(y ~ ., d, "logistic(c=try(1, 2))", weights = `w t`, groups = g, folds = 2))
  )
  for (model in models) expect_identical(features(model), c("a", "b"))
  expect_identical(features(limen_fit(y ~ . + g, d, "logistic", weights = `w t`, groups = g)), c("a", "b", "g"))
  expect_identical(features(limen_fit(y ~ (. + g), d, "logistic", weights = `w t`, groups = g)), c("a", "b", "g"))
  expect_identical(features(limen_fit(y ~ . + log(g), d[-3], "logistic", groups = g)), c("a", "b", "log(g)"))
  other <- list(g = 40:1)
  expect_identical(features(limen_fit(y ~ ., d[-3], "logistic", groups = other$g)), c("a", "b", "g"))
  expect_named(limen_resample(y ~ ., d[-1, ], "oversample", weights = `w t`, groups = g), c("a", "b", "y"))
  auc <- function(formula) quietly(limen_cv(formula, d, "logistic", weights = `w t`, folds = 2, seed = 0))$auc
  expect_identical(auc(y ~ .), auc(y ~ a + b + g))
})

test_that("labelled columns give their values, and NA for those that are declared missing", {
  skip_if_not_installed("haven")
  plain <- data.frame(n = c(1, 2, NA, 7, NA, 9), s = c("a", "a", "b", NA, "b", "b"), y = rep(c(5L, 3L), each = 3))
  spss <- tibble::tibble(
    n = haven::labelled_spss(c(1, 2, 99, 7, -8, 9), c(refused = 99), na_values = 99, na_range = c(-9, -1)),
    s = haven::labelled_spss(c("a", "a", "b", "x", "b", "b"), c(unknown = "x"), na_values = "x"),
    y = haven::labelled(plain$y, c(ill = 5L, well = 3L))
  )
  fit <- function(data, ...) limen_fit(y ~ ., data, "impute | logistic", ...)
  model <- fit(spss, weights = haven::labelled(c(0, 1, 2, 1, 1, 1), c(none = 0)))
  expected <- predict(fit(plain, weights = c(0, 1, 2, 1, 1, 1)), plain, "prob")
  expect_identical(predict(model, spss, "prob"), expected)
  expect_identical(predict(model, spss)[c(1, 6)], spss$y[c(1, 6)])
  expect_error(limen_fit(y ~ n, spss, "svm"), "`n` has a missing value .* row 3")
  spss$y <- haven::labelled_spss(c(5, 5, 9, 3, 3, 3), na_values = 9)
  expect_error(quietly(fit(spss)), "row 3", class = "limen_error")
})

test_that("integer64 gives its values, or codes that keep every digit", {
  skip_if_not_installed("bit64")
  plain <- data.frame(n = c(-3e9, -2, NA, 7, 8, 2^53), y = rep(c(-1, -2), each = 3), w = c(0, 1, 2, 1, 1, 1))
  long <- list2DF(lapply(plain, bit64::as.integer64))
  fit <- function(data) limen_fit(y ~ ., data, "impute | minmax | logistic", weights = w, positive = data$y[1])
  expected <- predict(fit(plain), plain, "prob")
  expect_identical(predict(fit(long), long, "prob"), expected)
  expect_identical(predict(fit(long), structure(long$n, dim = c(6, 1)), "prob"), expected)
  expect_identical(as.character(predict(fit(long), long)), as.character(predict(fit(plain), plain)))
  pdf(NULL)
  on.exit(dev.off())
  plot(limen_fit(y ~ ., long[-3, ], "minmax | svm"), features = c("w", "n"))
  expect_gt(par("usr")[2], 1)

  files <- c(tempfile(), tempfile())
  saveRDS(list(long, fit(long)), files[1])
  without_bit64 <- sprintf("a <- readRDS('%s'); library(limen); saveRDS(predict(a[[2]], a[[1]], 'prob'), '%s')",
                           files[1], files[2])
  system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(without_bit64)), env = "R_TESTS=")
  expect_identical(readRDS(files[2]), expected)

  ids <- bit64::as.integer64("4611686018427387904") + rep(1:10, 15)
  expect_identical(nrow(summary(quietly(limen_fit(list2DF(list(code = ids)), flowers$rare, "logistic")))$weights), 10L)
  rows <- function(groups) as.data.frame(quietly(limen_cv(x, flowers$rare, "logistic", groups = groups, seed = 0)))
  expect_identical(rows(ids), rows(as.character(ids)))
})

test_that("logicals are 0 and 1, blank names are filled in, and loaded numbers stay in order", {
  flags <- cbind(x[, 1] > 6, x[, 2] > 3)
  model <- limen_fit(flags, c(2, 10, 30)[iris$Species], "logistic")
  expect_identical(predict(model, as.data.frame(flags), "score"), predict(model, flags, "score"))
  expect_identical(predict(limen_load(limen_save(model, tempfile())), flags, "prob"), predict(model, flags, "prob"))
  expect_identical(limen_fit(cbind(a = 1:2, 3:4, 6:5), 0:1, "logistic")$about$columns$name, c("a", "V2", "V3"))
})

test_that("set.seed decides the draws unless a seed is given", {
  scores <- function(state, ...) {
    set.seed(state)
    predict(limen_fit(x, flowers$rare, "smote | svm", ...), x, "score")
  }
  expect_identical(scores(1), scores(1))
  expect_false(identical(scores(1), scores(2)))
  expect_identical(scores(1, seed = 5), scores(2, seed = 5, threads = 1))
})

test_that("models survive saveRDS, files and mclapply", {
  fit <- function(...) limen_fit(Species ~ ., iris, "standardize | svm | calibrate(method=isotonic)", seed = 0)
  model <- fit()
  path <- tempfile()
  saveRDS(model, path)
  forked <- parallel::mclapply(1:2, fit, mc.cores = if (.Platform$OS.type == "unix") 2 else 1)
  copies <- c(list(readRDS(path), limen_load(limen_save(model, path))), forked)
  copies <- c(copies, lapply(2:3, function(version) unserialize(serialize(fit(), NULL, version = version))))
  gc()
  for (copy in copies) expect_identical(predict(copy, iris, "prob"), predict(model, iris, "prob"))
})

test_that("a path need not fit the locale", {
  old <- Sys.getlocale("LC_CTYPE")
  on.exit(Sys.setlocale("LC_CTYPE", old))
  Sys.setlocale("LC_CTYPE", "C")
  expect_silent(limen_load(limen_save(limen_fit(x, iris$Species, "svm"), paste0(tempfile(), "\u017c"))))
})

test_that("reports are lists of values and data frames", {
  ours <- limen_cv(x, flowers$rare, "logistic", folds = 3, seed = 0)
  expect_s3_class(ours$confusion, "data.frame")
  expect_equal(ours$accuracy, with(as.data.frame(ours), mean(truth == label)))
  expect_output(print(ours), "majority_accuracy")
  theirs <- limen_scores(iris$Sepal.Length, flowers$rare, threshold = 9)
  expect_true(is.na(quietly(limen_evaluate(theirs))$precision))
  expect_match(quietly(limen_compare(ours, length = theirs, fn_cost = 2))$verdict, "^`ours` loses less .* `length`")
  expect_identical(quietly(limen_roc(ours, limen_scores(flowers$rare, flowers$rare)))$best_loss, 0)
  expect_lt(limen_bootstrap(rare ~ Petal.Width, flowers, "logistic", rounds = 5)$error_632, 0.15)
  tuned <- quietly(limen_tune(Species ~ ., iris, "svm(gamma=try(1000, 0.1))", metric = "macro_f1"))
  expect_identical(c(tuned$recipe, names(tuned$report$candidates)), c("svm(gamma=0.1)", "recipe", "score"))
  expect_warning(tested <- limen_test(tuned, iris), "training rows", class = "limen_warning")
  expect_equal(quietly(limen_evaluate(tested))$accuracy, mean(predict(tuned, iris) == iris$Species))
  expect_true(summary(tuned)$converged)
  expect_output(print(tuned), "4 features and 3 classes")
  expect_identical(limen_help("smote")$options$option, c("k", "ratio"))
})

test_that("resampled rows come back as they went in", {
  more <- limen_resample(rare ~ ., flowers, "standardize | smote")
  expect_equal(more[1:150, ], flowers, ignore_attr = c("origin", "weights", "sampling"))
  expect_identical(as.vector(table(more$rare)), c(100L, 0L, 100L))
  dense <- limen_resample(x, flowers$rare, "smote", seed = 1)
  sparse <- limen_resample(Matrix::Matrix(x, sparse = TRUE), flowers$rare, "smote", seed = 1)
  expect_equal(as.matrix(sparse$x), dense$x)
  expect_identical(sum(!is.na(dense$origin$neighbor)), 50L)
  expect_identical(unique(limen_resample(x, flowers$rare, "reweight(positive=3)")$weights), c(1, 3))
})

test_that("models and curves are drawn", {
  pdf(NULL)
  on.exit(dev.off())
  model <- limen_fit(rare ~ ., flowers, "svm")
  plot(model, features = c("Petal.Length", "Sepal.Width"), main = "A title")
  expect_true(par("usr")[1] < 1 && par("usr")[2] > 6.9)
  expect_silent(plot(limen_fit(unname(x), iris$Species, "svm")))
  scored <- limen_scores(iris$Sepal.Length, flowers$rare)
  expect_silent(plot(scored))
  expect_silent(plot(limen_pr(scored, labels = limen_scores(flowers$rare, flowers$rare))))
})

test_that("mistakes are R errors", {
  model <- limen_fit(x, iris$Species, "svm")
  stale <- unserialize(serialize(limen_scores(1:4, c(0, 1, 0, 1)), NULL))
  altered <- model
  altered$handle <- 1
  mistakes <- list(
    "did you mean `svm`" = quote(limen_fit(x, iris$Species, "svn")),
    "single string" = quote(limen_fit(x, iris$Species, 1)),
    "3 values for 150 rows" = quote(limen_fit(x, 1:3, "svm")),
    "must be a data frame" = quote(limen_fit(as.matrix(iris), iris$Species, "svm")),
    "class complex" = quote(limen_fit(data.frame(z = c(1i, 2i)), 0:1, "svm")),
    "`poly`" = quote(limen_fit(Species ~ .^2, iris, "svm")),
    "intercept" = quote(limen_fit(Species ~ . - 1, iris, "svm")),
    "also be a feature" = quote(limen_fit(Species ~ . + Species, iris, "svm")),
    "cannot also be" = quote(limen_fit(`a b` ~ `a b` + log(n), list2DF(list(`a b` = 0:1, n = 1:2)), "svm")),
    "no option `seed=1 folds`" = quote(limen_cv(x, iris$Species, "svm", `seed=1 folds` = 3)),
    "formula comes first" = quote(limen_fit(iris, Species ~ ., "svm")),
    "are the same number" = quote(limen_fit(x, c("1.1", "1.10", "2")[iris$Species], "svm")),
    "did you mean `folds`" = quote(limen_cv(x, iris$Species, "svm", fold = 3)),
    "needs a name" = quote(limen_cv(x, iris$Species, "svm", 3)),
    "`Petal.Width`" = quote(predict(model, x[, 1:3])),
    "is empty" = quote(predict(model, x[0, ])),
    "`calibrate`" = quote(predict(model, x, "prob")),
    "not made by limen" = quote(predict(altered, x)),
    "another R process" = quote(limen_evaluate(stale)),
    "expected predictions" = quote(limen_compare(model, model)),
    "absent" = quote(limen_load("absent"))
  )
  for (words in names(mistakes)) expect_error(eval(mistakes[[words]]), words, fixed = TRUE, class = "limen_error")
})

test_that("text stays text, in values, printing, warnings and errors", {
  text <- "=1+1 <b>& %s%n \\n \"$x\" \033[31m"
  is_escaped <- function(shown) any(grepl("=1+1 <b>& %s%n \\", shown, fixed = TRUE)) && !any(grepl("\033", shown))
  rows <- stats::setNames(data.frame(rep(c(text, "b"), 5), rep(c(text, "ok"), 5)), c(text, "y"))
  model <- limen_fit(y ~ ., rows, "logistic", positive = text)
  expect_identical(as.character(predict(model, rows)), rows$y)
  expect_true(is_escaped(capture.output(model)))
  expect_true(is_escaped(capture.output(summary(model))))
  for (values in list("unseen", NA, Sys.Date())) {
    rows[[text]] <- values
    expect_true(is_escaped(tryCatch(predict(model, rows), limen_warning = toString, limen_error = toString)))
  }
})

test_that("Ctrl-C stops a long call", {
  skip_on_os("windows")
  noise <- matrix(sin((1:60000)^2), 3000)
  system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
  outcome <- tryCatch(limen_cv(noise, rep(0:1, 1500), "svm(c=100)", folds = "rows"), interrupt = function(e) "stopped")
  expect_identical(outcome, "stopped")
  expect_length(predict(limen_fit(x, iris$Species, "svm"), x), 150)
})

test_that("weights have no unit, and counts equal repeated rows", {
  d <- data.frame(x = c(0, 1, 3, 6, 2, 5), n = c(2, 1, 1, 1, 4, 3), y = rep(c("well", "ill"), c(4, 2)))
  fit <- function(data, ...) coef(limen_fit(y ~ x, data, "logistic", positive = "ill", ...))
  expect_equal(fit(d, weights = 1000 * d$n), fit(d, weights = d$n))
  counted <- limen_fit(y ~ ., d, "logistic", counts = n, positive = "ill")
  expect_equal(coef(counted), fit(d[rep(1:6, d$n), ]), tolerance = 1e-4)
  expect_equal(quietly(limen_test(counted, d, counts = n))$rows, 12)
  expect_error(limen_scores(d$x, d$y, counts = d$y), "`counts` must be numeric")
})

test_that("a resampled frame is not validated on", {
  more <- limen_resample(case ~ age + parity, infert, "smote")
  expect_error(limen_cv(case ~ ., more, "logistic"), "smote | logistic", fixed = TRUE, class = "limen_error")
  expect_error(limen_tune(case ~ ., more[-1, ], "logistic(c=try(1, 2))"), "limen_resample")
})
