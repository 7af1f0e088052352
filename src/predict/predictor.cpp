#include <algorithm>

#include "base/executor.h"
#include "base/fail.h"
#include "data/targets.h"
#include "hornbeam/predict.h"
#include "predict/link.h"
#include "predict/rows.h"

namespace hornbeam {

class Engine {};

namespace {

// Calls visit(row, its cells) for every row.
template <class Visit>
void for_each_row(const Model& model, const Table& table, const PredictOptions& options, const Visit& visit) {
  constexpr std::size_t kBlock = 256;
  const BoundTable bound = bind(table, model.schema, options);
  Executor executor(options.n_jobs, options.monitor);
  executor.for_each((table.rows() + kBlock - 1) / kBlock, [&](std::size_t block, std::size_t) {
    const std::size_t count = std::min(kBlock, table.rows() - block * kBlock);
    const std::vector<double> cells = read_rows(bound, block * kBlock, count);
    for (std::size_t row = 0; row < count; ++row)
      visit(block * kBlock + row, cells.data() + row * model.schema.features.size());
  });
}

void raw_of_row(const Model& model, const double* cells, std::span<double> raw) {
  std::ranges::fill(raw, 0);
  for (const Tree& tree : model.trees) add_leaf(tree, cells, raw.data());
  sums_to_raw(model, raw);
}

}  // namespace

std::size_t prediction_width(const Model& model) {
  return model.link == Link::logistic ? 2 : model.outputs();
}

std::int32_t most_probable(std::span<const double> probabilities) {
  return static_cast<std::int32_t>(std::ranges::max_element(probabilities) - probabilities.begin());
}

Predictor::Predictor(std::shared_ptr<const Model> model)
    : model_(std::move(model)), engine_(std::make_shared<Engine>()) {}

void Predictor::predict_row(std::span<const double> features, std::span<double> out) const {
  check_size(features.size(), model_->schema.features.size());
  check_size(out.size(), width());
  std::vector<double> raw(model_->outputs());
  raw_of_row(*model_, features.data(), raw);
  apply_link(*model_, raw, out);
}

void Predictor::predict_raw(const Table& table, std::span<double> out, const PredictOptions& options) const {
  const std::size_t outputs = model_->outputs();
  check_size(out.size(), table.rows() * outputs);
  for_each_row(*model_, table, options, [&](std::size_t row, const double* cells) {
    raw_of_row(*model_, cells, out.subspan(row * outputs, outputs));
  });
}

void Predictor::predict_rate(const Table& table, std::span<double> out, const PredictOptions& options) const {
  check_size(out.size(), table.rows() * width());
  std::vector<double> raw(table.rows() * model_->outputs());
  predict_raw(table, raw, options);
  apply_link(*model_, raw, out);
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

void Predictor::predict_class(const Table& table, std::span<std::int32_t> out,
                              const PredictOptions& options) const {
  if (model_->schema.task != Task::classification)
    fail(ErrorKind::usage, "a regression model has no classes");
  check_size(out.size(), table.rows());
  const std::vector<double> shares = predict(table, options);
  for (std::size_t row = 0; row < out.size(); ++row)
    out[row] = most_probable(std::span(shares).subspan(row * width(), width()));
}

void Predictor::apply(const Table& table, std::span<std::int32_t> out, const PredictOptions& options) const {
  const std::vector<Tree>& trees = model_->trees;
  check_size(out.size(), table.rows() * trees.size());
  std::vector<std::vector<std::uint32_t>> numbers;
  for (const Tree& tree : trees) numbers.push_back(tree.leaf_numbers());
  for_each_row(*model_, table, options, [&](std::size_t row, const double* cells) {
    for (std::size_t t = 0; t < trees.size(); ++t)
      out[row * trees.size() + t] = static_cast<std::int32_t>(numbers[t][trees[t].find_leaf(cells)]);
  });
}

}  // namespace hornbeam
