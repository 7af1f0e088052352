#include "refine/linear_leaves.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "model/importance.h"
#include "model/node_lists.h"
#include "refine/equation_fitter.h"
#include "refine/subtree.h"

namespace hornbeam {
namespace {

// Weights count as repeats, but light ones do not make the rows fewer than they are.
double observations_in(const NodeRows& rows) {
  return std::max(cover_of(rows, {}), std::accumulate(rows.counts, rows.counts + rows.size, 0.0));
}

// The share of the target's variance that a line in the feature explains.
double linear_share(const RankedColumn& column, const NodeRows& rows) {
  double count = 0, x_mean = 0, y_mean = 0, xx = 0, xy = 0, yy = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    const double x = column.value(rows.ids[i]) - x_mean;
    const double y = rows.values[i] - y_mean;
    if (!std::isfinite(x)) continue;
    const double share = rows.weight(i) / (count += rows.weight(i));
    const double weight = rows.weight(i) * (1 - share);
    x_mean += share * x;
    y_mean += share * y;
    xx += weight * x * x;
    xy += weight * x * y;
    yy += weight * y * y;
  }
  const double share = (xy / xx) * (xy / yy);
  return std::isfinite(share) ? share : 0;
}

// An equation costs the square of its candidates for each row, so a wide table offers only its best: by
// their linear share, added to any `merits` that they have already.
std::vector<std::uint32_t> candidate_features(const RankedTable& table, const NodeRows& rows,
                                              std::vector<double> merits) {
  constexpr std::size_t kMost = 64;
  std::vector<std::uint32_t> features;
  for (std::uint32_t feature = 0; feature < table.columns.size(); ++feature) {
    if (!table.columns[feature].categorical) features.push_back(feature);
  }
  if (features.size() <= kMost) return features;
  merits.resize(table.columns.size(), 0);
  for (const std::uint32_t feature : features) merits[feature] += linear_share(table.columns[feature], rows);
  std::ranges::stable_sort(features, std::greater(), [&](std::uint32_t feature) { return merits[feature]; });
  features.resize(kMost);
  std::ranges::sort(features);
  return features;
}

void write_residuals(const NodeRows& rows, const Columns& columns, const RankedTable& table,
                     std::span<const double> targets, const std::vector<std::uint32_t>& features) {
  std::vector<std::uint32_t> ids(rows.size);
  double sum = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    ids[i] = columns.row_in_table(rows.ids[i]);
    rows.values[i] = targets[ids[i]];
    sum += rows.weight(i) * rows.values[i];
  }
  // Splits of a small node's residuals chase noise, and predict worse than splits of its targets.
  constexpr double kObservationsPerTerm = 50;
  if (observations_in(rows) < kObservationsPerTerm * static_cast<double>(features.size() + 1)) return;
  NodeRows in_table = rows;
  in_table.ids = ids.data();
  EquationFitter fitter(table, features, in_table);
  const Equation equation =
      fitter.fit({0, rows.size, sum / cover_of(rows, {}), observations_in(rows)}, nullptr);
  if (equation.terms.empty()) return;
  // What an exact equation leaves is rounding error, which is not worth a split.
  const bool is_exact = fitter.squared_error() == 0;
  for (std::size_t i = 0; i < rows.size; ++i)
    rows.values[i] = is_exact ? 0 : rows.values[i] - equation.value(RankedRow{table, ids[i]});
}

}  // namespace

ExactSettings on_residuals(ExactSettings settings, const RankedTable& table, std::span<const double> targets,
                           const NodeRows& rows) {
  settings.rewrite_values = [&table, targets, features = candidate_features(table, rows, {})](
                                const NodeRows& node, const Columns& columns) {
    write_residuals(node, columns, table, targets, features);
  };
  return settings;
}

// M5's four rows, and more on a long table, where so small a node would only be pruned away.
std::uint32_t fewest_to_split(const NodeRows& rows) {
  return static_cast<std::uint32_t>(std::clamp(observations_in(rows) / 500, 4.0, 32.0));
}

Tree with_linear_leaves(ExactTree grown, const RankedTable& table, std::span<const double> targets,
                        Executor& executor) {
  const std::uint32_t fewest = fewest_to_split(grown.rows);
  const std::vector<NodePlace> places = grown.places;
  const NodeRows rows = grown.rows;
  for (std::size_t i = 0; i < rows.size; ++i) rows.values[i] = targets[rows.ids[i]];
  std::vector<double> gains(table.columns.size(), 0);
  add_gains(grown.tree, grown.gains, gains);
  EquationFitter fitter(table, candidate_features(table, rows, as_shares(std::move(gains))), rows);
  Tree tree = describe_nodes(std::move(grown), {});
  tree.equations.resize(tree.nodes.size());
  std::vector<bool> is_too_small(tree.nodes.size(), false);
  // Depth first, so that a small node's rows are still in the cache for its children.
  std::vector<std::pair<std::uint32_t, const Equation*>> pending{{0, nullptr}};
  while (!pending.empty()) {
    const auto [node, parent] = pending.back();
    pending.pop_back();
    const NodePlace& place = places[node];
    const double observations = observations_in(rows.slice(place.begin, place.end));
    NodeStatistics& statistics = tree.statistics[node];
    tree.equations[node] = fitter.fit({place.begin, place.end, tree.values[node], observations}, parent);
    statistics.risk = statistics.deviance = fitter.squared_error();
    is_too_small[node] = observations < fewest;
    if (is_too_small[node]) continue;
    for (const std::uint32_t child : Children{tree.nodes[node]})
      pending.emplace_back(child, &tree.equations[node]);
    if (statistics.rows > 1000) executor.checkpoint();
  }
  return cut_back(tree, [&](std::uint32_t node) -> bool { return is_too_small[node]; });
}

}  // namespace hornbeam
