// Exact SHAP values by quadrature (Quadrature-TreeSHAP, arXiv 2605.04497).
//
// On the path to a leaf of value v, let z be the share of the training weight that one feature's conditions
// let through, and o be 1 if the row meets them all, else 0. With f(t) = z (1 − t) + o t for each feature,
// the leaf gives feature i
//
//     v ∫ (oᵢ − zᵢ) / fᵢ(t) × Π f(t) dt        from 0 to 1.
//
// For d features the integrand is a polynomial of degree d − 1, so ⌈d / 2⌉ points integrate it exactly. The
// product is built on the way down the tree and summed over the leaves on the way up. A branch credits its
// feature with the change that it makes to (o − z) / f, so a repeated feature's credits add up to the last.
//
// Every row visits every branch in one order. A plan lists them, with all that does not depend on the row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "explain/quadrature.h"
#include "hornbeam/model.h"
#include "predict/level_bits.h"

namespace hornbeam {

// Rows and points are padded to a multiple of this.
inline constexpr std::size_t kShapLanes = 8;

// A split's condition, ready for the kernels.
struct ShapTest {
  static constexpr std::uint32_t kNoBits = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::uint32_t kOneLevel = kNoBits - 1;

  Node split;
  std::uint32_t bits = kNoBits;  // where a subset's start
  std::uint32_t level = 0;       // a subset's only one, or else the feature's number of levels
};

struct ShapBranch {
  ShapTest test;  // of the node above
  // What the product is multiplied by for a row that was turned away from this feature further up.
  double share = 0;
  double z_before = 1;
  double value = 0;  // of a leaf
  std::uint32_t child = 0;
  std::uint32_t depth = 0;
  std::uint32_t depth_before = 0;  // of the last branch above on this feature, or 0
  // Branches are numbered from 1 in preorder, with 0 for none.
  std::uint32_t parent = 0;
  std::uint32_t before = 0;  // the one at `depth_before`
  std::uint32_t closes = 0;  // how many branches above end with this leaf
  bool opens_split = false;  // the first of its siblings in the plan
  bool is_leaf = false;
};

// One tree's share in one output.
struct ShapPart {
  const Tree* tree = nullptr;
  std::size_t output = 0;  // among those explained
  std::size_t points = 0;
  Quadrature rule;
  std::vector<double> refused_credits;  // (o − z) / f at each point, where o is 0
  LevelBits bits{0, std::size_t{1} << 20};
};

// It leaves out branches whose leaves are all zero, as most are for any one class of a forest.
struct ShapPlan {
  ShapPart part;
  std::size_t depth = 0;
  std::vector<ShapBranch> branches;  // in preorder

  std::size_t bytes() const { return branches.size() * sizeof(ShapBranch) + part.bits.bytes(); }
};

// `element` is the position in the leaves' vectors of the number to explain.
ShapPlan plan_shap(const Schema& schema, const Tree& tree, std::uint32_t element, std::size_t output);

// For each node, the share of its parent's training weight. Children of no weight at all share equally.
std::vector<double> branch_shares(const Tree& tree);

// Cells and credits lie feature by feature, `stride` apart. Rows are padded to a multiple of
// kShapLanes.
struct ShapRows {
  std::size_t rows = 0;
  std::size_t stride = 0;
  const double* cells = nullptr;
  double* credits = nullptr;
};

struct ShapScratch {
  Buffer<double> states;
  Buffer<double> factors;
  Buffer<std::uint32_t> flags;
};

// Adds the tree's SHAP values to the credits.
void add_credits(const ShapPlan& plan, const ShapRows& rows, ShapScratch& scratch);

}  // namespace hornbeam
