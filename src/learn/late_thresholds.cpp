#include "learn/late_thresholds.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "learn/limits.h"
#include "model/node_lists.h"
#include "split/cut.h"
#include "split/exact/gap.h"

namespace hornbeam {
namespace {

template <class Use>
void for_each_waiting_node(std::span<Tree> trees, const RankedTable& table, const Use& use) {
  for (Tree& tree : trees) {
    const NodeLists nodes(tree);
    for (const std::uint32_t split : nodes.splits) {
      if (table.columns[tree.nodes[split].feature()].values.empty()) use(tree.nodes[split]);
    }
  }
}

// By feature. They are counted first, because this is when the fit holds the most memory.
std::vector<std::vector<Node*>> waiting_nodes(std::span<Tree> trees, const RankedTable& table) {
  std::vector<std::size_t> counts(table.columns.size(), 0);
  for_each_waiting_node(trees, table, [&](const Node& node) { ++counts[node.feature()]; });
  std::vector<std::vector<Node*>> waiting(counts.size());
  for (std::size_t feature = 0; feature < counts.size(); ++feature) waiting[feature].reserve(counts[feature]);
  for_each_waiting_node(trees, table, [&](Node& node) { waiting[node.feature()].push_back(&node); });
  return waiting;
}

std::vector<double> values_by_rank(const RankedColumn& column, std::span<const double> cells) {
  std::vector<double> values(column.rank_count(), std::numeric_limits<double>::quiet_NaN());
  with_ranks(column.ranks.data(), column.width, [&](const auto* ranks) {
    for (std::size_t row = 0; row < cells.size(); ++row) values[ranks[row]] = cells[row] + 0.0;
  });
  return values;
}

// Returns them in ascending order.
std::vector<double> place_thresholds(std::span<Node* const> nodes, std::span<const double> values) {
  std::vector<double> thresholds;
  thresholds.reserve(nodes.size());
  for (Node* node : nodes) {
    if (!std::isinf(node->threshold())) {
      const Gap gap = Gap::from_threshold(node->threshold());
      set_threshold(*node, threshold_between(values[gap.lower], values[gap.upper]));
    }
    thresholds.push_back(node->threshold());
  }
  hwy::VQSort(thresholds.data(), thresholds.size(), hwy::SortAscending());
  return thresholds;
}

// Neighbouring ranks that no threshold parts become one, with the lowest of their values.
void merge_ranks(RankedColumn& column, std::size_t rows, std::span<const double> values,
                 std::span<const double> thresholds) {
  std::vector<std::uint32_t> merged(values.size(), kMissingRank);
  column.forgotten_values = 0;
  column.values.reserve(std::min(values.size(), thresholds.size() + 2));
  column.values.push_back(values[kMissingRank]);
  auto above = thresholds.begin();
  for (std::size_t rank = 1; rank < values.size(); ++rank) {
    const auto passed = above;
    while (above != thresholds.end() && *above < values[rank]) ++above;
    if (rank == 1 || above != passed) column.values.push_back(values[rank]);
    merged[rank] = column.rank_count() - 1;
  }
  with_ranks(column.ranks.data(), column.width, [&]<class Rank>(const Rank* ranks) {
    Rank* rewritten = reinterpret_cast<Rank*>(column.ranks.data());
    for (std::size_t row = 0; row < rows; ++row) rewritten[row] = static_cast<Rank>(merged[ranks[row]]);
  });
}

}  // namespace

std::size_t values_worth_keeping(const Parameters& parameters, const BoundTable& cells) {
  // Projections need the values themselves.
  if (parameters.splits == Splits::oblique) return kKeepAllValues;
  // A regression tree parts every row that it draws, whereas classes soon come apart in pure groups.
  const double leaves_per_row = parameters.task == Task::regression ? 0.6 : 0.15;
  const LeafMinimums minimums = leaf_minimums(parameters, 0, 1);
  const GrowthLimits limits = growth_limits(parameters, 0, minimums);
  const double splits = std::min({leaves_per_row * static_cast<double>(cells.rows()) / minimums.rows,
                                  static_cast<double>(limits.max_leaves), std::exp2(limits.max_depth)});
  const double in_column =
      splits * parameters.n_estimators.count / static_cast<double>(cells.schema().features.size());
  // Fewer values than this are not worth reading a column again.
  const double fewest = static_cast<double>(cells.rows()) / 8;
  return static_cast<std::size_t>(std::max(in_column, fewest));
}

void place_late_thresholds(std::span<Tree> trees, RankedTable& table, const BoundTable& cells,
                           Executor& executor) {
  std::vector<std::uint32_t> features;
  for (std::uint32_t feature = 0; feature < table.columns.size(); ++feature) {
    if (table.columns[feature].values.empty()) features.push_back(feature);
  }
  if (features.empty()) return;
  std::vector<std::vector<Node*>> waiting = waiting_nodes(trees, table);
  constexpr std::size_t kMostTogether = 2;  // few columns at once, as the forest is in memory too
  for_each_column(
      cells, features, executor,
      [&](std::uint32_t feature, std::span<const double> read, std::size_t) {
        RankedColumn& column = table.columns[feature];
        const std::vector<double> values = values_by_rank(column, read);
        const std::vector<double> thresholds = place_thresholds(std::exchange(waiting[feature], {}), values);
        merge_ranks(column, table.rows, values, thresholds);
      },
      kMostTogether);
}

}  // namespace hornbeam
