// Out-of-bag figures: each row is judged by the trees whose samples left it out, about 37% of them.
#pragma once

#include <utility>

#include "hornbeam/fit.h"
#include "learn/bootstrap.h"
#include "learn/training_set.h"

namespace hornbeam {

class BaggedRows final : public OutOfBag {
 public:
  BaggedRows(TrainingSet rows, const Parameters& parameters)
      : set(std::move(rows)), bootstrap(set, parameters) {}

  OutOfBagScore score(const Model& forest, const Monitor& monitor) const override;
  PermutationImportance importance(const Model& forest, const Monitor& monitor) const override;

  // The measure of the curve and of importance, and a row's part in it. `value` is a prediction times
  // `votes`.
  std::string loss_metric() const;
  double loss(std::size_t row, std::span<const double> value, double votes) const;

  TrainingSet set;
  Bootstrap bootstrap;
};

}  // namespace hornbeam
