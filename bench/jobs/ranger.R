# Rscript ranger.R FEATURES CLASSES THREADS STEM...
# Fits a default forest to each STEM.train, and writes STEM.predictions for STEM.test. Prints the seconds that
# fitting took, or nothing if ranger is not installed. The files hold doubles by row, the target first.
if (!requireNamespace("ranger", quietly = TRUE)) quit()

arguments <- commandArgs(trailingOnly = TRUE)
features <- as.integer(arguments[1])
classes <- as.integer(arguments[2])
threads <- as.integer(arguments[3])

read_rows <- function(path) {
  as.data.frame(matrix(readBin(path, "double", file.size(path) / 8), ncol = features + 1, byrow = TRUE))
}

seconds <- 0
for (stem in arguments[-(1:3)]) {
  train <- read_rows(paste0(stem, ".train"))
  target <- if (classes > 0) factor(train$V1) else train$V1
  seconds <- seconds + system.time(gcFirst = FALSE, {
    forest <- ranger::ranger(x = train[-1], y = target, probability = classes > 0, num.threads = threads,
                             seed = 1, verbose = FALSE)
  })[["elapsed"]]
  predictions <- predict(forest, read_rows(paste0(stem, ".test")), num.threads = threads)$predictions
  if (classes > 0) {
    # A class that the training rows lack has no column.
    shares <- matrix(0, nrow(predictions), classes)
    shares[, 1 + as.integer(colnames(predictions))] <- predictions
    predictions <- t(shares)
  }
  writeBin(as.vector(predictions), paste0(stem, ".predictions"))
}
cat(seconds, "\n")
