// Scoring. A `Predictor` packs its model for speed when a batch first repays that, and may be used from many
// threads at once. A row's answer is the same to the last bit in any batch, on any number of threads and on
// any processor's vector width: leaf values are always added in the order of the trees.
//
// Results are written row by row into the caller's memory, whose size must be exactly as stated.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hornbeam/model.h"
#include "hornbeam/monitor.h"
#include "hornbeam/table.h"

namespace hornbeam {

struct PredictOptions {
  std::optional<std::int32_t> n_jobs;  // every available core by default; a small batch uses one
  Monitor monitor;
  Notices* notices = nullptr;  // appended to, such as for unknown levels
};

// The numbers in a row's prediction: one for each class (its probability), or one for regression.
std::size_t prediction_width(const Model& model);

// The position of the most probable class; the first among equals.
std::int32_t most_probable(std::span<const double> probabilities);

class Engine;

class Predictor {
 public:
  // Packs nothing yet. Copies share the model and its packed form.
  explicit Predictor(std::shared_ptr<const Model> model);

  const Model& model() const { return *model_; }
  const std::shared_ptr<const Model>& shared_model() const { return model_; }
  std::size_t width() const { return prediction_width(*model_); }

  // rows × width(): class probabilities, or the predicted number (times the row's exposure, if any).
  void predict(const Table& table, std::span<double> out, const PredictOptions& options = {}) const;
  std::vector<double> predict(const Table& table, const PredictOptions& options = {}) const;
  // As `predict`, but per unit of exposure, so the table needs no exposure column.
  void predict_rate(const Table& table, std::span<double> out, const PredictOptions& options = {}) const;
  // rows × model().outputs(): scores before the link.
  void predict_raw(const Table& table, std::span<double> out, const PredictOptions& options = {}) const;
  // One for each row: the position in the schema of the most probable class.
  void predict_class(const Table& table, std::span<std::int32_t> out,
                     const PredictOptions& options = {}) const;
  // rows × trees: the leaf that each row ends in, numbered as `Tree::leaf_numbers` does.
  void apply(const Table& table, std::span<std::int32_t> out, const PredictOptions& options = {}) const;

  // One row with no table and no matching: `features` has a number for each feature of the
  // schema (a level's position for a category, NaN if missing). Writes what `predict_rate` would.
  void predict_row(std::span<const double> features, std::span<double> out) const;

  const Engine& engine() const { return *engine_; }  // for the library's own use

 private:
  std::shared_ptr<const Model> model_;
  std::shared_ptr<const Engine> engine_;
};

// A boosted model's predictions after 1, 2, ... rounds. It keeps its own copy of the rows.
class Stages {
 public:
  Stages(const Predictor& predictor, const Table& table, const PredictOptions& options = {});

  std::size_t rows() const { return rows_; }
  std::size_t rounds_left() const;
  // Adds a round and writes rows × width() predictions. The last round's are those of `predict`.
  void next(std::span<double> out);

 private:
  Predictor predictor_;
  std::optional<std::int32_t> n_jobs_;
  std::size_t rows_ = 0;
  std::size_t next_tree_ = 0;
  std::vector<std::uint64_t> cells_;  // as the engine takes them
  std::vector<double> sums_;          // rows × outputs
  std::vector<double> exposures_;
};

}  // namespace hornbeam
