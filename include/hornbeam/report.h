// The report: one HTML file that needs no script, font or network, prints well and reads on a phone.
#pragma once

#include <optional>
#include <string>

#include "hornbeam/compare.h"
#include "hornbeam/predict.h"

namespace hornbeam {

// What only the caller knows of the rows.
struct Source {
  std::string description;  // "loans.csv: 5,000 rows, 9 columns"; may be empty
  Notices notices;          // from reading them
};

// A model judged on rows with known answers. `sample` says what those rows are to it; by default it
// recognises its training rows, and calls any others test rows.
std::string report(const Predictor& predictor, const Dataset& data, std::optional<Sample> sample = {},
                   const Source& source = {}, const PredictOptions& options = {});

std::string report(const ModelComparison& comparison, const Source& source = {},
                   const PredictOptions& options = {});

// Two sentences: which model is best and whether it beats the linear one, and what the small tree gives up.
std::string verdict(const ModelComparison& comparison);

// The table and the verdict, for a terminal.
std::string to_text(const ModelComparison& comparison);

}  // namespace hornbeam
