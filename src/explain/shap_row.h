// SHAP values for too few rows to fill a vector, with the quadrature's points in the lanes instead. Alone, a
// row would spend most of its time on mispredicted turns through the tree, so this keeps every branch's
// product and makes a few straight passes. It takes one branch of each split and is refused by the other, so
// both are worked out together. The arithmetic, and its order, are those of the kernel for many rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "explain/shap_plan.h"

namespace hornbeam {

// Split i's branches have the slots 2i + 1 and 2i + 2, and slot 0 stands for none.
struct RowSplit {
  ShapTest test;
  double z_before = 1;
  std::array<double, 2> shares{1, 1};
  std::array<double, 2> values{};  // a leaf's; 1 above a split, and 0 for a branch that the plan leaves out
  std::uint32_t parent = 0;
  std::uint32_t before = 0;  // the last branch above on this feature
};

struct RowPlan {
  struct Credit {
    std::uint32_t slot = 0;
    std::uint32_t feature = 0;
  };

  // The plan's splits must all have two children.
  explicit RowPlan(ShapPlan plan);

  std::size_t bytes() const {
    return splits.size() * sizeof(RowSplit) + credits.size() * sizeof(Credit) + part.bits.bytes();
  }

  ShapPart part;
  std::vector<RowSplit> splits;  // by depth, so that neighbours do not wait for each other
  std::vector<Credit> credits;   // children first
};

// Adds the tree's SHAP values to the credits.
void add_credits(const RowPlan& plan, const ShapRows& rows, ShapScratch& scratch);

}  // namespace hornbeam
