#include "learn/late_thresholds.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "learn/limits.h"
#include "model/node_lists.h"
#include "split/cut.h"
#include "split/exact/gap.h"

namespace hornbeam {
namespace {

template <class Use>
void for_each_split(std::span<Tree> trees, const Use& use) {
  for (Tree& tree : trees) {
    const NodeLists nodes(tree);
    for (const std::uint32_t split : nodes.splits) use(tree.nodes[split]);
  }
}

// The nodes that split on these features, by feature. `counts` has their number for every feature.
std::vector<std::vector<Node*>> splits_on(std::span<const std::uint32_t> features, std::span<Tree> trees,
                                          std::span<const std::size_t> counts) {
  std::vector<std::vector<Node*>> lists(counts.size());
  std::vector<std::uint8_t> wanted(counts.size(), 0);
  for (const std::uint32_t feature : features) {
    lists[feature].reserve(counts[feature]);
    wanted[feature] = 1;
  }
  for_each_split(trees, [&](Node& node) {
    if (wanted[node.feature()] != 0) lists[node.feature()].push_back(&node);
  });
  return lists;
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

void place_late_thresholds(std::span<Tree> trees, RankedTable& table, const Table& source,
                           const Schema& schema, Executor& executor) {
  std::vector<std::uint32_t> features;
  for (std::uint32_t feature = 0; feature < table.columns.size(); ++feature) {
    if (table.columns[feature].values.empty()) features.push_back(feature);
  }
  if (features.empty()) return;
  Notices given_before;
  const BoundTable cells(source, schema, given_before);
  std::vector<std::size_t> counts(table.columns.size(), 0);
  for_each_split(trees, [&](const Node& node) { ++counts[node.feature()]; });

  // This is when the fit holds the most memory, so few columns are listed at a time, and fewer read.
  constexpr std::size_t kRounds = 3;
  constexpr std::size_t kMostReadTogether = 2;
  const std::size_t in_round =
      std::max(features.size() / kRounds + 1, kMostReadTogether * executor.threads());
  for (std::size_t first = 0; first < features.size(); first += in_round) {
    const auto some = std::span(features).subspan(first, std::min(in_round, features.size() - first));
    const std::vector<std::vector<Node*>> waiting = splits_on(some, trees, counts);
    const auto place = [&](std::uint32_t feature, std::span<const double> read, std::size_t /*thread*/) {
      RankedColumn& column = table.columns[feature];
      const std::vector<double> values = values_by_rank(column, read);
      merge_ranks(column, table.rows, values, place_thresholds(waiting[feature], values));
    };
    for_each_column(cells, some, executor, place, kMostReadTogether);
  }
}

}  // namespace hornbeam
