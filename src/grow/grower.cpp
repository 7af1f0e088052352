#include "grow/grower.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "base/random.h"
#include "split/cut.h"

namespace hornbeam {
namespace {

// The nodes that have a split waiting: a stack, or a heap by gain.
class Frontier {
 public:
  explicit Frontier(bool best_first) : best_first_(best_first) {}

  bool empty() const { return nodes_.empty(); }

  void push(const OpenNode& node) {
    nodes_.push_back(node);
    if (best_first_) std::ranges::push_heap(nodes_, comes_later);
  }

  OpenNode pop() {
    if (best_first_) std::ranges::pop_heap(nodes_, comes_later);
    const OpenNode node = nodes_.back();
    nodes_.pop_back();
    return node;
  }

 private:
  // Gains are rounded to 24 bits so that rounding does not choose among equally good nodes.
  static bool comes_later(const OpenNode& a, const OpenNode& b) {
    constexpr int kDroppedBits = 28;
    const auto coarse = [](double gain) {
      return (std::bit_cast<std::uint64_t>(gain) + (1ULL << (kDroppedBits - 1))) >> kDroppedBits;
    };
    return std::pair(coarse(a.gain), b.id) < std::pair(coarse(b.gain), a.id);
  }

  bool best_first_;
  std::vector<OpenNode> nodes_;
};

class Grower {
 public:
  Grower(Splitter& splitter, const GrowthLimits& limits)
      : splitter_(splitter), limits_(limits), frontier_(limits.max_leaves != GrowthLimits::kUnlimited) {}

  GrownTree grow(const OpenNode& root, Executor& executor) {
    add_nodes(1);
    batch_.assign(1, root);
    search_batch();
    while (!frontier_.empty()) {
      const OpenNode node = frontier_.pop();
      if (node.branches - 1 > limits_.max_leaves - leaves_) {
        splitter_.close(node, grown_.tree);
        continue;
      }
      divide(node);
      search_batch();
      count_work(node.rows, executor);
    }
    grown_.tree.nodes.resize(size_);
    grown_.tree.cover.resize(size_);
    grown_.gains.resize(size_);
    return std::move(grown_);
  }

 private:
  std::uint32_t add_nodes(std::uint32_t count) {
    if (size_ + count > grown_.gains.size()) {
      // A little at a time, as the vectors' spare capacity costs no memory until it is filled.
      const std::size_t room = std::size_t{size_} + count + kNodesAtATime;
      grown_.tree.nodes.resize(room);
      grown_.tree.cover.resize(room);
      grown_.gains.resize(room);
    }
    return std::exchange(size_, size_ + count);
  }

  // Leaves the node's children in the batch.
  void divide(const OpenNode& node) {
    const std::uint32_t first_child = add_nodes(node.branches);
    batch_.clear();
    for (std::uint32_t i = 0; i < node.branches; ++i) {
      batch_.push_back({.id = first_child + i, .depth = node.depth + 1, .key = subkey(node.key, i)});
    }
    splitter_.divide(node, batch_, grown_.tree);
    grown_.tree.nodes[node.id].set_first_child(first_child);
    grown_.gains[node.id] = node.gain;
    leaves_ += node.branches - 1;
  }

  // Each node of the batch joins the frontier, is handed over or becomes a leaf.
  void search_batch() {
    const auto others = std::ranges::partition(
        batch_, [&](const OpenNode& node) { return may_split(node) && !is_for_caller(node); });
    if (others.begin() != batch_.begin()) splitter_.search({batch_.begin(), others.begin()});
    for (const OpenNode& node : batch_) {
      if (node.branches > 0 && !beats(limits_.min_gain, node.gain)) {
        frontier_.push(node);
      } else if (is_for_caller(node) && may_split(node)) {
        grown_.handed_over.push_back(node);
      } else {
        splitter_.close(node, grown_.tree);
      }
    }
  }

  bool may_split(const OpenNode& node) const {
    return !node.pure && node.rows >= limits_.min_rows_to_split && node.depth < limits_.max_depth &&
           leaves_ < limits_.max_leaves;
  }

  bool is_for_caller(const OpenNode& node) const {
    return node.rows <= limits_.hand_over_rows && node.id != 0;
  }

  // Reading the clock for every tiny node would show in the profile.
  void count_work(std::uint64_t rows, Executor& executor) {
    constexpr std::uint64_t kRowsPerCheckpoint = 1 << 12;
    rows_since_checkpoint_ += rows;
    if (rows_since_checkpoint_ < kRowsPerCheckpoint) return;
    rows_since_checkpoint_ = 0;
    executor.checkpoint();
  }

  Splitter& splitter_;
  const GrowthLimits& limits_;
  Frontier frontier_;
  std::vector<OpenNode> batch_;
  GrownTree grown_;
  std::uint32_t size_ = 0;
  std::uint32_t leaves_ = 1;
  std::uint64_t rows_since_checkpoint_ = 0;
};

}  // namespace

GrownTree grow(Splitter& splitter, const OpenNode& root, const GrowthLimits& limits, Executor& executor) {
  return Grower(splitter, limits).grow(root, executor);
}

}  // namespace hornbeam
