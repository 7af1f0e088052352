// A single tree's oblique split: optimised, and then made as short and as round as it can be.
//
// A soft step starts from the best single feature and takes in others while they pay. Its direction is then
// judged by the tree's own criterion, with a *price* on each further term, so an axis split stays where it is
// about as good. Where two crossing lines gain more for each of their three splits than the best split does
// alone, the node takes the first of them, although by itself it gains nothing.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "split/oblique/node_sample.h"
#include "split/oblique/projector.h"
#include "split/oblique/soft_step.h"

namespace hornbeam {

class FittedProjection {
 public:
  explicit FittedProjection(Projector& projector)
      : projector_(projector), steps_{SoftStep(sample_), SoftStep(sample_)}, untwisted_(0) {}

  // Replaces `best`, the best split on one feature, by a projection of these numeric features that is worth
  // its terms. `may_look_ahead` says that the node's children may be split whatever they gain.
  void improve(const PreparedNode& node, std::span<const std::uint32_t> features, bool may_look_ahead,
               Candidate& best);

 private:
  void choose_targets(const PreparedNode& node, const Candidate& axis);
  void start_from(const Candidate& axis);
  void try_crossing(const PreparedNode& node, Candidate& best);
  bool untwist(const PreparedNode& node, const Projection& line);
  Candidate simplified(const PreparedNode& node, std::vector<Projection::Term> terms);
  Cut cut_along(const PreparedNode& node, Projector::Terms terms);
  double price_of_term(const PreparedNode& node, double gain) const;

  Projector& projector_;
  NodeSample sample_;
  std::array<SoftStep, 2> steps_;
  double price_ = 0;  // of a term, in rows' worth of what is left unexplained
  Buffer<double> targets_;
  PreparedNode untwisted_;
};

}  // namespace hornbeam
