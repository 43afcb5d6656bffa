test_that("a few wide sparse rows score as they do among many", {
  skip_if_not_installed("Matrix")
  wide <- Matrix::sparseMatrix(rep(1:90, 2), c(1 + 1:90 %% 3, 4 + 7 * 1:90), x = c(rep(1, 90), sin(1:90)),
                               dims = c(90, 1000))
  for (classes in 2:3) {
    model <- limen_fit(wide, factor(1:90 %% classes, (classes - 1):0), "logistic")
    for (type in c("class", "score", "prob")) {
      all <- predict(model, wide, type)
      for (rows in list(5, c(9, 2, 4))) {
        few <- wide[rows, , drop = FALSE]
        expected <- if (is.matrix(all)) all[rows, , drop = FALSE] else all[rows]
        expect_identical(predict(model, few, type), expected)
        expect_identical(predict(model, methods::as(few, "RsparseMatrix"), type), expected)
      }
    }
  }
})

test_that("a file is scored into another, and a model goes to LIBSVM's format and back", {
  model <- limen_fit(infert[c("age", "spontaneous")], infert$case, "logistic")
  scores <- predict(model, infert, "score")
  files <- tempfile(fileext = c(".csv", ".csv", ".model", ".onnx"))
  write.csv(infert, files[1], row.names = FALSE)
  expect_equal(limen_predict_file(model, files[1], files[2], label = "case", keep = "parity")$rows, nrow(infert))
  expect_equal(read.csv(files[2])[c("score", "parity")], data.frame(score = scores, parity = infert$parity))
  again <- limen_load(limen_save(model, files[3], "libsvm"))
  expect_equal(predict(again, unname(as.matrix(infert[c("age", "spontaneous")])), "score"), scores)
  expect_error(limen_save(limen_fit(Species ~ ., iris, "naive_bayes"), files[4]), "ONNX cannot hold")
})

test_that("caret chooses among recipes", {
  skip_if_not_installed("caret")
  y <- factor(infert$case, 1:0, c("case", "control"))
  control <- caret::trainControl("cv", 4, classProbs = TRUE, summaryFunction = caret::twoClassSummary)
  set.seed(1)
  trained <- caret::train(infert[c("age", "spontaneous", "education")], y, metric = "ROC", trControl = control,
                          method = limen_caret(c("tree(min_rows=200)", "standardize | logistic")))
  expect_identical(as.character(trained$bestTune$recipe), "standardize | logistic")
  expect_equal(predict(trained, infert, "prob")$case, unname(predict(trained$finalModel, infert, "prob")[, "case"]))
  expect_identical(levels(predict(trained, infert)), levels(y))
})
