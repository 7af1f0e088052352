// Turns one column of numbers into ranks. Each thread keeps a ranker, for the sake of its working memory.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "data/ranks.h"

namespace hornbeam {

class Ranker {
 public:
  RankedColumn rank_numbers(std::span<const double> cells);
  static RankedColumn rank_levels(std::span<const double> cells, std::size_t levels);

 private:
  bool rank_small_integers(std::span<const double> cells, RankedColumn& column);
  bool rank_by_hashing(std::span<const double> cells, RankedColumn& column);
  void rank_by_sorting(std::span<const double> cells, RankedColumn& column);

  Buffer<std::uint32_t> codes_;
  Buffer<std::uint64_t> keys_;
  std::vector<std::uint32_t> rank_of_code_;
};

}  // namespace hornbeam
