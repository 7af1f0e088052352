# Rscript rpart.R FOLDER KINDS CLASSES
# Fits and prunes a tree, prints its seconds and leaves, and writes the test rows' predictions.
# FOLDER holds "train" and "test": doubles by row, each row a target, a weight and the features.
# KINDS has a letter for each feature: n for a number, c for the code of a category.
library(rpart)

arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
is_category <- strsplit(arguments[2], "")[[1]] == "c"
classes <- as.integer(arguments[3])

read_rows <- function(name) {
  path <- file.path(folder, name)
  cells <- matrix(readBin(path, "double", file.size(path) / 8), ncol = length(is_category) + 2, byrow = TRUE)
  cells[is.nan(cells)] <- NA
  as.data.frame(cells)
}
train <- read_rows("train")
test <- read_rows("test")
for (column in 2 + which(is_category)) {
  train[[column]] <- factor(train[[column]])
  test[[column]] <- factor(test[[column]], levels(train[[column]]))
}
if (classes > 0) train$V1 <- factor(train$V1, seq_len(classes) - 1)
weight <- train$V2
train$V2 <- NULL

set.seed(1)
seconds <- system.time({
  full <- rpart(V1 ~ ., train, weights = weight, cp = 0, xval = 10, maxcompete = 0, maxsurrogate = 0)
  tree <- prune(full, full$cptable[which.min(full$cptable[, "xerror"]), "CP"])
})[["elapsed"]]

writeBin(as.vector(t(predict(tree, test))), file.path(folder, "predictions"))
cat(seconds, sum(tree$frame$var == "<leaf>"), "\n")
