#include "refine/held_out_loss.h"

#include <numeric>

namespace hornbeam {
namespace {

// A class or a claim that a node never saw would cost an infinite deviance, and decide everything alone. The
// floor on probabilities is that of R's tree package; rates have it as a share of the overall rate.
constexpr double kLeastProbability = 1e-3;

}  // namespace

NodeLoss::NodeLoss(const Tree& tree, const Estimation& estimation)
    : tree_(tree),
      score_(estimation.score),
      class_loss_(estimation.class_loss),
      least_rate_(estimation.shrink > 0 && tree.values[0] > 0
                      ? 0
                      : std::max(kLeastProbability * tree.values[0], 1e-100)) {
  if (!is_for_classes(score_)) return;
  classes_.resize(tree.nodes.size());
  for (std::uint32_t node = 0; node < tree.nodes.size(); ++node) {
    const auto shares = tree.value(node);
    classes_[node] = {std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0),
                      static_cast<std::uint32_t>(std::ranges::max_element(shares) - shares.begin())};
  }
}

double NodeLoss::of_class(std::uint32_t node, std::uint32_t label) const {
  if (class_loss_ == PruneLoss::error) return misclassifies(node, label) ? 1 : 0;
  const double share = tree_.values[std::size_t{node} * tree_.width + label];
  if (class_loss_ == PruneLoss::brier) return 1 - 2 * share + classes_[node].squared_shares;
  return -2 * std::log(std::max(share, kLeastProbability));
}

}  // namespace hornbeam
