#include "split/exact/multiway_search.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/ranks.h"

namespace hornbeam {

Cut MultiwaySearch::improve(const PreparedNode& node, const RankView& ranks, Candidate& best) {
  levels_.find(node, ranks);
  if (levels_.size() < 2) return {.constant = true};
  if (levels_.size() > Node::kMaxChildren) return {};
  merges_missing_ = levels_.rank(0) == kMissingRank && levels_.size() > 2;
  const double gain =
      std::max(node.has_tallies() ? measure_by_tallies(node.tallies) : measure_by_medians(node),
               node.tallies.noise_floor);
  const auto is_large_enough = [&](const Branch& branch) {
    return branch.rows >= node.minimums.rows && branch.weight >= node.minimums.weight;
  };
  if (!beats(gain, best.cut.gain) || std::ranges::count_if(branches_, is_large_enough) < 2) return {};
  if (levels_.rank(0) != kMissingRank) {
    missing_level_ = 0;
    for (std::size_t level = 1; level < branches_.size(); ++level) {
      if (beats(branches_[level].weight, branches_[missing_level_].weight)) missing_level_ = level;
    }
  } else if (!merges_missing_) {
    missing_level_ = 0;
  }
  describe(gain, best);
  return best.cut;
}

// The units are those of gains-inl.h.
MultiwaySearch::Branch MultiwaySearch::branch_of(const Tallies& node, std::span<const std::size_t> levels) {
  words_.assign(node.planes, 0);
  for (const std::size_t level : levels) {
    for (std::size_t plane = 0; plane < node.planes; ++plane) words_[plane] += levels_.sum(level)[plane];
  }
  const TallySum sum{words_.data(), 1};
  Branch branch{static_cast<double>(sum[0] & node.count_mask()), node.weight_of(sum)};
  if (!is_for_classes(node.score)) {
    const double total = node.sum_of(sum);
    const double expected = branch.weight * (node.sum / node.weight);
    if (node.score == Score::poisson) {
      branch.merit = total > 0 ? total * std::log(total / expected) : 0;
    } else {
      branch.merit = (total - expected) * (total - expected) / (branch.weight * node.weight);
    }
    return branch;
  }
  for (std::size_t plane = 1; plane < node.planes; ++plane)
    branch.rows += static_cast<double>(sum[plane] & node.count_mask());
  if (!node.weighted) branch.rows = branch.weight;
  class_weights_.resize(node.classes());
  for (std::size_t k = 0; k < node.classes(); ++k) class_weights_[k] = node.class_weight_of(sum, k);
  branch.merit = -total_impurity(node.score, class_weights_) * node.weight_unit / node.gain_unit;
  return branch;
}

double MultiwaySearch::measure_by_tallies(const Tallies& node) {
  branches_.clear();
  for (std::size_t level = 0; level < levels_.size(); ++level)
    branches_.push_back(branch_of(node, {&level, 1}));
  if (merges_missing_) {
    std::size_t host = 0;
    Branch best;
    for (std::size_t level = 1; level < levels_.size(); ++level) {
      const Branch joined = branch_of(node, std::array<std::size_t, 2>{0, level});
      const double lead = (joined.merit - branches_[level].merit) - (best.merit - branches_[host].merit);
      if (host != 0 && lead <= kTieTolerance * node.impurity) continue;
      host = level;
      best = joined;
    }
    join_missing(host, best);
  }
  double gain = is_for_classes(node.score) ? node.impurity : 0;
  for (const Branch& branch : branches_) gain += branch.merit;
  return gain > 1e-14 * node.impurity ? gain : 0;
}

// Missing values join the level whose median is nearest to theirs.
double MultiwaySearch::measure_by_medians(const PreparedNode& node) {
  const std::uint32_t* level_of_row = levels_.level_of_row();
  const ValueOrder& sorted = node.value_order;
  missing_level_ = 0;
  const auto branch_of_row = [&](std::uint32_t row) -> std::size_t {
    return level_of_row[row] == 0 ? missing_level_ : level_of_row[row];
  };
  std::vector<double> medians = sorted.medians_by_group(levels_.size(), branch_of_row);
  if (merges_missing_) {
    const auto distance = [&](double median) { return std::abs(median - medians[0]); };
    missing_level_ = static_cast<std::size_t>(
        std::ranges::min_element(medians.begin() + 1, medians.end(), {}, distance) - medians.begin());
    medians = sorted.medians_by_group(levels_.size(), branch_of_row);
  }
  branches_.assign(levels_.size(), {});
  double gain = sorted.total_cost;
  for (std::size_t place = 0; place < node.rows.size; ++place) {
    const std::size_t branch = branch_of_row(sorted.row_at[place]);
    branches_[branch].rows += node.rows.counts[sorted.row_at[place]];
    branches_[branch].weight += sorted.weights[place];
    gain -= sorted.weights[place] * std::abs(sorted.values[place] - medians[branch]);
  }
  return gain;
}

void MultiwaySearch::join_missing(std::size_t level, const Branch& joined) {
  missing_level_ = level;
  branches_[level] = joined;
  branches_[0] = {};
}

void MultiwaySearch::describe(double gain, Candidate& best) const {
  const std::size_t first = merges_missing_ ? 1 : 0;
  best.listed.clear();
  for (std::size_t level = first; level < levels_.size(); ++level) best.listed.push_back(levels_.rank(level));
  const auto missing_branch = static_cast<std::uint32_t>(missing_level_ - first);
  best.cut = {.gain = gain, .group = missing_branch, .missing_left = missing_branch == 0};
  best.form = best.listed.size() > 2 ? Candidate::Form::multiway : Candidate::Form::binary;
  if (best.form == Candidate::Form::binary) best.listed.erase(best.listed.begin() + missing_branch);
}

}  // namespace hornbeam
