// Absolute error is not additive, so it has no tallies. Its costs, the weighted distances of a set of rows
// from their median, come from the node's rows in order of value.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "criterion/node_rows.h"

namespace hornbeam {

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

 private:
  struct Sums {
    double weight = 0;
    double value = 0;
  };
  Sums before(std::size_t place, std::uint32_t subset) const;

  const ValueOrder* node_ = nullptr;
  std::size_t levels_ = 0;
  std::vector<Sums> running_;  // [place][level]
};

}  // namespace hornbeam
