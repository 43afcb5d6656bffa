library(testthat)
library(limen)
test_check("limen")
