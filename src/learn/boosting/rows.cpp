#include "learn/boosting/rows.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "base/wide_sum.h"
#include "learn/folds.h"
#include "split/histogram/packing.h"

namespace hornbeam {
namespace {

// Stratified folds need every row's target in one place. More rows are evenly mixed by chance alone.
constexpr std::uint64_t kMostRowsToStratify = 200'000;
constexpr std::uint64_t kFoldStream = ~std::uint64_t{0};

struct Stock {
  std::uint64_t rows = 0;
  std::uint64_t with_weight = 0;
  std::uint64_t fractional = 0;
  double least = std::numeric_limits<double>::infinity();
  double largest = 0;
  WideSum logarithms;

  double geometric_mean() const { return std::exp(logarithms.value() / static_cast<double>(with_weight)); }

  Stock& operator+=(const Stock& other) {
    rows += other.rows;
    with_weight += other.with_weight;
    fractional += other.fractional;
    least = std::min(least, other.least);
    largest = std::max(largest, other.largest);
    logarithms += other.logarithms;
    return *this;
  }
};

Stock stock_of(std::span<const double> weights) {
  Stock stock{.rows = weights.size()};
  std::vector<double> logarithms;
  for (const double weight : weights) {
    if (weight == 0) continue;
    logarithms.push_back(std::log(weight));
    stock.fractional += weight == std::floor(weight) ? 0 : 1;
    stock.least = std::min(stock.least, weight);
    stock.largest = std::max(stock.largest, weight);
  }
  stock.with_weight = logarithms.size();
  stock.logarithms.add(logarithms);
  return stock;
}

Targets whole_table_targets(const BoostingRows& rows, Collective* cluster) {
  std::vector<std::int64_t> words;
  for (std::size_t row = 0; row < rows.training; ++row) {
    words.insert(words.end(), {rows.number(row), std::bit_cast<std::int64_t>(rows.targets[row]),
                               std::bit_cast<std::int64_t>(rows.weight(row))});
  }
  words = gather(cluster, std::move(words));
  Targets all{.values = std::vector<double>(rows.whole_table),
              .weights = std::vector<double>(rows.whole_table)};
  for (std::size_t i = 0; i < words.size(); i += 3) {
    all.values[words[i]] = std::bit_cast<double>(words[i + 1]);
    all.weights[words[i]] = std::bit_cast<double>(words[i + 2]);
  }
  return all;
}

// Tests the rows whose lots fall into a range.
RowRoles roles_by_lot(const BoostingRows& rows, std::uint64_t seed, double from, double to) {
  RowRoles roles{std::vector<double>(rows.size()), std::vector<double>(rows.size())};
  const std::uint64_t key = subkey(seed, kFoldStream);
  for (std::size_t row = 0; row < rows.training; ++row) {
    const std::uint64_t lot = rows.lot(row, key);
    (lot > draw_limit(from) && lot <= draw_limit(to) ? roles.test : roles.train)[row] = rows.weight(row);
  }
  return roles;
}

}  // namespace

void BoostingRows::append(Targets more) {
  // A row without exposure can have no claims, and tells nothing.
  for (std::size_t row = 0; row < more.exposures.size(); ++row) {
    if (more.exposures[row] == 0) {
      more.weights.resize(more.rows(), 1);
      more.weights[row] = 0;
    }
    offsets.push_back(more.exposures[row] > 0 ? std::log(more.exposures[row]) : 0);
  }
  if (!weights.empty() || !more.weights.empty()) {
    weights.resize(size(), 1);
    more.weights.resize(more.rows(), 1);
    weights.insert(weights.end(), more.weights.begin(), more.weights.end());
  }
  if (targets.empty()) {
    targets = std::move(more.values);
  } else {
    targets.insert(targets.end(), more.values.begin(), more.values.end());
  }
}

void BoostingRows::take_stock(Member& process) {
  const Stock of_ones{.rows = training, .with_weight = training, .least = 1, .largest = 1};
  const Stock all =
      process.total(weights.empty() && training > 0 ? of_ones : stock_of({weights.data(), training}));
  if (all.rows > kMostBoostedRows) {
    fail(ErrorKind::data, "the table has {} rows, but boosting takes at most {}", all.rows, kMostBoostedRows);
  }
  if (all.with_weight == 0) fail(ErrorKind::data, "no row has both a weight and an exposure above zero");
  whole_table = all.rows;
  with_weight = all.with_weight;
  largest_weight = all.largest;
  // Whole weights count repeated rows. Among others, the geometric mean is hardly moved by one huge weight.
  const bool counts = all.fractional == 0 || all.least == all.largest;
  typical_weight = counts ? all.least : all.geometric_mean();
  weighted = all.least != 1 || all.largest != 1 || with_weight != whole_table;
  if (weighted) weights.resize(size(), 1);
}

double BoostingRows::typical_positive_target(Member& process) const {
  const Stock all = process.total(stock_of({targets.data(), training}));
  return all.with_weight > 0 ? all.geometric_mean() : 1;
}

RowRoles roles_as_given(const BoostingRows& rows) {
  if (rows.training == rows.size()) return {rows.weights, {}};
  RowRoles roles{std::vector<double>(rows.size()), std::vector<double>(rows.size())};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    (row < rows.training ? roles.train : roles.test)[row] = rows.weight(row);
  }
  return roles;
}

RowRoles roles_in(const Fold& fold, const BoostingRows& rows) {
  const auto weights_of = [&](std::span<const std::uint32_t> listed) {
    std::vector<std::uint8_t> is_listed(rows.whole_table, 0);
    for (const std::uint32_t number : listed) is_listed[number] = 1;
    std::vector<double> weights(rows.size());
    for (std::size_t row = 0; row < rows.training; ++row)
      weights[row] = is_listed[rows.number(row)] * rows.weight(row);
    return weights;
  };
  return {weights_of(fold.train), weights_of(fold.test)};
}

std::vector<RowRoles> random_folds(const BoostingRows& rows, const Parameters& parameters,
                                   Collective* cluster) {
  std::vector<RowRoles> all;
  if (rows.whole_table > kMostRowsToStratify) {
    const double count = parameters.cv;
    for (std::uint32_t fold = 0; fold < parameters.cv; ++fold) {
      all.push_back(roles_by_lot(rows, parameters.random_state, fold / count, (fold + 1) / count));
    }
    return all;
  }
  const Targets targets = whole_table_targets(rows, cluster);
  for (const Fold& fold : make_folds(targets, parameters.task, parameters.cv, parameters.random_state)) {
    all.push_back(roles_in(fold, rows));
  }
  return all;
}

std::vector<RowRoles> random_hold_out(const BoostingRows& rows, const Parameters& parameters, double share,
                                      Collective* cluster) {
  std::vector<RowRoles> one;
  if (rows.whole_table > kMostRowsToStratify) {
    one.push_back(roles_by_lot(rows, parameters.random_state, 0, share));
  } else if (rows.with_weight > 1) {
    const Targets targets = whole_table_targets(rows, cluster);
    one.push_back(roles_in(hold_out(targets, parameters.task, share, parameters.random_state), rows));
  }
  return one;
}

}  // namespace hornbeam
