#include "render/size_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "hornbeam/metrics.h"
#include "hornbeam/render.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

bool is_worth_a_row(std::size_t step, const ShownPath& path) {
  const std::size_t steps = path.steps.size();
  constexpr std::size_t kWholeTable = 20;
  constexpr std::size_t kSmallestTrees = 6;
  const auto near = [&](std::optional<std::size_t> choice) {
    return choice && step + 2 >= *choice && step <= *choice + 2;
  };
  return steps <= kWholeTable || step == 0 || step + kSmallestTrees >= steps || near(path.chosen) ||
         near(path.lowest) || near(path.one_se);
}

std::string remarks(std::size_t step, const ShownPath& path) {
  std::string text;
  const auto add = [&](std::optional<std::size_t> choice, const char* remark) {
    if (choice == step) text += (text.empty() ? "" : ", ") + std::string(remark);
  };
  add(path.chosen, "chosen");
  add(path.lowest, "lowest");
  add(path.one_se, "1-SE rule");
  return text;
}

void find_choices(ShownPath& path) {
  const std::vector<PruningStep>& steps = path.steps;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (std::isnan(steps[step].cv_loss)) continue;
    if (!path.lowest || steps[step].cv_loss <= steps[*path.lowest].cv_loss) path.lowest = step;
  }
  if (!path.lowest) return;
  const PruningStep& best = steps[*path.lowest];
  for (std::size_t step = *path.lowest; step < steps.size(); ++step) {
    if (steps[step].cv_loss <= best.cv_loss + best.cv_standard_error) path.one_se = step;
  }
}

// 1, 2, 5, 10, 20, ..., and then `kept` and `most` themselves.
std::vector<std::size_t> counts_to_show(std::size_t kept, std::size_t most) {
  std::vector<std::size_t> counts{std::min(kept, most), most};
  for (std::size_t decade = 1; decade < most; decade *= 10)
    counts.insert(counts.end(), {decade, 2 * decade, 5 * decade});
  std::erase_if(counts, [&](std::size_t count) { return count == 0 || count > most; });
  std::ranges::sort(counts);
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

}  // namespace

ShownPath::ShownPath(const Model& model) {
  if (!model.record.pruning) return;
  const Pruning& pruning = *model.record.pruning;
  metric = terminal_safe(pruning.metric);
  steps = pruning.path;
  // A tree that was pruned by another method may have a listed size without being the listed tree.
  const auto own = std::ranges::find(steps, model.trees.front().leaf_count(), &PruningStep::leaves);
  if (own != steps.end() && (pruning.alpha || !pruning.full_tree)) chosen = own - steps.begin();
  find_choices(*this);
  if (model.schema.classes.size() != 2 || model.parameters.prune_loss != PruneLoss::brier) return;
  metric = metric::kBrier;
  note = "Alpha counts both classes, so it is twice the rise in training Brier score for each leaf cut.";
  for (PruningStep& step : steps) {
    for (double* loss : {&step.training_loss, &step.cv_loss, &step.cv_standard_error}) *loss /= 2;
  }
}

std::string ShownPath::size_at(std::size_t step) const {
  return counted(steps[step].leaves, "leaf", "leaves");
}

Grid ShownPath::grid() const {
  std::vector<double> losses;
  for (const PruningStep& step : steps) losses.insert(losses.end(), {step.training_loss, step.cv_loss});
  const CommonDecimals loss(losses);
  Grid grid{.headings = {{"leaves"}, {"alpha"}, {"training"}}};
  if (lowest) grid.headings.insert(grid.headings.end(), {{"cross-validated"}, {"std. error"}});
  grid.headings.push_back({"", Align::left});
  for (std::size_t at = steps.size(); at-- > 0;) {
    if (!is_worth_a_row(at, *this)) {
      if (grid.rows.back().size() > 1) grid.rows.push_back({"..."});
      continue;
    }
    const PruningStep& step = steps[at];
    std::vector<std::string> row{format_figure(step.leaves), format_figure(step.alpha),
                                 loss(step.training_loss)};
    if (lowest) row.insert(row.end(), {loss(step.cv_loss), loss(step.cv_standard_error)});
    row.push_back(remarks(at, *this));
    if (at == chosen) grid.marked_row = grid.rows.size();
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

Grid curve_grid(const Model& model) {
  const std::size_t kept = model.trees.size() / model.trees_per_round;
  Grid grid{.headings = {{model.parameters.learner == Learner::boosting ? "rounds" : "trees"}}};
  std::size_t most = 0;
  std::vector<double> losses;
  for (const Curve& curve : model.record.curves) {
    grid.headings.push_back({fmt::format("{} {}", name_of(curve.sample), curve.metric)});
    most = std::max(most, curve.values.size());
    losses.insert(losses.end(), curve.values.begin(), curve.values.end());
  }
  grid.headings.push_back({"", Align::left});
  const CommonDecimals loss(losses);
  for (const std::size_t count : counts_to_show(kept, most)) {
    std::vector<std::string> row{format_figure(static_cast<double>(count))};
    for (const Curve& curve : model.record.curves)
      row.push_back(count <= curve.values.size() ? loss.telling(curve.values[count - 1]) : "");
    if (count == kept && kept < most) row.emplace_back("kept");
    if (count == kept) grid.marked_row = grid.rows.size();
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

}  // namespace hornbeam
