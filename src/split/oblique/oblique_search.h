// Oblique splits, as a second step after the search of single features: fitted for a tree that is to be read,
// and drawn at random for a forest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "split/exact/settings.h"
#include "split/feature_order.h"
#include "split/oblique/fitted_projection.h"
#include "split/oblique/random_projections.h"
#include "split/splitter.h"

namespace hornbeam {

class ObliqueSearch {
 public:
  ObliqueSearch(const ExactSettings& settings, Columns& columns, FeatureSearch& search)
      : settings_(settings), projector_(columns, search), fitted_(projector_), random_(projector_) {}

  Projector& projector() { return projector_; }

  void improve(const PreparedNode& node, const OpenNode& open, const LiveFeatures& live, Candidate& best) {
    const Columns& columns = projector_.columns();
    features_.clear();
    for (std::uint32_t feature = 0; feature < columns.size(); ++feature) {
      if (live.contains(feature) && !columns[feature].categorical) features_.push_back(feature);
    }
    if (features_.size() < 2) return;
    if (settings_.shuffle_features) {
      // A narrow table draws so few features that it would often miss its one good one.
      constexpr std::size_t kFewestTries = 6;
      random_.improve(node, features_, std::max(settings_.features_per_node, kFewestTries), Random(~open.key),
                      best);
    } else {
      fitted_.improve(node, features_, open.depth < settings_.look_ahead_depth, best);
    }
  }

 private:
  const ExactSettings& settings_;
  Projector projector_;
  FittedProjection fitted_;
  RandomProjections random_;
  std::vector<std::uint32_t> features_;
};

}  // namespace hornbeam
