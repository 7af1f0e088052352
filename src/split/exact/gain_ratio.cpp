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
  if (by_rank_.size() < column.rank_count()) by_rank_.resize(column.rank_count());
  columns.gather(feature, node.rows, search.kernel(), keys_.room_for(node.rows.size));
  offer.candidate.cut = {};
  double payment = 0;
  if (column.categorical) {
    offer.varies = search.improve(node, columns, feature, 0, offer.candidate);
  } else {
    payment = offer_cut(node, columns, feature, search, offer);
  }
  if (!offer.candidate.cut.found()) return;
  offer.gain = offer.candidate.cut.gain * bits_per_gain(node.tallies) - payment;
  offer.ratio = offer.gain / split_information(node.rows, offer.candidate, column.categorical);
}

// Returns what the cut pays.
double OfferMaker::offer_cut(const PreparedNode& node, Columns& columns, std::uint32_t feature,
                             FeatureSearch& search, Offer& offer) {
  constexpr double kMostOnASide = 25;
  const NodeRows& rows = node.rows;
  const double weight = node.tallies.weight * node.tallies.weight_unit;
  const double weight_of_one = weight / node.observations();
  double known = weight;
  for (std::size_t i = 0; columns[feature].has_missing && i < rows.size; ++i)
    known -= keys_[i] == kMissingRank ? rows.weight(i) : 0;
  const double tenth = known / weight_of_one / static_cast<double>(10 * node.table_classes());
  const double side = std::max(node.minimums.rows, std::min(tenth, kMostOnASide));
  const double side_weight = side * weight_of_one * (1 - kTieTolerance);
  Bar bar{node.minimums};
  if (side > node.minimums.rows)
    bar.minimums.weight = std::max(bar.minimums.weight, side_weight / node.tallies.weight_unit);
  const std::size_t cuts = admissible_cuts(rows, side_weight, static_cast<std::size_t>(std::ceil(side)));
  const double payment = cuts > 1 ? std::log2(static_cast<double>(cuts)) / node.observations() : 0;
  bar.to_beat = (payment + kNegligible) / bits_per_gain(node.tallies);
  offer.candidate.cut = search.search_numbers(node, columns, feature, bar);
  offer.candidate.form = Candidate::Form::binary;
  offer.candidate.feature = feature;
  offer.varies = !offer.candidate.cut.constant;
  return payment;
}

// The gaps between the node's distinct values, less those too near to either end.
std::size_t OfferMaker::admissible_cuts(const NodeRows& rows, double side_weight, std::size_t side_rows) {
  std::uint32_t* const distinct = distinct_.room_for(rows.size + 1);
  std::size_t size = 0;
  by_rank_[kMissingRank] = 1;  // so that it is never listed
  for (std::size_t i = 0; i < rows.size; ++i) {
    const double before = by_rank_[distinct[size] = keys_[i]];
    by_rank_[keys_[i]] = before + rows.weight(i);
    size += before == 0 ? 1 : 0;
  }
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
  for (std::size_t i = 0; i < size; ++i) by_rank_[distinct[i]] = 0;
  by_rank_[kMissingRank] = 0;
  return size - std::min(size, lost);
}

double OfferMaker::split_information(const NodeRows& rows, const Candidate& candidate, bool categorical) {
  const Cut& cut = candidate.cut;
  branch_weights_.assign(candidate.branches() + 1, 0);
  if (categorical) {
    const bool multiway = candidate.form == Candidate::Form::multiway;
    for (std::uint32_t i = 0; i < candidate.listed.size(); ++i)
      by_rank_[candidate.listed[i]] = multiway ? i + 1 : 1;
    for (std::size_t i = 0; i < rows.size; ++i)
      branch_weights_[static_cast<std::size_t>(by_rank_[keys_[i]])] += rows.weight(i);
    for (const std::uint32_t rank : candidate.listed) by_rank_[rank] = 0;
    if (multiway) branch_weights_[cut.group + 1] += std::exchange(branch_weights_[0], 0);
  } else {
    for (std::size_t i = 0; i < rows.size; ++i) {
      const bool left = keys_[i] == kMissingRank ? cut.missing_left : keys_[i] <= cut.group;
      branch_weights_[left ? 0 : 1] += rows.weight(i);
    }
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
