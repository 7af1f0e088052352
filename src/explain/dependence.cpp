#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/executor.h"
#include "base/fail.h"
#include "explain/explained.h"
#include "explain/grid_means.h"
#include "hornbeam/explain.h"
#include "hornbeam/text.h"
#include "predict/engine.h"
#include "predict/link.h"

namespace hornbeam {
namespace {

constexpr std::size_t kMostNumbers = std::size_t{1} << 29;

// Each row's share of the weight.
std::vector<double> row_shares(std::span<const double> weights, const Table& table) {
  if (table.rows() == 0) fail(ErrorKind::data, "partial dependence needs at least one row");
  if (!weights.empty() && weights.size() != table.rows())
    fail(ErrorKind::data, "there are {} for {}", counted(weights.size(), "weight"),
         counted(table.rows(), "row"));
  std::vector<double> shares(table.rows(), 1);
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (!std::isfinite(weights[row]) || weights[row] < 0)
      fail(ErrorKind::data, "the weight of {} is {}; it must be finite and not negative",
           table.describe_row(row), std::isnan(weights[row]) ? "missing" : format_number(weights[row]));
    shares[row] = weights[row];
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (total <= 0) fail(ErrorKind::data, "every weight is zero");
  for (double& share : shares) share /= total;
  return shares;
}

struct Mass {
  double value;
  double share;
};

// The distinct finite values of a feature, ascending.
std::vector<Mass> distribution(const BoundTable& table, std::size_t feature, std::span<const double> shares) {
  std::vector<double> cells(table.rows());
  table.read(feature, 0, cells);
  std::vector<hwy::uint128_t> rows;  // the value's key, and below it the row
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (std::isfinite(cells[row]) && shares[row] > 0) rows.push_back({row, order_key(cells[row])});
  }
  hwy::VQSort(rows.data(), rows.size(), hwy::SortAscending());
  std::vector<Mass> masses;
  for (const auto [row, key] : rows) {
    if (masses.empty() || masses.back().value != number_in(key)) masses.push_back({number_in(key), 0});
    masses.back().share += shares[row];
  }
  return masses;
}

// Quantiles put the points where the rows are, so that a long tail does not take up the grid.
std::vector<double> quantiles(std::span<const Mass> masses, std::size_t count) {
  double total = 0;
  for (const Mass& mass : masses) total += mass.share;
  std::vector<double> grid;
  double below = 0;
  std::size_t passed = 0;
  for (const Mass& mass : masses) {
    below += mass.share;
    // Point i stands in the middle of the i-th of `count` equal parts. The nudge settles exact ties.
    const auto reached = static_cast<std::size_t>(below / total * static_cast<double>(count) + 0.5 + 1e-9);
    if (reached > passed) grid.push_back(mass.value);
    passed = reached;
  }
  return grid;
}

// Every value if they are few; otherwise quantiles of a number, or the commonest levels of a category.
std::vector<double> choose_grid(const Feature& feature, std::vector<Mass> masses, std::size_t most) {
  if (masses.empty())
    fail(ErrorKind::data, "column {} has no values in these rows to make a grid of", quote(feature.name));
  if (masses.size() > most && feature.kind != ColumnKind::category) return quantiles(masses, most);
  std::ranges::stable_sort(masses, std::greater{}, &Mass::share);
  std::vector<double> grid;
  for (const Mass& mass : std::span(masses).first(std::min(most, masses.size()))) grid.push_back(mass.value);
  std::ranges::sort(grid);
  return grid;
}

void check_request(const Schema& schema, std::span<const std::uint32_t> features,
                   const DependenceOptions& how) {
  if (features.empty() || features.size() > 2)
    fail(ErrorKind::usage, "partial dependence takes one or two features, not {}", features.size());
  for (const std::uint32_t feature : features) {
    if (feature >= schema.features.size())
      fail(ErrorKind::usage, "there is no feature {} in a model of {}", feature, schema.features.size());
  }
  if (features.size() == 2 && features[0] == features[1])
    fail(ErrorKind::usage, "the two features are both {}", quote(schema.features[features[0]].name));
  if (!how.grids.empty() && how.grids.size() != features.size())
    fail(ErrorKind::usage, "there must be a grid for each feature, not {} for {}", how.grids.size(),
         features.size());
  if (how.grid_resolution.value_or(2) < 2)
    fail(ErrorKind::usage, "the grid resolution must be at least 2, not {}", *how.grid_resolution);
}

// With its grids, and room for its curves.
PartialDependence blank_result(const Model& model, const BoundTable& table, std::span<const double> shares,
                               std::span<const std::uint32_t> features, const DependenceOptions& how) {
  PartialDependence result{{features.begin(), features.end()}, how.grids, explained_width(model)};
  result.grids.resize(features.size());
  std::size_t points = 1;
  for (std::size_t i = 0; i < features.size(); ++i) {
    const std::size_t most = how.grid_resolution.value_or(features.size() == 1 ? 50 : 20);
    if (result.grids[i].empty())
      result.grids[i] =
          choose_grid(model.schema.features[features[i]], distribution(table, features[i], shares), most);
    points *= result.grids[i].size();
  }
  if (points * result.width > kMostNumbers / (how.individual ? table.rows() : 1))
    fail(ErrorKind::usage, "the curves would hold over {}; use fewer rows or a coarser grid",
         counted(kMostNumbers, "number"));
  result.average.resize(points * result.width);
  result.individual.resize(how.individual ? table.rows() * result.average.size() : 0);
  return result;
}

// The value of a feature at a point of the grid; absent if the feature is not held.
std::optional<double> held_at(const PartialDependence& result, std::size_t feature, std::size_t point) {
  const std::vector<double>& last = result.grids.back();
  if (feature == result.features.back()) return last[point % last.size()];
  if (feature == result.features.front()) return result.grids.front()[point / last.size()];
  return std::nullopt;
}

void average_by_leaves(const Model& model, const Walker& walker, const BoundTable& table,
                       std::span<const double> shares, PartialDependence& result, Executor& executor) {
  const auto read_points = [&](std::size_t feature, std::size_t point, std::span<double> out) {
    for (double& cell : out) cell = held_at(result, feature, point++).value_or(0);
  };
  const std::size_t points = result.average.size() / result.width;
  const std::vector<double> means =
      grid_means(model, walker, {result.features, points, read_points, shares, cells_of(table)}, executor);
  const std::size_t first = first_explained(model, model.outputs());
  for (std::size_t point = 0; point < points; ++point)
    std::copy_n(&means[point * model.outputs() + first], result.width, &result.average[point * result.width]);
}

// Scores every row with the features held at one point of the grid.
void score_point(const Predictor& predictor, const BoundTable& table, std::span<const double> shares,
                 std::size_t point, PartialDependence& result, Executor& executor) {
  const Model& model = predictor.model();
  const auto read = [&](std::size_t feature, std::size_t begin, std::span<double> out) {
    if (const std::optional<double> held = held_at(result, feature, point)) {
      std::ranges::fill(out, *held);
    } else {
      table.read(feature, begin, out);
    }
  };
  const std::size_t width = predictor.width();
  const std::size_t first = first_explained(model, width);
  std::vector<double> means(result.width);
  std::vector<double> predictions;
  predictor.engine().score(table.rows(), read, {.n_jobs = 1}, [&](std::size_t row, std::span<double> raw) {
    predictions.resize(raw.size() / model.outputs() * width);
    apply_link(model, raw, predictions);
    for (std::size_t i = first; i < predictions.size(); i += width, ++row) {
      for (std::size_t k = 0; k < result.width; ++k) means[k] += shares[row] * predictions[i + k];
      if (result.individual.empty()) continue;
      std::copy_n(&predictions[i], result.width,
                  &result.individual[row * result.average.size() + point * result.width]);
    }
    executor.checkpoint();
  });
  std::ranges::copy(means, &result.average[point * result.width]);
}

}  // namespace

PartialDependence partial_dependence(const Predictor& predictor, const Table& table,
                                     std::span<const std::uint32_t> features, const DependenceOptions& how,
                                     const PredictOptions& options) {
  const Model& model = predictor.model();
  check_request(model.schema, features, how);
  const BoundTable bound = bind_table(table, predictor, options);
  const std::vector<double> shares = row_shares(how.weights, table);
  PartialDependence result = blank_result(model, bound, shares, features, how);
  Executor executor(options.n_jobs, options.monitor);
  const std::size_t points = result.average.size() / result.width;
  const bool by_leaves = has_grid_means(model, predictor.engine().walker(options), points);
  if (how.individual || !by_leaves) {
    executor.begin_stage("Partial dependence", points);
    executor.for_each(points, [&](std::size_t point, std::size_t) {
      score_point(predictor, bound, shares, point, result, executor);
      executor.advance();
    });
  }
  // Also beside the rows' curves, so that asking for those changes no digit of the average.
  if (by_leaves)
    average_by_leaves(model, predictor.engine().walker(options), bound, shares, result, executor);
  return result;
}

}  // namespace hornbeam
