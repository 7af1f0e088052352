// The naive splitter: it tries every division of a node's rows, and costs each from the textbook's formulas.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <vector>

#include "hornbeam/parameters.h"
#include "support/small_tables.h"

namespace hornbeam::testing {

class ExactOracle {
 public:
  using Rows = std::vector<std::size_t>;

  ExactOracle(const SmallTable& table, const Parameters& parameters)
      : table_(table),
        criterion_(parameters.effective_criterion()),
        least_rows_(parameters.min_samples_leaf.value_or(1)) {}

  double cost(const Rows& rows) const {
    if (criterion_ == Criterion::absolute_error) return absolute_cost(rows);
    return criterion_ == Criterion::squared_error || criterion_ == Criterion::poisson ? mean_cost(rows)
                                                                                      : class_cost(rows);
  }

  // -1 where no division leaves enough rows on both sides.
  double best_gain(const Rows& rows) const {
    double least_cost = std::numeric_limits<double>::infinity();
    for (std::size_t feature = 0; feature < table_.cells.size(); ++feature) {
      const std::vector<double>& cells = table_.cells[feature];
      std::set<double> values;
      for (const std::size_t row : rows) {
        if (!std::isnan(cells[row])) values.insert(cells[row]);
      }
      const bool is_category = table_.data.features.columns[feature].kind == ColumnKind::category;
      for (const bool missing_left : {false, true}) {
        const auto attempt = [&](const auto& goes_left) {
          std::array<Rows, 2> sides;
          for (const std::size_t row : rows)
            sides[(std::isnan(cells[row]) ? missing_left : goes_left(cells[row])) ? 0 : 1].push_back(row);
          if (std::min(sides[0].size(), sides[1].size()) < least_rows_) return;
          least_cost = std::min(least_cost, cost(sides[0]) + cost(sides[1]));
        };
        for (unsigned subset = 0;
             is_category && !values.empty() && subset < 2U << std::lround(*values.rbegin()); ++subset) {
          attempt([&](double level) { return (subset >> std::lround(level) & 1) != 0; });
        }
        for (const double threshold : is_category ? std::set<double>() : values)
          attempt([&](double x) { return x <= threshold; });
      }
    }
    return std::isinf(least_cost) ? -1 : cost(rows) - least_cost;
  }

 private:
  double class_cost(const Rows& rows) const {
    std::vector<double> weights(256, 0);
    double total = 0;
    for (const std::size_t row : rows) {
      weights[static_cast<std::size_t>(table_.targets[row])] += table_.weights[row];
      total += table_.weights[row];
    }
    if (criterion_ == Criterion::misclassification) return total - *std::ranges::max_element(weights);
    double impurity = 0;
    for (const double weight : weights) {
      const double share = weight / total;
      if (weight > 0)
        impurity += criterion_ == Criterion::gini ? share * (1 - share) : -share * std::log2(share);
    }
    return total * impurity;
  }

  double mean_cost(const Rows& rows) const {
    double sum = 0;
    double size = 0;
    for (const std::size_t row : rows) {
      sum += table_.weights[row] * table_.targets[row];
      size += table_.weights[row] * table_.exposures[row];
    }
    double total = 0;
    for (const std::size_t row : rows) {
      const double y = table_.targets[row];
      const double mean = sum / size * table_.exposures[row];
      const double deviance = 2 * ((y > 0 ? y * std::log(y / mean) : 0) - y + mean);
      total += table_.weights[row] * (criterion_ == Criterion::poisson ? deviance : (y - mean) * (y - mean));
    }
    return total;
  }

  double absolute_cost(const Rows& rows) const {
    std::map<double, double> weight_of_value;
    for (const std::size_t row : rows) weight_of_value[table_.targets[row]] += table_.weights[row];
    double least = std::numeric_limits<double>::infinity();
    for (const auto& centre : weight_of_value) {
      double total = 0;
      for (const auto& [value, weight] : weight_of_value) total += weight * std::abs(value - centre.first);
      least = std::min(least, total);
    }
    return least;
  }

  const SmallTable& table_;
  Criterion criterion_;
  std::size_t least_rows_;
};

}  // namespace hornbeam::testing
