// Out-of-bag figures: each row is judged by the trees whose samples left it out, about 37% of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/fit.h"
#include "learn/bootstrap.h"
#include "learn/training_set.h"
#include "loss/deviance.h"
#include "predict/rows.h"

namespace hornbeam {

class BaggedRows final : public OutOfBag {
 public:
  BaggedRows(TrainingSet rows, const Parameters& parameters)
      : set(std::move(rows)), bootstrap(set, parameters) {}

  OutOfBagScore score(const Model& forest, const Monitor& monitor) const override;
  PermutationImportance importance(const Model& forest, const Monitor& monitor) const override;

  // The measure of the curve and of importance, and a row's part in it where the answer is a number.
  std::string loss_metric() const;
  double loss(std::size_t row, double value) const {
    const double target = set.targets.values[row];
    const double prediction = value * set.targets.exposure(row);
    // Without shrinkage a leaf's rate can be zero, and one claim there would make every figure infinite.
    if (set.score == Score::poisson) return poisson_deviance(target, std::max(prediction, 1e-9 * target));
    return (target - prediction) * (target - prediction);
  }

  // The rows that the tree's sample left out, ascending.
  std::vector<std::uint32_t> left_out(std::size_t tree) const;
  ReadCells cells() const;

  TrainingSet set;
  Bootstrap bootstrap;
};

// Those of the ascending rows that are among `count` from `begin` on, counted from there.
void rows_within(std::span<const std::uint32_t> rows, std::size_t begin, std::size_t count,
                 std::vector<std::uint32_t>& within);

}  // namespace hornbeam
