// Absolute error is not additive, so it has no tallies. Its costs, the weighted distances of a set of rows
// from their median, come from the node's rows in order of value.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "criterion/node_rows.h"

namespace hornbeam {

// Sums of weights that differ by less than this share are equal.
inline constexpr double kWeightRounding = 1e-12;

// A node's rows by ascending value. Values are measured from the median, to keep their digits.
struct ValueOrder {
  std::vector<double> values;
  std::vector<double> weights;
  std::vector<std::uint32_t> row_at;    // the position in the node of each entry
  std::vector<std::uint32_t> place_of;  // and the reverse
  double median = 0;  // halfway between two values where the weight divides evenly between them
  double total_weight = 0;
  double total_cost = 0;

  void assign(const NodeRows& rows);

  // The weighted median of each group of the rows. `group_of` takes a row's position in the node.
  template <class GroupOf>
  std::vector<double> medians_by_group(std::size_t groups, const GroupOf& group_of) const {
    std::vector<double> weight_to_go(groups, 0);
    std::vector<double> medians(groups, 0);
    for (std::size_t place = 0; place < values.size(); ++place)
      weight_to_go[group_of(row_at[place])] += weights[place] * (0.5 - kWeightRounding);
    for (std::size_t place = 0; place < values.size(); ++place) {
      const std::size_t group = group_of(row_at[place]);
      if (weight_to_go[group] > 0) medians[group] = values[place];
      weight_to_go[group] -= weights[place];
    }
    return medians;
  }
};

// The cost of every prefix of an arrangement of the node's rows. It deletes the rows, last first, from a
// linked list in order of value, in which the median moves by about one place each time.
class PrefixCosts {
 public:
  void compute(const ValueOrder& node, std::span<const std::uint32_t> arrangement, double* costs);

 private:
  struct Link {
    std::uint32_t previous;
    std::uint32_t next;
  };
  std::vector<Link> links_;
};

// The cost of any subset of a few levels, by bisection over running sums for each level.
class SubsetCosts {
 public:
  void assign(const ValueOrder& node, const std::uint32_t* level_of_row, std::size_t levels);
  double cost(std::uint32_t subset) const;
  // One side of the cheapest division of the levels, without trying them all. It may hold all levels or none
  // where no division gains anything.
  std::uint32_t cheapest();

 private:
  struct Sums {
    double weight = 0;
    double value = 0;
  };
  Sums before(std::size_t place, std::uint32_t subset) const;
  std::size_t tabulate_centres();
  double cost_of_pair(std::size_t low, std::size_t high) const;

  const ValueOrder* node_ = nullptr;
  std::size_t levels_ = 0;
  std::vector<Sums> running_;  // [place][level]
  std::vector<double> about_;  // [distinct value][level]: the level's cost about that value
};

}  // namespace hornbeam
