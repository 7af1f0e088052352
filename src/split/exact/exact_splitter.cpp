#include "split/exact/exact_splitter.h"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "split/exact/gap.h"

namespace hornbeam {

ExactSplitter::ExactSplitter(const RankedTable& table, const ExactSettings& settings, Executor& executor)
    : settings_(settings), columns_(table), search_(settings, columns_, executor) {}

OpenNode ExactSplitter::start(const NodeRows& rows, const Heritage* heritage) {
  rows_ = rows;
  unplaced_.clear();
  free_slots_.resize(slots_.size());
  std::iota(free_slots_.rbegin(), free_slots_.rend(), 0);
  const OpenNode root{.rows = std::accumulate(rows.counts, rows.counts + rows.size, std::uint64_t{0}),
                      .slot = new_slot(),
                      .pure = rows.size < 2};
  Slot& slot = slots_[root.slot];
  slot.place = {0, static_cast<std::uint32_t>(rows.size)};
  if (heritage != nullptr) {
    slot.heritage = *heritage;
  } else {
    slot.heritage.live.assign_all(columns_.size());
    slot.heritage.bounds = {};
    slot.heritage.listing = {};
  }
  return root;
}

std::uint32_t ExactSplitter::new_slot() {
  if (free_slots_.empty()) {
    slots_.emplace_back();
    return static_cast<std::uint32_t>(slots_.size() - 1);
  }
  const std::uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  return slot;
}

void ExactSplitter::search(std::span<OpenNode> batch) {
  for (OpenNode& node : batch) {
    Slot& slot = slots_[node.slot];
    node.gain = search_.search(rows_of(slot), node, slot.heritage, slot.best);
    node.branches = slot.best.branches();
  }
}

void ExactSplitter::divide(const OpenNode& parent, std::span<OpenNode> children, Tree& tree) {
  children[0].slot = parent.slot;
  for (OpenNode& child : children.subspan(1)) child.slot = new_slot();
  if (children.size() == 2) {
    divide_in_two(parent, children, tree);
  } else {
    divide_by_level(parent, children, tree);
  }
}

void ExactSplitter::divide_in_two(const OpenNode& parent, std::span<OpenNode> children, Tree& tree) {
  Slot& left = slots_[parent.slot];
  Slot& right = slots_[children[1].slot];
  const std::uint32_t feature = left.best.feature;
  Node& node = tree.nodes[parent.id];
  const Division division = left.best.form == Candidate::Form::oblique
                                ? divide_by_projection(left, node, tree)
                                : divide_by_feature(left, node, tree);
  record_place(parent);
  if (node.kind() == NodeKind::threshold && division.lower_key != kMissingRank &&
      division.upper_key != kMissingRank) {
    set_threshold(node, Gap{division.lower_key, division.upper_key}.as_threshold());
    unplaced_.push_back(parent.id);
  }

  const std::uint32_t middle = left.place.begin + static_cast<std::uint32_t>(division.left_size);
  right.place = {middle, left.place.end};
  left.place = {left.place.begin, middle};
  right.heritage = left.heritage;
  for (Slot* child : {&left, &right}) child->heritage.listing.pass_to(child->place.end - child->place.begin);
  if (settings_.direction(feature) != 0) divide_bounds(settings_.direction(feature), left, right);
  children[0].rows = division.left_rows;
  children[1].rows = parent.rows - division.left_rows;
  children[0].pure = division.left_size == 1;
  children[1].pure = right.place.end - middle == 1;
}

Division ExactSplitter::divide_by_feature(const Slot& slot, Node& node, Tree& tree) {
  const NodeRows rows = rows_of(slot);
  columns_.gather(slot.best.feature, rows, search_.kernel(), keys_.room_for(rows.size));
  return columns_[slot.best.feature].categorical ? divide_by_subset(slot, node, tree)
                                                 : divide_by_threshold(slot, node);
}

Division ExactSplitter::divide_by_projection(Slot& slot, Node& node, Tree& tree) {
  const Candidate& best = slot.best;
  const NodeRows rows = rows_of(slot);
  node = Node::oblique(static_cast<std::uint32_t>(tree.projections.size()), best.cut.missing_left ? 0 : 1);
  tree.projections.push_back(best.projection);
  slot.place.margin = best.margin;
  return search_.kernel().partition(rows, search_.sides(rows, best.projection), best.cut);
}

Division ExactSplitter::divide_by_threshold(const Slot& slot, Node& node) {
  const Candidate& best = slot.best;
  // It stays infinite where it sets the missing values apart from all others.
  const double threshold = (best.cut.missing_left ? -1 : 1) * std::numeric_limits<double>::infinity();
  node = Node::threshold(best.feature, threshold, best.cut.missing_left ? 0 : 1);
  return search_.kernel().partition(rows_of(slot), keys_.data(), best.cut);
}

Division ExactSplitter::divide_by_subset(const Slot& slot, Node& node, Tree& tree) {
  const Candidate& best = slot.best;
  const NodeRows rows = rows_of(slot);
  node = Node::subset(best.feature, static_cast<std::uint32_t>(tree.levels.size()),
                      static_cast<std::uint32_t>(best.listed.size()), best.cut.missing_left ? 0 : 1);
  relabel_levels(slot, false, tree);
  const Cut cut{.group = best.cut.missing_left ? 0U : 1U, .missing_left = best.cut.missing_left};
  return search_.kernel().partition(rows, keys_.data(), cut);
}

// Adds the listed levels to the tree. Their keys become 1, or 1, 2, ... if `numbered`, and all others
// missing.
void ExactSplitter::relabel_levels(const Slot& slot, bool numbered, Tree& tree) {
  const Candidate& best = slot.best;
  key_of_rank_.resize(std::max<std::size_t>(key_of_rank_.size(), columns_[best.feature].rank_count()));
  std::uint16_t number = 0;
  for (const std::uint32_t rank : best.listed) {
    tree.levels.push_back(rank - 1);
    key_of_rank_[rank] = numbered ? ++number : 1;
  }
  for (std::size_t i = 0; i < slot.place.end - slot.place.begin; ++i) keys_[i] = key_of_rank_[keys_[i]];
  for (const std::uint32_t rank : best.listed) key_of_rank_[rank] = 0;
}

// A counting sort, which keeps the order of each branch's rows.
void ExactSplitter::divide_by_level(const OpenNode& parent, std::span<OpenNode> children, Tree& tree) {
  const Slot& slot = slots_[parent.slot];
  const NodeRows rows = rows_of(slot);
  const std::uint32_t missing_branch = slot.best.cut.group;
  tree.nodes[parent.id] = Node::multiway(slot.best.feature, static_cast<std::uint32_t>(tree.levels.size()),
                                         parent.branches, missing_branch);
  columns_.gather(slot.best.feature, rows, search_.kernel(), keys_.room_for(rows.size));
  relabel_levels(slot, true, tree);
  record_place(parent);
  std::vector<std::uint32_t> starts(children.size() + 1, 0);
  for (std::size_t i = 0; i < rows.size; ++i) {
    keys_[i] = keys_[i] == kMissingRank ? missing_branch : keys_[i] - 1;
    ++starts[keys_[i] + 1];
    children[keys_[i]].rows += rows.counts[i];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const std::uint32_t begin = slot.place.begin;
  for (std::size_t branch = 0; branch < children.size(); ++branch) {
    Slot& child = slots_[children[branch].slot];
    child.place = {begin + starts[branch], begin + starts[branch + 1]};
    if (branch > 0) child.heritage = slot.heritage;
    children[branch].pure = child.place.end - child.place.begin == 1;
  }
  const NodeRows before = spare_.room_for(rows.size, rows.weights != nullptr);
  rows.copy_to(before);
  for (std::size_t i = 0; i < rows.size; ++i) {
    const std::uint32_t to = starts[keys_[i]]++;
    rows.ids[to] = before.ids[i];
    rows.counts[to] = before.counts[i];
    rows.values[to] = before.values[i];
    if (rows.weights != nullptr) rows.weights[to] = before.weights[i];
  }
}

void ExactSplitter::divide_bounds(int direction, Slot& left, Slot& right) const {
  const auto step = [this](const Slot& slot) {
    const NodeRows rows = rows_of(slot);
    const NewtonNode sums{std::accumulate(rows.values, rows.values + rows.size, 0.0),
                          std::accumulate(rows.weights, rows.weights + rows.size, 0.0), settings_.l2};
    return sums.free_step();
  };
  const auto bounds = left.heritage.bounds.divide(direction, step(left), step(right));
  left.heritage.bounds = bounds[0];
  right.heritage.bounds = bounds[1];
}

void ExactSplitter::close(const OpenNode& node, Tree& /*tree*/) {
  record_place(node);
  free_slots_.push_back(node.slot);
}

void ExactSplitter::record_place(const OpenNode& node) {
  if (node.id >= places_.size()) places_.resize(node.id + kNodesAtATime);
  places_[node.id] = slots_[node.slot].place;
}

std::vector<NodePlace> ExactSplitter::finish(Tree& tree) {
  for (const std::uint32_t id : unplaced_) {
    Node& node = tree.nodes[id];
    const std::vector<double>& values = columns_[node.feature()].values;
    if (values.empty()) continue;
    const Gap gap = Gap::from_threshold(node.threshold());
    const double lower = values[gap.lower];
    set_threshold(node, threshold_between(lower, values[gap.upper]));
    places_[id].margin = std::isfinite(lower) ? node.threshold() - lower : 0;
  }
  places_.resize(tree.nodes.size());
  return std::exchange(places_, {});
}

}  // namespace hornbeam
