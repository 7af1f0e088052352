// Scoring a sparse matrix row by row. As a `Table`, it costs time for every column, and every zero of a
// column that the model uses. As rows it costs time only for the cells that are listed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "hornbeam/predict.h"

namespace hornbeam {

// Row i's cells are those from starts[i] up to starts[i + 1], in any order. Repeats are added up.
struct SparseRows {
  std::size_t width = 0;  // the columns are those of training, by position
  std::span<const std::int32_t> starts;
  std::span<const std::int32_t> columns;
  std::span<const double> values;

  std::size_t rows() const { return starts.empty() ? 0 : starts.size() - 1; }
};

// Whether numbers need no translation for this model: it has no category, date, exposure or missing text.
bool takes_bare_numbers(const Schema& schema);

// Writes what `Predictor::predict` would. Returns false, having written nothing, where the rows should go as
// a table instead: that is quicker, or they need translation, or it will say what is wrong with them.
bool try_predict(const Predictor& predictor, const SparseRows& rows, std::span<double> out,
                 const PredictOptions& options = {});

}  // namespace hornbeam
