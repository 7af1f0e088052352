#include "base/fail.h"
#include "data/targets.h"
#include "hornbeam/predict.h"
#include "predict/link.h"
#include "predict/rows.h"

namespace hornbeam {

Stages::Stages(const Predictor& predictor, const Table& table, const PredictOptions& options)
    : model_(predictor.shared_model()),
      rows_(table.rows()),
      cells_(read_rows(bind(table, model_->schema, options), 0, rows_)),
      sums_(rows_ * model_->outputs()),
      exposures_(read_exposures(table, model_->schema)) {}

std::size_t Stages::rounds_left() const {
  return (model_->trees.size() - next_tree_) / model_->trees_per_round;
}

void Stages::next(std::span<double> out) {
  if (rounds_left() == 0) fail(ErrorKind::usage, "the model has no more rounds");
  check_size(out.size(), rows_ * prediction_width(*model_));
  const std::size_t features = model_->schema.features.size();
  for (const Tree& tree : std::span(model_->trees).subspan(next_tree_, model_->trees_per_round)) {
    for (std::size_t row = 0; row < rows_; ++row)
      add_leaf(tree, cells_.data() + row * features, &sums_[row * model_->outputs()]);
  }
  next_tree_ += model_->trees_per_round;
  std::vector<double> raw = sums_;
  sums_to_raw(*model_, raw);
  apply_link(*model_, raw, out);
  for (std::size_t row = 0; row < exposures_.size(); ++row) out[row] *= exposures_[row];
}

}  // namespace hornbeam
