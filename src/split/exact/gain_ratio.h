// C4.5's choice of a split (Quinlan, 1993 and 1996). Each feature offers its split with the highest
// information gain. Of those that gain at least the average, the highest gain for each bit of *split
// information*, the entropy of the branches' weights, wins.
//
// A number offers many cuts, so it pays the bits that name one of them, and each of its sides must hold a
// tenth of the observations for each class, up to 25.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "split/exact/feature_search.h"

namespace hornbeam {

struct Offer {
  Candidate candidate;  // not found where the feature has no split that pays
  bool varies = false;
  double gain = 0;  // in bits for each unit of weight, after payment
  double ratio = 0;
};

// Each thread has its own.
class OfferMaker {
 public:
  // The node's score must be entropy.
  void make(const PreparedNode& node, Columns& columns, std::uint32_t feature, FeatureSearch& search,
            Offer& offer);

 private:
  double offer_cut(const PreparedNode& node, Columns& columns, std::uint32_t feature, FeatureSearch& search,
                   Offer& offer);
  void weigh_ranks(const PreparedNode& node, Columns& columns, std::uint32_t feature, FeatureSearch& search);
  std::size_t admissible_cuts(double side_weight, std::size_t side_rows);
  double split_information(const Candidate& candidate, bool categorical);

  Buffer<std::uint32_t> keys_;
  Buffer<std::uint32_t> distinct_;
  std::span<std::uint32_t> ranks_;  // those of the node's values, in no order
  std::vector<double> by_rank_;     // their weights; all zero between calls
  double missing_weight_ = 0;
  std::vector<double> branch_weights_;
};

// The winner's position, unless no offer gains anything.
std::optional<std::size_t> choose_offer(std::span<const Offer> offers);

}  // namespace hornbeam
