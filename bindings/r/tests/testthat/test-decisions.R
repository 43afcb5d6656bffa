quietly <- function(call) suppressWarnings(call, classes = "limen_warning")
formula <- case ~ spontaneous + age + education

test_that("coefficients are those of glm, with a sandwich for groups", {
  theirs <- glm(formula, binomial, infert, control = list(epsilon = 1e-12))
  ours <- summary(limen_fit(formula, infert, "standardize | logistic(c=inf)"))$coefficients
  # limen sorts the levels, so the last two change places.
  expected <- unname(summary(theirs)$coefficients[c(1:3, 5, 4), ])
  expect_equal(unname(as.matrix(ours[c("estimate", "std_error", "z", "p")])), expected, tolerance = 1e-6)
  expect_equal(ours$low, unname(exp(confint.default(theirs)[c(1:3, 5, 4), 1])), tolerance = 1e-6)

  scores <- rowsum(model.matrix(theirs) * residuals(theirs, "response"), infert$stratum)
  sandwich <- vcov(theirs) %*% crossprod(scores) %*% vcov(theirs) * nrow(scores) / (nrow(scores) - 1)
  grouped <- summary(limen_fit(formula, infert, "logistic(c=inf)", groups = stratum))
  expect_equal(grouped$coefficients$std_error, unname(sqrt(diag(sandwich))[c(1:3, 5, 4)]), tolerance = 1e-6)
})

test_that("the calibration slope and intercept are those of glm", {
  risk <- plogis(-1.5 + 1.6 * infert$spontaneous + 0.01 * infert$age)
  ours <- quietly(limen_calibration(limen_scores(risk, infert$case)))
  slope <- glm(infert$case ~ qlogis(risk), binomial, control = list(epsilon = 1e-12))
  intercept <- glm(infert$case ~ offset(qlogis(risk)), binomial, control = list(epsilon = 1e-12))
  with_interval <- function(name) unname(unlist(ours[paste0(name, c("", "_low", "_high"))]))
  expect_equal(with_interval("slope"), unname(c(coef(slope)[2], confint.default(slope)[2, ])), tolerance = 1e-6)
  expect_equal(with_interval("intercept"), unname(c(coef(intercept), confint.default(intercept))), tolerance = 1e-6)
  first <- ours$calibration[1, ]
  wilson <- suppressWarnings(prop.test(first$prevalence * first$rows, first$rows, correct = FALSE))$conf.int
  expect_equal(c(first$low, first$high), as.vector(wilson), tolerance = 1e-9)
})

test_that("columns that a formula leaves out give costs and segments", {
  recipe <- "logistic | threshold(fn_cost=parity)"
  model <- limen_fit(formula, infert, recipe)
  risk <- predict(model, infert, "prob")[, "1"]
  expect_equal(predict(model, infert), as.numeric(risk * infert$parity >= 1 - risk))
  scored <- limen_cv(formula, infert, recipe, seed = 1)
  expect_equal(limen_evaluate(scored, by = "induced")$by$rows, as.vector(table(infert$induced)))
  tested <- quietly(limen_test(model, infert, groups = stratum))
  expect_equal(quietly(limen_evaluate(tested, by = "induced"))$by$rows, as.vector(table(infert$induced)))
  costs <- matrix(c(0, 1, 5, 0), 2, dimnames = list(c("1", "0"), c("1", "0")))
  loss <- quietly(limen_evaluate(scored, costs = costs))$expected_loss
  expect_equal(loss, (5 * scored$fn + scored$fp) / nrow(infert))
  expect_error(limen_evaluate(scored, costs = unname(costs)), "row names", class = "limen_error")
  expect_equal(limen_gains(scored)$gini, 2 * scored$auc - 1)
  expect_equal(limen_benefit(scored, at = c(0.2, 0.4))$benefit$at, c(0.2, 0.4))
})

test_that("a column that a formula leaves out cannot spoil the fit", {
  odd <- transform(infert, day = "01/02/2020", dash = c("-", "3"), huge = Inf, none = NA)
  odd$nested <- as.list(odd$age)
  odd$square <- cbind(odd$age, odd$age)
  expect_silent(model <- limen_fit(formula, odd, "logistic"))
  expect_equal(predict(model, odd, "score"), predict(limen_fit(formula, infert, "logistic"), infert, "score"))
  expect_equal(quietly(limen_test(model, odd))$rows, nrow(odd))
})

test_that("a model is explained, watched and reported", {
  model <- limen_fit(formula, infert, "boost(rounds=20)", seed = 1)
  why <- limen_explain(model, infert, row = 2)
  expect_equal(why$base + sum(why$contributions$contribution), predict(model, infert, "score")[2])
  expect_identical(predict(model, infert, "reasons")$reason_1[2], why$contributions$feature[1])
  expect_identical(quietly(limen_importance(model, infert))$importance$feature[1], "spontaneous")
  expect_warning(limen_drift(model, transform(infert, age = age + 10)), "age", class = "limen_warning")
  page <- quietly(limen_report(model, infert, by = c("education", "induced")))
  expect_output(print(page), "training rows")
  expect_match(limen:::page_for_knitr(page), "<iframe sandbox.*By induced")
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_s3_class(plot(model, infert, features = "age"), "limen_model")
  expect_s3_class(plot(quietly(limen_test(model, infert)), what = "scores"), "limen_predictions")
})
