#include "learn/limits.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace hornbeam {
namespace {

double unrounded(const Amount& amount, double total, double default_share) {
  switch (amount.rule) {
    case Amount::Rule::count:
      return amount.value;
    case Amount::Rule::share:
      return amount.value * total;
    case Amount::Rule::sqrt:
      return std::sqrt(total);
    case Amount::Rule::log2:
      return std::log2(total);
    case Amount::Rule::automatic:
      break;
  }
  return default_share * total;
}

}  // namespace

LeafMinimums leaf_minimums(const Parameters& parameters, double total_weight,
                           std::uint32_t default_leaf_rows) {
  // A side that holds exactly the fraction must pass, however its sum was rounded.
  const double fraction = parameters.min_weight_fraction_leaf * (1 - kTieTolerance);
  return {static_cast<double>(parameters.min_samples_leaf.value_or(default_leaf_rows)),
          fraction * total_weight};
}

GrowthLimits growth_limits(const Parameters& parameters, double total_weight, const LeafMinimums& minimums) {
  GrowthLimits limits;
  limits.max_depth = parameters.max_depth.value_or(GrowthLimits::kUnlimited);
  limits.max_leaves = parameters.interaction_depth
                          ? *parameters.interaction_depth + 1
                          : parameters.max_leaf_nodes.value_or(GrowthLimits::kUnlimited);
  limits.min_rows_to_split =
      std::max<std::uint64_t>(parameters.min_samples_split, 2 * static_cast<std::uint64_t>(minimums.rows));
  limits.min_gain = parameters.min_impurity_decrease * total_weight;
  return limits;
}

std::size_t resolve_amount(const Amount& amount, std::size_t total, double default_share, const char* name) {
  // Rounded down as in scikit-learn, but 0.29 of 100 is 29 although the product falls just short of it.
  const double wanted = unrounded(amount, static_cast<double>(total), default_share) * (1 + 1e-12);
  const auto count = static_cast<std::size_t>(std::max(1.0, wanted));
  if (count > total && amount.rule == Amount::Rule::count) {
    fail(ErrorKind::usage, "{} is {}, but there are only {} to choose from", name, count, total);
  }
  return std::min(count, total);
}

// Work W on t threads that each cost c takes W / t + c t, which is least at t = √(W / c).
std::size_t threads_worth_starting(const Parameters& parameters, std::size_t cells) {
  constexpr double kCellsForAThread = 8000;  // that one tree is grown on in the time that a thread costs
  constexpr double kUsualRounds = 1000;
  double trees =
      parameters.n_estimators.rule == TreeCount::Rule::fixed ? parameters.n_estimators.count : kUsualRounds;
  if (parameters.learner == Learner::tree) trees = parameters.takes_folds() ? parameters.cv + 1 : 1;
  return static_cast<std::size_t>(
      std::max(1.0, std::sqrt(static_cast<double>(cells) * trees / kCellsForAThread)));
}

}  // namespace hornbeam
