#include "split/exact/gain_ratio.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace hornbeam {
namespace {

// C4.5's own tolerances, in bits.
constexpr double kBelowAverage = 1e-3;
constexpr double kNegligible = 1e-6;

// Turns a gain in the node's unit into bits for each unit of weight.
double bits_per_gain(const Tallies& node) { return node.gain_unit / (node.weight * node.weight_unit); }

}  // namespace

void OfferMaker::make(const PreparedNode& node, Columns& columns, std::uint32_t feature,
                      FeatureSearch& search, Offer& offer) {
  const RankedColumn& column = columns[feature];
  weigh_ranks(node, columns, feature, search);
  offer.candidate.cut = {};
  double payment = 0;
  if (column.categorical) {
    offer.varies = search.improve(node, columns, feature, 0, offer.candidate);
  } else {
    payment = offer_cut(node, columns, feature, search, offer);
  }
  if (offer.candidate.cut.found()) {
    offer.gain = offer.candidate.cut.gain * bits_per_gain(node.tallies) - payment;
    offer.ratio = offer.gain / split_information(offer.candidate, column.categorical);
  }
  for (const std::uint32_t rank : ranks_) by_rank_[rank] = 0;
}

void OfferMaker::weigh_ranks(const PreparedNode& node, Columns& columns, std::uint32_t feature,
                             FeatureSearch& search) {
  if (by_rank_.size() < columns[feature].rank_count()) by_rank_.resize(columns[feature].rank_count());
  std::uint32_t* const distinct = distinct_.room_for(node.rows.size + 1);
  double* const by_rank = by_rank_.data();
  std::size_t size = 0;
  const auto add = [&](std::uint32_t rank, double weight) {
    const double before = by_rank[distinct[size] = rank];
    by_rank[rank] = before + weight;
    size += before == 0 ? 1 : 0;
  };
  if (node.listed != nullptr && columns.is_listed(feature)) {
    for (const auto& [rank, weight] : search.listed().weigh(node, feature)) add(rank, weight);
  } else {
    const std::uint32_t* keys = keys_.room_for(node.rows.size);
    columns.gather(feature, node.rows, search.kernel(), keys_.data());
    for (std::size_t i = 0; i < node.rows.size; ++i) add(keys[i], node.rows.weight(i));
  }
  missing_weight_ = std::exchange(by_rank[kMissingRank], 0);
  ranks_ = {distinct,
            missing_weight_ > 0 ? std::remove(distinct, distinct + size, kMissingRank) : distinct + size};
}

// Returns what the cut pays.
double OfferMaker::offer_cut(const PreparedNode& node, Columns& columns, std::uint32_t feature,
                             FeatureSearch& search, Offer& offer) {
  constexpr double kMostOnASide = 25;
  const double weight = node.tallies.weight * node.tallies.weight_unit;
  const double weight_of_one = weight / node.observations();
  const double known = weight - missing_weight_;
  const double tenth = known / weight_of_one / static_cast<double>(10 * node.table_classes());
  const double side = std::max(node.minimums.rows, std::min(tenth, kMostOnASide));
  const double side_weight = side * weight_of_one * (1 - kTieTolerance);
  Bar bar{node.minimums};
  if (side > node.minimums.rows)
    bar.minimums.weight = std::max(bar.minimums.weight, side_weight / node.tallies.weight_unit);
  const std::size_t cuts = admissible_cuts(side_weight, static_cast<std::size_t>(std::ceil(side)));
  const double payment = cuts > 1 ? std::log2(static_cast<double>(cuts)) / node.observations() : 0;
  bar.to_beat = (payment + kNegligible) / bits_per_gain(node.tallies);
  offer.candidate.cut = search.search_numbers(node, columns, feature, bar);
  offer.candidate.form = Candidate::Form::binary;
  offer.candidate.feature = feature;
  offer.varies = !offer.candidate.cut.constant;
  return payment;
}

// The gaps between the node's distinct values, less those too near to either end.
std::size_t OfferMaker::admissible_cuts(double side_weight, std::size_t side_rows) {
  std::uint32_t* const distinct = ranks_.data();
  const std::size_t size = ranks_.size();
  const auto too_near = [&](auto comes_first) {
    const std::size_t most = std::min(size, side_rows - 1);
    if (most == 1) std::iter_swap(distinct, std::min_element(distinct, distinct + size, comes_first));
    if (most > 1) std::partial_sort(distinct, distinct + most, distinct + size, comes_first);
    std::size_t count = 0;
    for (double passed = 0; count < most; ++count) {
      passed += by_rank_[distinct[count]];
      if (passed >= side_weight) break;
    }
    return count;
  };
  const std::size_t lost = 1 + too_near(std::less()) + too_near(std::greater());
  return size - std::min(size, lost);
}

double OfferMaker::split_information(const Candidate& candidate, bool categorical) {
  const Cut& cut = candidate.cut;
  branch_weights_.assign(candidate.branches(), 0);
  if (candidate.form == Candidate::Form::multiway) {
    for (std::size_t i = 0; i < candidate.listed.size(); ++i)
      branch_weights_[i] = by_rank_[candidate.listed[i]];
    branch_weights_[cut.group] += missing_weight_;
  } else if (categorical) {
    for (const std::uint32_t rank : ranks_)
      branch_weights_[std::ranges::binary_search(candidate.listed, rank) ? 1 : 0] += by_rank_[rank];
    branch_weights_[0] += missing_weight_;
  } else {
    for (const std::uint32_t rank : ranks_) branch_weights_[rank <= cut.group ? 0 : 1] += by_rank_[rank];
    branch_weights_[cut.missing_left ? 0 : 1] += missing_weight_;
  }
  return total_impurity(Score::entropy, branch_weights_) /
         std::accumulate(branch_weights_.begin(), branch_weights_.end(), 0.0);
}

std::optional<std::size_t> choose_offer(std::span<const Offer> offers) {
  double total = 0;
  double count = 0;
  for (const Offer& offer : offers) {
    if (!offer.candidate.cut.found()) continue;
    total += offer.gain;
    ++count;
  }
  std::optional<std::size_t> winner;
  double highest = 0;
  for (std::size_t i = 0; i < offers.size(); ++i) {
    const Offer& offer = offers[i];
    if (!offer.candidate.cut.found() || offer.gain < total / count - kBelowAverage) continue;
    if (offer.ratio <= highest + kNegligible) continue;
    winner = i;
    highest = offer.ratio;
  }
  return winner;
}

}  // namespace hornbeam
