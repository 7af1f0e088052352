#include "split/oblique/random_projections.h"

#include <algorithm>
#include <cmath>

namespace hornbeam {
namespace {

// Below this many rows, some single feature nearly always does as well.
constexpr std::size_t kFewestRows = 8;

// The mean distance between rows that are `stride` apart; 0 where none differ.
double spread_of(std::span<const std::uint32_t> ranks, const std::vector<double>& values,
                 std::size_t stride) {
  double total = 0;
  double pairs = 0;
  for (std::size_t i = stride; i < ranks.size(); i += stride) {
    const double distance = std::abs(values[ranks[i]] - values[ranks[i - stride]]);
    if (!std::isfinite(distance)) continue;
    total += distance;
    ++pairs;
  }
  return total > 0 ? total / pairs : 0;
}

}  // namespace

void RandomProjections::improve(const PreparedNode& node, std::span<const std::uint32_t> features,
                                std::size_t tries, Random random, Candidate& best) {
  const std::size_t rows = node.rows.size;
  if (rows < kFewestRows) return;
  // So few keys are counted rather than sorted. A random direction does not deserve a finer threshold.
  const auto key_count = static_cast<std::uint32_t>(std::clamp<std::size_t>(2 * rows, 64, 192));
  const bool has_anchor = best.cut.found() && !projector_.columns()[best.feature].categorical;
  const std::uint32_t anchor = best.feature;
  for (std::size_t attempt = 0; attempt < tries && beats(node.tallies.impurity, best.cut.gain); ++attempt) {
    projector_.start(node.rows);
    terms_.clear();
    const bool is_anchored = has_anchor && attempt % 2 == 0;
    if (is_anchored) add_term(anchor, rows, random);
    for (std::uint32_t draws = 2 + random.below(2) - (is_anchored ? 1 : 0); draws > 0; --draws)
      add_term(features[random.below(features.size())], rows, random);
    if (terms_.size() < 2) continue;
    const Cut cut = projector_.search(node, key_count, best.cut.gain);
    if (cut.found()) projector_.adopt(terms_, cut, best);
  }
}

// Leaves out a feature that is already a term, or that does not vary.
void RandomProjections::add_term(std::uint32_t feature, std::size_t rows, Random& random) {
  constexpr std::size_t kSampledRows = 12;
  if (std::ranges::count(terms_, feature, &Projection::Term::feature) > 0) return;
  const std::span ranks(projector_.look_up(feature), rows);
  const std::vector<double>& values = projector_.columns()[feature].values;
  const std::size_t stride = 1 + rows / kSampledRows;
  double spread = spread_of(ranks, values, stride);
  if (spread == 0 && stride > 1) spread = spread_of(ranks, values, 1);
  const double weight = (random.below(2) == 0 ? 1 : -1) / spread;
  if (!std::isnormal(weight)) return;
  terms_.push_back({feature, weight});
  projector_.add(terms_.back());
}

}  // namespace hornbeam
