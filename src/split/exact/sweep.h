// The search for scores that have no vector formula: absolute error, and classes too many to give each a
// field. It sorts the rows, costs every prefix and every suffix, and lists the gains for the scan.
#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.h"
#include "criterion/absolute_error.h"
#include "split/exact/kernel.h"
#include "split/exact/prepared_node.h"

namespace hornbeam {

// Room for the cuts on one side of `ListedCuts`.
class CutList {
 public:
  void start(std::size_t most) {
    left_rows_.room_for(most);
    left_weight_.room_for(most);
    gain_.room_for(most);
  }
  void set(std::size_t cut, double left_rows, double left_weight, double gain) {
    left_rows_[cut] = left_rows;
    left_weight_[cut] = left_weight;
    gain_[cut] = gain;
  }
  ListedCuts::Side side() const { return {left_rows_.data(), left_weight_.data(), gain_.data()}; }

 private:
  Buffer<double> left_rows_;
  Buffer<double> left_weight_;
  Buffer<double> gain_;
};

class Sweep {
 public:
  explicit Sweep(Kernel& kernel) : kernel_(kernel) {}

  // The cut's `group` is the highest key that goes left. Key 0 is missing.
  Cut search(const PreparedNode& node, const std::uint32_t* keys, const Bar& bar);

 private:
  void sort_rows(const std::uint32_t* keys, std::size_t size);
  void prefix_costs(const PreparedNode& node, double* costs);
  void list_cuts(const PreparedNode& node, const std::uint32_t* keys, CutList& cuts);

  Kernel& kernel_;
  Buffer<std::uint64_t> packed_;
  std::vector<std::uint32_t> arrangement_;
  std::vector<std::uint32_t> cut_keys_;
  std::array<CutList, 2> cuts_;
  Buffer<double> left_costs_;
  Buffer<double> right_costs_;
  PrefixCosts absolute_costs_;
  std::vector<double> class_weights_;
};

}  // namespace hornbeam
