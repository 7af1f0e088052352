// Each tree's sample of rows, drawn with replacement in proportion to their weight. A sample depends only
// on the seed and the tree's number, so it can be drawn again instead of being kept.
#pragma once

#include <cstdint>
#include <vector>

#include "learn/training_set.h"

namespace hornbeam {

class Bootstrap {
 public:
  Bootstrap(const TrainingSet& set, const Parameters& parameters);

  // How often each row is drawn for this tree.
  void draw(std::size_t tree, std::vector<std::uint32_t>& draws) const;
  // The key of the tree's other random choices.
  std::uint64_t key(std::size_t tree) const;

 private:
  // Walker's alias method: pick a cell at random, then its own row with this chance, or else its other.
  struct Cell {
    double chance = 1;
    std::uint32_t row = 0;
    std::uint32_t other_row = 0;
  };
  void fill_cells(const TrainingSet& set);

  std::uint64_t seed_;
  std::size_t rows_;
  std::size_t sample_size_ = 0;
  std::vector<Cell> cells_;  // empty where all rows are equally likely
};

}  // namespace hornbeam
