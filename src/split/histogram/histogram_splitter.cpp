#include "split/histogram/histogram_splitter.h"

#include <algorithm>

#include <utility>

#include "base/random.h"

namespace hornbeam {
namespace {

// About the most that a split can seem to gain from rounding alone: of each row's cell, and of the sums as
// floats. In the cells' units.
double rounding_gain(const NewtonNode& node, double rows) {
  const double slope = node.residual / node.hessian;
  const double float_error = node.residual * 0x1p-24;
  return rows / (node.hessian + node.l2) * (1 + slope * slope + float_error * float_error);
}

bool is_drowned(const BinNode& node, const HistogramSettings& settings) {
  constexpr double kClearOfRounding = 128;
  constexpr double kFewestUnitsPerRow = 8;
  // Sums of 32 bits leave a larger node no finer scale.
  constexpr std::uint64_t kMostRows = 1 << 24;
  if (node.best.gain == Cut::kNone || node.all_rows > kMostRows) return false;
  const NewtonNode sums = node.newton(node.best.all, settings);
  const auto rows = static_cast<double>(node.all_rows);
  const double doubt = kClearOfRounding * rounding_gain(sums, rows);
  if (doubt * node.scale.gain_unit() <= settings.negligible_gain) return false;
  const auto coarse = [&](const BinSums& side) {
    return side.hessian + sums.l2 < kFewestUnitsPerRow * side.rows;
  };
  return node.best.gain < doubt || coarse(node.best.left) || coarse(node.best.all - node.best.left);
}

int direction_of(const BinCondition& condition, const HistogramSettings& settings) {
  const bool divides_values = condition.cut + 1 < condition.feature->bins.count;
  return divides_values && !settings.directions.empty() ? settings.directions[condition.feature->feature] : 0;
}

}  // namespace

HistogramSplitter::HistogramSplitter(const BinnedTable& table, const HistogramSettings& settings,
                                     PackedRows& packed, Member& member, IndexRange shard,
                                     std::uint16_t* leaf_of_row)
    : table_(table),
      settings_(settings),
      packed_(packed),
      member_(member),
      shard_(shard),
      held_(settings.by_rows ? shard : IndexRange{0, table.rows()}),
      leaf_of_row_(leaf_of_row),
      search_(table, settings, packed, member),
      partitioner_(table, held_.size()),
      rows_(held_.size()) {}

std::span<std::uint32_t> HistogramSplitter::list_rows() {
  if (gradients_.weights != nullptr) {
    bystanders_ = select_rows(shard_, gradients_.weights, false, bystander_room_.room_for(shard_.size()));
    label(bystanders_, 0);
  }
  return select_rows(held_, gradients_.weights, true, rows_.data());
}

OpenNode HistogramSplitter::start(const Gradients& gradients, std::uint64_t key) {
  gradients_ = gradients;
  slots_.clear();
  slot_of_node_.assign(1, 0);
  leaves_ = 1;
  Slot& root = slots_.emplace_back();
  root.rows = list_rows();
  root.all_rows = gradients.rows;
  root.key = key;
  root.scale = choose_scale(gradients.residual_size, gradients.hessian_size, settings_.l2);
  root.splittable = root.scale.residual_unit > 0;
  if (!root.splittable) return {.key = key, .rows = root.all_rows, .pure = true};

  const std::size_t first = shard_.begin;
  const double* hessians = gradients.hessians != nullptr ? gradients.hessians + first : nullptr;
  pack(root.scale, gradients.residuals + first, hessians, shard_.size(), packed_.cells.data() + first);
  const bool all_levels_pay = settings_.level_rules.few_cost_per_level > 0;
  if (std::ranges::any_of(table_.features(),
                          all_levels_pay ? &BinnedFeature::categorical : &BinnedFeature::many_levels)) {
    measure_chance_gain({gradients.residuals + first, shard_.size()}, gradients.hessian_size, member_,
                        root.scale);
  }
  CellScale weight_scale;
  if (settings_.minimums.weight > 0) {
    weight_scale = choose_scale(gradients.weight_size, gradients.weight_size, 0);
    const double* weights = gradients.weights + first;
    pack(weight_scale, weights, weights, shard_.size(), packed_.weight_cells.data() + first);
  }
  search_.start_tree(weight_scale.hessian_unit);
  if (!settings_.by_rows) member_.exchange();
  return {.key = key, .rows = root.all_rows};
}

void HistogramSplitter::search(std::span<OpenNode> batch) {
  if (const Slot& first = slots_[batch[0].slot]; !first.searched) {
    jobs_.clear();
    const std::size_t first_new = batch[0].slot == 0 ? 0 : slots_[first.parent].first_child;
    if (batch[0].slot == 0) {
      jobs_.push_back({&slots_.front()});
    } else {
      plan_children(slots_[first.parent]);
      for (const std::uint32_t other : likeliest_nodes()) {
        // The fewer leaves are left to make, the nearer a node must be to the best to have its turn.
        if (slots_[other].gain * settings_.max_leaves < slots_[first.parent].gain * leaves_) break;
        make_children(other);
        plan_children(slots_[other]);
      }
    }
    search_.run(jobs_);
    for (std::size_t slot = first_new; slot < slots_.size(); ++slot) settle(slots_[slot]);
  }
  for (OpenNode& node : batch) {
    node.gain = slots_[node.slot].gain;
    node.branches = node.gain > 0 ? 2 : 0;
  }
}

std::vector<std::uint32_t> HistogramSplitter::likeliest_nodes() const {
  std::vector<std::uint32_t> waiting;
  if (settings_.batch_size == 1) return waiting;
  for (std::uint32_t slot = 0; slot < slots_.size(); ++slot) {
    const Slot& node = slots_[slot];
    if (node.gain > 0 && node.first_child == 0 && !node.closed) waiting.push_back(slot);
  }
  std::ranges::stable_sort(waiting, std::greater(), [&](std::uint32_t slot) { return slots_[slot].gain; });
  waiting.resize(
      std::min({waiting.size(), settings_.batch_size - 1, std::size_t{settings_.max_leaves - leaves_}}));
  return waiting;
}

void HistogramSplitter::plan_children(Slot& parent) {
  Slot* smaller = &slots_[parent.first_child];
  Slot* larger = &slots_[parent.first_child + 1];
  if (smaller->all_rows > larger->all_rows) std::swap(smaller, larger);
  if (larger->splittable && parent.histogram != BinNode::kNoHistogram) {
    std::swap(larger->histogram, parent.histogram);
    jobs_.push_back({smaller, larger});
    return;
  }
  search_.release(parent);
  for (Slot* child : {smaller, larger}) {
    if (child->splittable) jobs_.push_back({child});
  }
}

// Turns the node's best candidate into a gain in real units, if it stands clear of rounding.
void HistogramSplitter::settle(Slot& node) {
  node.searched = true;
  if (is_drowned(node, settings_)) {
    node.scale = repack(gradients_, in_shard(node.rows), settings_.l2, member_, packed_.cells.data());
    if (node.scale.residual_unit == 0) return;
    const FillJob again{&node};
    search_.run({&again, 1});
  }
  if (node.best.gain == Cut::kNone) return;
  const NewtonNode sums = node.newton(node.best.all, settings_);
  const double gain = node.best.gain - sums.split_cost();
  if (gain > 2 * rounding_gain(sums, static_cast<double>(node.all_rows)))
    node.gain = gain * node.scale.gain_unit();
}

void HistogramSplitter::make_children(std::uint32_t parent) {
  Slot& node = slots_[parent];
  const BinCandidate& best = node.best;
  node.condition = {&table_.features()[best.feature], best.cut, best.missing_left, std::move(node.levels)};
  node.first_child = static_cast<std::uint32_t>(slots_.size());
  const std::size_t left_rows = partitioner_.divide(node.condition, node.rows);
  const std::array sums{best.left, best.all - best.left};
  const auto step = [&](const BinSums& side) {
    return node.newton(side, settings_).free_step() * node.scale.residual_unit / node.scale.hessian_unit;
  };
  const int direction = direction_of(node.condition, settings_);
  const auto bounds = direction == 0 ? std::array{node.bounds, node.bounds}
                                     : node.bounds.divide(direction, step(sums[0]), step(sums[1]));
  for (std::size_t side = 0; side < 2; ++side) {
    Slot& child = slots_.emplace_back();
    child.parent = parent;
    child.rows = side == 0 ? node.rows.first(left_rows) : node.rows.subspan(left_rows);
    child.all_rows = sums[side].rows;
    child.depth = node.depth + 1;
    child.key = subkey(node.key, side);
    child.scale = node.scale;
    child.bounds = bounds[side];
    child.splittable = child.all_rows >= settings_.min_rows_to_split && child.depth < settings_.max_depth &&
                       sums[side].hessian * node.scale.hessian_unit > 2 * settings_.min_hessian;
  }
}

void HistogramSplitter::divide(const OpenNode& parent, std::span<OpenNode> children, Tree& tree) {
  const Slot& node = slots_[parent.slot];
  if (node.first_child == 0) make_children(parent.slot);
  ++leaves_;
  tree.nodes[parent.id] = Node::threshold(node.condition.feature->feature, 0, 0);
  tree.cover[parent.id] = static_cast<double>(node.all_rows);
  for (std::uint32_t side = 0; side < 2; ++side) {
    const std::uint32_t slot = node.first_child + side;
    children[side].slot = slot;
    children[side].rows = slots_[slot].all_rows;
    children[side].pure = !slots_[slot].splittable;
    slot_of_node_.push_back(slot);
  }
}

std::span<const std::uint32_t> HistogramSplitter::in_shard(std::span<const std::uint32_t> rows) const {
  if (held_.size() == shard_.size()) return rows;
  return {std::ranges::lower_bound(rows, shard_.begin), std::ranges::lower_bound(rows, shard_.end)};
}

void HistogramSplitter::label(std::span<const std::uint32_t> rows, std::uint32_t leaf) {
  std::uint16_t* leaf_of_row = leaf_of_row_;
#pragma GCC unroll 4
  for (const std::uint32_t row : rows) leaf_of_row[row] = static_cast<std::uint16_t>(leaf);
}

void HistogramSplitter::close(const OpenNode& node, Tree& tree) {
  Slot& slot = slots_[node.slot];
  slot.closed = true;
  search_.release(slot);
  search_.release(slots_[slot.parent]);
  const auto leaf = static_cast<std::uint32_t>(tree.values.size());
  tree.nodes[node.id] = Node::leaf(leaf);
  tree.values.push_back(0);
  tree.cover[node.id] = static_cast<double>(slot.all_rows);
  label(in_shard(slot.rows), leaf);
}

void HistogramSplitter::finish(Tree& tree) {
  slots_[0].rows = bystanders_;
  for (std::size_t id = 0; id < tree.nodes.size(); ++id) {
    Slot& slot = slots_[slot_of_node_[id]];
    Node& node = tree.nodes[id];
    if (node.is_leaf()) {
      label(slot.rows, node.index());
      continue;
    }
    const std::uint32_t child = node.first_child();
    if (!slot.best.saw_missing)
      slot.condition.missing_left = !beats(tree.cover[child + 1], tree.cover[child]);
    node = partitioner_.node_for(slot.condition, tree);
    node.set_first_child(child);
    const std::size_t left_rows = partitioner_.divide(slot.condition, slot.rows);
    slots_[slot.first_child].rows = slot.rows.first(left_rows);
    slots_[slot.first_child + 1].rows = slot.rows.subspan(left_rows);
  }
}

}  // namespace hornbeam
