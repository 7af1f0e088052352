#include <algorithm>

#include "base/fail.h"
#include "data/targets.h"
#include "hornbeam/predict.h"
#include "loss/metrics.h"
#include "predict/engine.h"
#include "predict/link.h"

namespace hornbeam {
namespace {

// Calls take(first row, rows, their raw scores) for blocks of the table.
template <class Take>
void score_table(const Predictor& predictor, const Table& table, const PredictOptions& options,
                 const Take& take) {
  const BoundTable bound = bind_table(table, predictor, options);
  predictor.engine().score(table.rows(), cells_of(bound), options,
                           [&](std::size_t begin, std::span<double> raw) {
                             take(begin, raw.size() / predictor.model().outputs(), raw);
                           });
}

// Turns trees × rows into rows × trees, a few rows at a time, so that every cache line is used whole.
void write_by_row(std::span<const std::uint32_t> leaves, std::size_t rows, std::span<std::int32_t> out) {
  constexpr std::size_t kRowsAtOnce = 16;
  const std::size_t trees = leaves.size() / rows;
  for (std::size_t first = 0; first < rows; first += kRowsAtOnce) {
    const std::size_t last = std::min(rows, first + kRowsAtOnce);
    for (std::size_t tree = 0; tree < trees; ++tree) {
      for (std::size_t row = first; row < last; ++row)
        out[row * trees + tree] = static_cast<std::int32_t>(leaves[tree * rows + row]);
    }
  }
}

}  // namespace

std::size_t prediction_width(const Model& model) {
  return model.link == Link::logistic ? 2 : model.outputs();
}

std::int32_t most_probable(std::span<const double> probabilities) {
  return static_cast<std::int32_t>(first_largest(probabilities));
}

Predictor::Predictor(std::shared_ptr<const Model> model)
    : model_(std::move(model)), engine_(std::make_shared<Engine>(*model_)) {}

void Predictor::predict_row(std::span<const double> features, std::span<double> out) const {
  check_size(features.size(), model_->schema.features.size());
  check_size(out.size(), width());
  apply_link(*model_, engine_->score_row(features.data()), out);
}

void Predictor::predict_raw(const Table& table, std::span<double> out, const PredictOptions& options) const {
  check_size(out.size(), table.rows() * model_->outputs());
  score_table(*this, table, options, [&](std::size_t begin, std::size_t, std::span<const double> raw) {
    std::ranges::copy(raw, &out[begin * model_->outputs()]);
  });
}

void Predictor::predict_rate(const Table& table, std::span<double> out, const PredictOptions& options) const {
  check_size(out.size(), table.rows() * width());
  score_table(*this, table, options, [&](std::size_t begin, std::size_t rows, std::span<const double> raw) {
    apply_link(*model_, raw, out.subspan(begin * width(), rows * width()));
  });
}

void Predictor::predict(const Table& table, std::span<double> out, const PredictOptions& options) const {
  const std::vector<double> exposures = read_exposures(table, model_->schema);
  predict_rate(table, out, options);
  for (std::size_t row = 0; row < exposures.size(); ++row) out[row] *= exposures[row];
}

std::vector<double> Predictor::predict(const Table& table, const PredictOptions& options) const {
  std::vector<double> out(table.rows() * width());
  predict(table, out, options);
  return out;
}

// The class comes from the probabilities, not the scores, so that the two agree even where the link rounds
// different scores to a tie.
void Predictor::predict_class(const Table& table, std::span<std::int32_t> out,
                              const PredictOptions& options) const {
  if (model_->schema.task != Task::classification)
    fail(ErrorKind::usage, "a regression model has no classes");
  check_size(out.size(), table.rows());
  score_table(*this, table, options, [&](std::size_t begin, std::size_t rows, std::span<const double> raw) {
    const std::size_t classes = width();
    std::vector<double> shares(rows * classes);
    apply_link(*model_, raw, shares);
    for (std::size_t row = 0; row < rows; ++row)
      out[begin + row] = most_probable(std::span(shares).subspan(row * classes, classes));
  });
}

void Predictor::apply(const Table& table, std::span<std::int32_t> out, const PredictOptions& options) const {
  const std::size_t trees = model_->trees.size();
  check_size(out.size(), table.rows() * trees);
  const BoundTable bound = bind_table(table, *this, options);
  const std::vector<std::vector<std::uint32_t>>& numbers = engine_->leaf_numbers(options);
  const BlockPlan plan{.rows = table.rows(), .stage = "Finding leaves"};
  engine_->find_leaves(plan, cells_of(bound), options,
                       [&](const RowBlock& block, std::span<std::uint32_t> leaves) {
                         for (std::size_t tree = 0; tree < trees; ++tree) {
                           for (std::uint32_t& leaf : leaves.subspan(tree * block.count, block.count))
                             leaf = numbers[tree][leaf];
                         }
                         write_by_row(leaves, block.count, out.subspan(block.begin * trees, leaves.size()));
                       });
}

}  // namespace hornbeam
