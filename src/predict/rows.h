// How the engines get at rows: a block of one feature at a time, in the form that the routing rule takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "data/bound_table.h"
#include "hornbeam/predict.h"

namespace hornbeam {

class Executor;

// As `BoundTable::read`. Explanations put their own in between, to shuffle a feature or hold it still.
using ReadCells = std::function<void(std::size_t feature, std::size_t begin, std::span<double> out)>;

// Binds the table to the model, with any notices going where the options say.
BoundTable bind_table(const Table& table, const Predictor& predictor, const PredictOptions& options);

inline ReadCells cells_of(const BoundTable& table) {
  return [&table](std::size_t feature, std::size_t begin, std::span<double> out) {
    table.read(feature, begin, out);
  };
}

// A category's cell as an index: the level's position, or `levels` where it is missing or unknown.
inline std::uint32_t level_index(double cell, std::uint32_t levels) {
  return cell >= 0 && cell < levels ? static_cast<std::uint32_t>(cell) : levels;
}

// For each feature, whether any condition or equation of the trees reads it.
std::vector<bool> features_used(const Schema& schema, std::span<const Tree> trees);
// Of any one feature.
std::size_t most_levels(const Schema& schema);

struct BlockPlan {
  std::size_t rows = 0;
  std::size_t most_rows = 0;     // in a block
  double nanoseconds_a_row = 0;  // a rough guess, to tell whether threads will pay
  const char* stage = "";
};

struct RowBlock {
  std::size_t begin = 0;
  std::size_t count = 0;
  Executor* executor = nullptr;  // null in a short job

  void checkpoint() const;  // for a block that may take long
};

// Runs the task over blocks of the rows. A short job runs on the calling thread and sets up nothing.
void for_each_block(const BlockPlan& plan, const PredictOptions& options,
                    const std::function<void(const RowBlock&)>& task);

// A usage error unless the caller's memory is of the size that the result needs.
void check_size(std::size_t given, std::size_t needed);

}  // namespace hornbeam
