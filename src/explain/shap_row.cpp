// Follows a SHAP plan for one row. Alone, a row would spend most of its time on mispredicted turns through
// the tree, so this keeps every branch's product and makes two straight passes. The arithmetic is the
// kernel's.
#include <algorithm>
#include <cmath>

#include "explain/shap_plan.h"
#include "predict/rows.h"

namespace hornbeam {
namespace {

std::uint32_t child_taken(const ShapPlan& plan, const ShapBranch& branch, double cell) {
  const Node& split = branch.split;
  if (split.kind() == NodeKind::threshold)
    return static_cast<std::uint32_t>(cell > split.threshold()) |
           (static_cast<std::uint32_t>(std::isnan(cell)) & split.missing_child());
  if (branch.bits == ShapBranch::kNoBits) return plan.tree->child_of_level(split, cell);
  return LevelBits::test(plan.bits.words(), branch.bits + level_index(cell, branch.levels));
}

// kPoints is 0 where their number is not known to the compiler.
template <std::size_t kPoints>
void follow(const ShapPlan& plan, const double* cells, double* credits, std::size_t stride,
            Buffer<double>& scratch) {
  const std::size_t points = kPoints > 0 ? kPoints : plan.points;
  const std::size_t count = plan.branches.size();
  // By the branches' numbers: products, then sums over the leaves below.
  double* states = scratch.room_for((count + 1) * 2 * points);
  thread_local Buffer<std::uint32_t> memory;
  std::uint32_t* meets = memory.room_for(count + 1);
  meets[0] = 1;
  std::fill_n(states, 2 * points, 1.0);
  for (std::size_t i = 0; i < count; ++i) {
    const ShapBranch& branch = plan.branches[i];
    const std::uint32_t met = meets[branch.before];
    const std::uint32_t child = child_taken(plan, branch, cells[branch.split.feature() * stride]);
    const std::uint32_t takes = meets[i + 1] = met & static_cast<std::uint32_t>(child == branch.child);
    const std::array sources{&branch.share, &plan.factors[i * points].ratio[takes]};
    const auto* ratio = reinterpret_cast<const char*>(sources[met]);
    const double* above = states + branch.parent * 2 * points;
    double* here = states + (i + 1) * 2 * points;
    for (std::size_t q = 0; q < points; ++q, ratio += met * sizeof(ShapFactors)) {
      here[q] = above[q] * *reinterpret_cast<const double*>(ratio);
      here[points + q] = here[q] * branch.value;
    }
  }
  for (const std::uint32_t number : plan.postorder) {
    const ShapBranch& branch = plan.branches[number - 1];
    const ShapFactors* factors = &plan.factors[(number - 1) * points];
    const double* sums = states + (number * 2 + 1) * points;
    double* above = states + (branch.parent * 2 + 1) * points;
    double credit = 0;
    for (std::size_t q = 0; q < points; ++q) {
      above[q] += sums[q];
      credit += sums[q] * factors[q].credit[meets[number]];
    }
    credits[branch.split.feature() * stride] += credit * meets[branch.before];
  }
}

}  // namespace

void add_row_credits(const ShapPlan& plan, const ShapRows& rows, std::size_t row, Buffer<double>& scratch) {
  constexpr std::array kByPoints{follow<0>, follow<1>, follow<2>, follow<3>, follow<4>, follow<5>, follow<6>};
  kByPoints[plan.points < kByPoints.size() ? plan.points : 0](plan, rows.cells + row, rows.credits + row,
                                                              rows.stride, scratch);
}

}  // namespace hornbeam
