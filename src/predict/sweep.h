// The engine for batches and small trees. It tests every node for every row, a byte a row, which beats
// walking because it needs no gather.
//
// With leaves numbered from left to right, a row's place in a tree is the first leaf below the node that it
// has reached. Each branch other than a first child is one step: rows at `from` whose byte passes the test
// move to `to`. Parents' steps come before their children's, so the places stay in registers throughout.
//
// A block of rows becomes byte columns once. A numeric feature gives its rank among the model's thresholds,
// in a column for each window of 255 thresholds and each side that missing values go to. A categorical
// feature gives the outcomes of its tests, eight to a column.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "hornbeam/model.h"
#include "predict/rows.h"

namespace hornbeam {

// The test is (byte & mask) > cut, as signed bytes. Each byte is held four times over, because spreading 32
// bits across a vector costs only a load.
struct SweepStep {
  std::uint32_t column;
  std::uint32_t mask;
  std::uint32_t cut;
  std::uint32_t from;
  std::uint32_t to;
};

struct SweepTree {
  std::uint32_t first_step = 0;
  std::uint32_t step_count = 0;
  std::size_t first_value = 0;  // then `width` for each leaf
  std::uint32_t width = 1;
  std::uint32_t first_output = 0;
};

struct RankedFeature {
  static constexpr std::size_t kFanOut = 8;
  static constexpr std::size_t kMostTopSteps = 6;
  static constexpr std::int32_t kWindow = 255;
  struct Window {
    std::uint32_t column = 0;
    std::int32_t first_rank = 0;
    bool missing_is_high = false;
  };

  std::uint32_t feature = 0;
  // A search tree, from the top level down. The last level is the thresholds and then infinity; each other
  // holds the last key of every group of kFanOut below it. All are padded to whole groups with infinity.
  std::vector<Buffer<double>> levels;
  // The keys of the top two levels again, for a binary search: those that step s may meet start at 2^s.
  std::array<double, std::size_t{1} << kMostTopSteps> top_by_step{};
  std::size_t top_steps = 0;
  std::vector<Window> windows;

  std::size_t top_levels() const { return levels.size() > 1 ? 2 : 1; }
};

struct FlaggedFeature {
  // Bit 7 of a byte is the sign, so it is stored inverted: clear where the test passes.
  static constexpr std::uint32_t kSigns = 0x80808080;

  std::uint32_t feature = 0;
  std::uint32_t levels = 0;
  std::uint32_t first_column = 0;
  // For each 32 tests, which fill four columns, a word for each level and one for missing values.
  std::vector<std::uint32_t> outcomes;
};

struct ByteSweep {
  static constexpr std::size_t kMostLeaves = 256;
  static constexpr std::size_t kBlockRows = 512;

  // Absent for a model that does not suit: one with large trees, oblique splits or linear leaves.
  static std::optional<ByteSweep> pack(const Schema& schema, std::span<const Tree> trees,
                                       std::size_t outputs);

  // Adds every tree's leaf values to the rows × outputs sums of up to kBlockRows rows.
  void add(const ReadCells& read, std::size_t begin, std::size_t rows, double* sums) const;

  // Writes the leaf that each of up to kBlockRows rows reaches, counting from 0 in preorder. The sweep's
  // trees are `pitch` apart.
  void find_leaves(const ReadCells& read, std::size_t begin, std::size_t rows, std::uint8_t* leaves,
                   std::size_t pitch) const;

  std::size_t outputs = 1;
  std::size_t columns = 0;
  std::vector<RankedFeature> ranked;
  std::vector<FlaggedFeature> flagged;
  std::vector<SweepTree> trees;  // those of one output are adjacent, and in the model's order
  std::vector<SweepStep> steps;
  std::vector<double> values;
};

}  // namespace hornbeam
