// Reading what a command is given. Each reader has the options that it consults beside it, and each reads
// the table that the argument DATA names unless it takes a path.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hornbeam/csv.h"
#include "hornbeam/fit.h"
#include "session.h"

namespace hornbeam::cli {

Option data_argument(const std::string& what);  // DATA, such as "The rows to score"

// --encoding, --separator and the other flags that settle how a file is read.
Options reading_options();
CsvOptions csv_options(const Session& session);

// Rows for a saved model, which need no target. Consults `reading_options`.
CsvTable read_rows(Session& session, const Schema& schema);

struct Labelled {
  Dataset data;
  std::string description;  // of the file
};

// --target and --weight, for a file that names them otherwise than training did.
Options labelled_options();
// Rows with known answers, for a saved model. Consults `reading_options` and `labelled_options`.
Labelled read_labelled(Session& session, Schema schema, const std::string& path);

// --training, for a command whose figures name their rows.
Option sample_option();
// What that flag says; nothing where it is left to the model.
std::optional<Sample> stated_sample(const Session& session);
// What that flag says, or else what the model recognises.
Sample sample_of(Session& session, const Predictor& predictor, const Dataset& data);

struct Training {
  Dataset data;
  Parameters parameters;
  FitOptions options;  // the folds of `--cv COLUMN`, the rows of `--validation`, and the monitor
  std::string file;    // its description
};

// --target, --features, --ignore, --weight and --task.
Options training_options();
// Consults `reading_options`, `training_options`, and whichever of `--validation` and the learner's
// `setting_options` the command declares. Reports what was read and assumed.
Training read_training(Session& session, Learner learner);

}  // namespace hornbeam::cli
