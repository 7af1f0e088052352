#include "base/fail.h"
#include "data/targets.h"
#include "hornbeam/predict.h"
#include "predict/engine.h"
#include "predict/link.h"

namespace hornbeam {

Stages::Stages(const Predictor& predictor, const Table& table, const PredictOptions& options)
    : predictor_(predictor),
      n_jobs_(options.n_jobs),
      rows_(table.rows()),
      sums_(rows_ * predictor.model().outputs()),
      exposures_(read_exposures(table, predictor.model().schema)) {
  const BoundTable bound = bind_table(table, predictor, options);
  const Walker& walker = predictor.engine().walker(options);
  cells_.resize(walker.room_for(rows_));
  walker.encode(cells_of(bound), 0, rows_, {cells_.data(), WalkCells::pitch_for(rows_)});
}

std::size_t Stages::rounds_left() const {
  return (predictor_.model().trees.size() - next_tree_) / predictor_.model().trees_per_round;
}

void Stages::next(std::span<double> out) {
  if (rounds_left() == 0) fail(ErrorKind::usage, "the model has no more rounds");
  const Model& model = predictor_.model();
  const std::size_t width = predictor_.width();
  check_size(out.size(), rows_ * width);
  const Walker& walker = predictor_.engine().walker({});
  const WalkCells cells{cells_.data(), WalkCells::pitch_for(rows_)};
  const TreesToWalk round{next_tree_, next_tree_ + model.trees_per_round};
  const BlockPlan plan{rows_, walker.block_rows(), 10.0 * model.trees_per_round};
  for_each_block(plan, {.n_jobs = n_jobs_}, [&](const RowBlock& block) {
    const auto [begin, count, executor] = block;
    const auto sums = std::span(sums_).subspan(begin * model.outputs(), count * model.outputs());
    walker.add(cells.from_row(begin), count, round, sums.data());
    std::vector<double> raw(sums.begin(), sums.end());
    sums_to_raw(model, raw);
    apply_link(model, raw, out.subspan(begin * width, count * width));
  });
  next_tree_ = round.last;
  for (std::size_t row = 0; row < exposures_.size(); ++row) out[row] *= exposures_[row];
}

}  // namespace hornbeam
