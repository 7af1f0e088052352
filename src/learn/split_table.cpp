#include "hornbeam/split_table.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "criterion/class_tallies.h"
#include "learn/limits.h"
#include "learn/training_set.h"
#include "model/node_lists.h"
#include "refine/held_out_loss.h"

namespace hornbeam {
namespace {

// Grows stumps with the splitter that trees use, so the table cannot disagree with them.
class StumpMaker {
 public:
  StumpMaker(const TrainingSet& set, const Parameters& parameters, std::span<const std::uint32_t> rows,
             Executor& executor)
      : set_(set),
        estimation_(set.estimation(parameters)),
        settings_(set.settings(parameters)),
        executor_(executor) {
    const NodeRows all = set.all_rows(store_);
    settings_.minimums = leaf_minimums(parameters, cover_of(all, {}), 1);
    rows_ = set.weighted_rows(rows, store_);
    // Without C4.5's corrections and projections, as by hand.
    plain_settings_ = settings_;
    plain_settings_.gain_ratio = plain_settings_.oblique = false;
    plain_settings_.features_per_node = 1;
  }

  Tree on_every_feature() {
    ExactSplitter splitter(set_.table, settings_, executor_);
    return grow_stump(splitter, nullptr);
  }

  std::vector<Tree> on_each_feature() {
    ExactSplitter splitter(set_.table, plain_settings_, executor_);
    const std::size_t features = set_.table.columns.size();
    std::vector<Tree> stumps;
    for (std::uint32_t feature = 0; feature < features; ++feature) {
      Heritage heritage;
      heritage.live.assign_only(features, feature);
      stumps.push_back(grow_stump(splitter, &heritage));
    }
    return stumps;
  }

 private:
  Tree grow_stump(ExactSplitter& splitter, const Heritage* heritage) {
    const NodeRows rows = copy_.room_for(rows_.size, rows_.weights != nullptr);
    rows_.copy_to(rows);
    GrownTree grown = grow(splitter, splitter.start(rows, heritage), {.max_depth = 1}, executor_);
    std::vector<NodePlace> places = splitter.finish(grown.tree);
    return describe_nodes({std::move(grown.tree), std::move(grown.gains), std::move(places), rows},
                          estimation_);
  }

  const TrainingSet& set_;
  Estimation estimation_;
  ExactSettings settings_;
  ExactSettings plain_settings_;
  Executor& executor_;
  RowStore store_;
  RowStore copy_;
  NodeRows rows_;
};

// Shares times a total would turn whole counts into nearly whole ones.
std::vector<double> class_counts(const Tree& tree, std::uint32_t node) {
  std::vector<double> counts;
  for (const double share : tree.value(node)) {
    const double count = share * tree.cover[node];
    counts.push_back(std::abs(count - std::round(count)) <= 1e-12 * count ? std::round(count) : count);
  }
  return counts;
}

SplitTable::Split measure(Tree stump, std::optional<std::uint32_t> feature, bool has_classes) {
  SplitTable::Split split{std::move(stump), feature};
  const Tree& tree = split.stump;
  if (tree.nodes[0].is_leaf()) return split;
  const auto after = [&](const auto& impurity_of) {
    double total = 0;
    for (const std::uint32_t child : Children{tree.nodes[0]}) total += tree.cover[child] * impurity_of(child);
    return total / tree.cover[0];
  };
  split.impurity_after = after([&](std::uint32_t node) { return tree.statistics[node].impurity; });
  split.gain = std::max(0.0, tree.statistics[0].impurity - split.impurity_after);
  for (const std::uint32_t child : Children{tree.nodes[0]})
    split.counts.push_back(has_classes ? class_counts(tree, child) : std::vector<double>());
  if (!has_classes) return split;
  const auto entropy = [&](std::uint32_t node) { return total_impurity(Score::entropy, tree.value(node)); };
  split.information_gain = std::max(0.0, entropy(0) - after(entropy));
  split.split_information = total_impurity(Score::entropy, std::span(tree.cover).subspan(1)) / tree.cover[0];
  split.gain_ratio = split.information_gain / split.split_information;
  return split;
}

void describe_root(const Tree& stump, bool has_classes, SplitTable& table) {
  table.rows = stump.statistics[0].rows;
  table.weight = stump.cover[0];
  table.impurity = stump.statistics[0].impurity;
  if (!has_classes) {
    table.value = stump.values[0];
    return;
  }
  table.counts = class_counts(stump, 0);
  table.entropy = total_impurity(Score::entropy, stump.value(0));
  table.gini = total_impurity(Score::gini, stump.value(0));
  table.misclassification = total_impurity(Score::misclassification, stump.value(0));
}

SplitTable tabulate(const Model& model, const TrainingSet& set, std::span<const std::uint32_t> rows,
                    Executor& executor) {
  const bool has_classes = is_for_classes(set.score);
  StumpMaker maker(set, model.parameters, rows, executor);
  SplitTable table{model.parameters, model.schema};
  std::uint32_t feature = 0;
  for (Tree& stump : maker.on_each_feature())
    table.splits.push_back(measure(std::move(stump), feature++, has_classes));
  Tree chosen = maker.on_every_feature();
  describe_root(chosen, has_classes, table);
  const Node root = chosen.nodes[0];
  if (root.is_leaf()) return table;
  // Under the gain ratio, a side minimum may have moved the winner's cut.
  SplitTable::Split& winner =
      root.kind() == NodeKind::oblique ? table.splits.emplace_back() : table.splits[root.feature()];
  winner = measure(std::move(chosen), winner.feature, has_classes);
  winner.chosen = true;
  return table;
}

}  // namespace

Parameters split_table_defaults(Task task) {
  Parameters parameters(Learner::tree, task);
  if (task == Task::classification) parameters.criterion = Criterion::entropy;
  parameters.splits = Splits::multiway;
  return parameters;
}

SplitTable split_table(const Dataset& data, const Parameters& parameters, Notices& notices) {
  parameters.validate();
  if (parameters.learner != Learner::tree)
    fail(ErrorKind::usage, "a split table takes a single tree's settings");
  Executor executor(parameters.n_jobs);
  Model model(parameters);
  const TrainingSet set = TrainingSet::prepare(data, model, executor);
  notices.insert(notices.end(), model.record.notices.begin(), model.record.notices.end());
  RowStore store;
  const NodeRows rows = set.all_rows(store);
  return tabulate(model, set, {rows.ids, rows.size}, executor);
}

SplitTable split_table(const Dataset& data, const Model& tree, std::uint32_t node, Notices& notices) {
  if (tree.parameters.learner != Learner::tree)
    fail(ErrorKind::usage, "a split table needs a single tree, not an ensemble");
  const std::size_t nodes = tree.trees.front().nodes.size();
  if (node >= nodes) fail(ErrorKind::usage, "there is no node {}: this tree's are 0 to {}", node, nodes - 1);
  Executor executor(tree.parameters.n_jobs);
  const TrainingSet set = TrainingSet::seen_by(tree, data, notices, executor);
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < set.table.rows; ++row) {
    walk_down(tree.trees.front(), RankedRow{set.table, row}, [&](std::uint32_t visited) {
      if (visited == node && set.counts(row)) rows.push_back(row);
    });
  }
  if (rows.empty()) fail(ErrorKind::data, "none of these rows reaches node {}", node);
  return tabulate(tree, set, rows, executor);
}

}  // namespace hornbeam
