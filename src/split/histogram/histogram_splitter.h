// The histogram splitter. Every member of a team has one and runs its own grower on it; they make the same
// calls in the same order, and grow the same tree. Leaves get their number and rows, but no value.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "split/histogram/histogram_search.h"
#include "split/histogram/partitioner.h"
#include "split/splitter.h"

namespace hornbeam {

class HistogramSplitter final : public Splitter {
 public:
  // The member packs the rows of `shard`, and writes their leaves' numbers into `leaf_of_row`.
  HistogramSplitter(const BinnedTable& table, const HistogramSettings& settings, PackedRows& packed,
                    Member& member, IndexRange shard, std::uint16_t* leaf_of_row);

  OpenNode start(const Gradients& gradients, std::uint64_t key);
  void search(std::span<OpenNode> batch) override;
  void divide(const OpenNode& parent, std::span<OpenNode> children, Tree& tree) override;
  void close(const OpenNode& node, Tree& tree) override;

  // Writes the conditions, once the covers tell which children are the heavier, and finds the leaves of the
  // rows that took no part. Until then those are in leaf 0.
  void finish(Tree& tree);

 private:
  struct Slot : BinNode {
    std::uint32_t parent = 0;
    std::uint32_t first_child = 0;  // 0 until its rows are divided
    bool searched = false;
    bool closed = false;
    double gain = 0;  // 0 without a split
    BinCondition condition;
  };

  std::span<std::uint32_t> list_rows();
  std::span<const std::uint32_t> in_shard(std::span<const std::uint32_t> rows) const;
  void label(std::span<const std::uint32_t> rows, std::uint32_t leaf);
  void make_children(std::uint32_t parent);
  std::vector<std::uint32_t> likeliest_nodes() const;
  void plan_children(Slot& parent);
  void settle(Slot& node);

  const BinnedTable& table_;
  const HistogramSettings& settings_;
  PackedRows& packed_;
  Member& member_;
  IndexRange shard_;
  IndexRange held_;  // the rows that this member divides: its shard, or all
  std::uint16_t* leaf_of_row_;
  HistogramSearch search_;
  Partitioner partitioner_;

  Gradients gradients_;
  Buffer<std::uint32_t> rows_;
  Buffer<std::uint32_t> bystander_room_;
  std::span<std::uint32_t> bystanders_;  // the shard's rows without weight
  std::deque<Slot> slots_;
  std::vector<std::uint32_t> slot_of_node_;
  std::vector<FillJob> jobs_;
  std::uint32_t leaves_ = 0;
};

}  // namespace hornbeam
