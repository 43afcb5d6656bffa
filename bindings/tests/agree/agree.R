# As agree.c, with R's own reader.
library(limen)
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[1], stringsAsFactors = TRUE)
own <- limen_fit(class ~ ., rows, arguments[2], seed = 0)
limen_save(own, arguments[3])
for (model in c(list(own), lapply(arguments[-(1:3)], limen_load))) {
  writeLines(sprintf("%.17g", predict(model, rows, type = "score")))
}
