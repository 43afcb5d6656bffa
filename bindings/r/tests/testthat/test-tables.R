quietly <- function(call) suppressWarnings(call, classes = "limen_warning")

# Synthetic: the class follows `amount` and the word "late".
loans <- local({
  row <- 1:200
  late <- row %% 4 == 0
  data.frame(loan_id = paste0("L", row), applied = as.Date("2024-01-01") + row %/% 2,
             amount = paste0("$", formatC(900 + 400 * late + (row * 37) %% 500, big.mark = ",", format = "d")),
             note = paste("the payment of", row, "came", ifelse(late | row %% 7 == 0, "late", "early")), late = late)
})
recipe <- "dates | standardize | words | logistic"

test_that("dates, text and amounts are read, and ids are not features", {
  model <- limen_fit(late ~ ., loans, recipe)
  expected <- predict(model, loans[c("note", "amount", "applied")], "score")
  expect_gt(mean((expected > 0) == loans$late), 0.9)
  for (dates in list(as.character(loans$applied), as.POSIXct(format(loans$applied), tz = "Asia/Tokyo"))) {
    expect_identical(predict(model, transform(loans, applied = dates), "score"), expected)
  }
  expect_error(limen_fit(late ~ ., loans, "logistic"), "`words`")
  expect_identical(names(coef(limen_fit(late ~ ., loans, "standardize | logistic", ignore = "note")))[-1], "amount")
})

test_that("folds follow the time, however it is given", {
  cv <- function(...) quietly(limen_cv(..., folds = 3, gap = 5, seed = 0))
  by_name <- cv(late ~ amount, loans, "standardize | logistic", time = applied)
  expect_identical(by_name$rows < 160 && by_name$rows > 140, TRUE)
  expect_identical(cv(loans["amount"], loans$late, "standardize | logistic", time = loans$applied)$auc, by_name$auc)
  expect_identical(cv(late ~ . - note, loans, "standardize | logistic", time = "applied")$auc, by_name$auc)
  expect_gt(cv(late ~ ., loans, recipe, time = applied)$auc, 0.9)
  expect_error(limen_bootstrap(late ~ amount, loans, "logistic", time = applied), "time")
})

test_that("ids and dates come back from resampling", {
  sampled <- limen_resample(late ~ . - note, loans, "undersample", seed = 0)
  expect_identical(sampled$applied, loans$applied[match(sampled$loan_id, loans$loan_id)])
  expect_identical(nrow(sampled), 100L)
})

test_that("with no recipe, limen chooses one", {
  model <- limen_fit(late ~ ., loans, fn_cost = 4, seed = 0)
  expect_identical(model$recipe, "auto | threshold(fn_cost=4)")
  expect_gt(model$report$validated_score, 0.95)
  expect_identical(predict(model, loans), unname(predict(model, loans, "prob")[, "TRUE"] >= 0.2))
})
