// The exact splitter. It writes each node's condition and divides the rows in place, so that afterwards every
// node's rows are one range. Values and covers are left to the learner, which reads them off those ranges.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "split/exact/columns.h"
#include "split/exact/node_search.h"
#include "split/splitter.h"

namespace hornbeam {

// Where a node's rows are, and how its threshold lies among them.
struct NodePlace {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  double margin = 0;
};

class ExactSplitter final : public Splitter {
 public:
  ExactSplitter(const RankedTable& table, const ExactSettings& settings, Executor& executor);

  // Begins a tree on these rows, or a subtree with the heritage of a node that was handed over.
  OpenNode start(const NodeRows& rows, const Heritage* heritage = nullptr);
  void search(std::span<OpenNode> batch) override;
  void divide(const OpenNode& parent, std::span<OpenNode> children, Tree& tree) override;
  void close(const OpenNode& node, Tree& tree) override;

  const Heritage& heritage_of(const OpenNode& node) const { return slots_[node.slot].heritage; }
  NodePlace place_of(const OpenNode& node) const { return slots_[node.slot].place; }
  // Gives the grown tree its thresholds, but in columns that have forgotten their values. Returns the places
  // of its divided and closed nodes, by id.
  std::vector<NodePlace> finish(Tree& tree);
  Columns& columns() { return columns_; }

 private:
  // What is kept for an open node. Slots are reused, and with them their vectors' memory.
  struct Slot {
    NodePlace place;
    Heritage heritage;
    Candidate best;
  };

  std::uint32_t new_slot();
  NodeRows rows_of(const Slot& slot) const { return rows_.slice(slot.place.begin, slot.place.end); }
  void record_place(const OpenNode& node);
  void divide_in_two(const OpenNode& parent, std::span<OpenNode> children, Tree& tree);
  void divide_by_level(const OpenNode& parent, std::span<OpenNode> children, Tree& tree);
  Division divide_by_feature(const Slot& slot, Node& node, Tree& tree);
  Division divide_by_projection(Slot& slot, Node& node, Tree& tree);
  Division divide_by_threshold(const Slot& slot, Node& node);
  Division divide_by_subset(const Slot& slot, Node& node, Tree& tree);
  void relabel_levels(const Slot& slot, bool numbered, Tree& tree);
  void divide_bounds(int direction, Slot& left, Slot& right) const;

  const ExactSettings& settings_;
  Columns columns_;
  NodeSearch search_;
  NodeRows rows_;
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> free_slots_;
  std::vector<NodePlace> places_;
  // The nodes that hold a `Gap`. Looking its values up misses the cache, so that is left to one loop at the
  // end, in which the misses overlap.
  std::vector<std::uint32_t> unplaced_;
  Buffer<std::uint32_t> keys_;
  std::vector<std::uint16_t> key_of_rank_;  // all zero between calls
  RowStore spare_;
};

}  // namespace hornbeam
