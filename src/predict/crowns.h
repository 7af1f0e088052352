// A large tree's crown is the few hundred nodes at its top that most rows pass. The sweep takes a batch
// through a crown in the time of two or three of the walker's steps, and the walker goes on from the crown's
// tips.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "predict/sweep.h"
#include "predict/walker.h"

namespace hornbeam {

class Crowns {
 public:
  // Absent where the trees are too few to repay turning the rows into bytes.
  static std::optional<Crowns> pack(const Schema& schema, const Walker& walker);

  // All the trees, with where the rows start in them, which is kept in `memory`.
  TreesToWalk start(const ReadCells& read, std::size_t begin, std::size_t rows,
                    Buffer<std::uint8_t>& memory) const;

 private:
  explicit Crowns(ByteSweep sweep);

  ByteSweep sweep_;  // whose leaves' values are positions among the walker's nodes
  std::vector<std::uint32_t> tips_;
};

}  // namespace hornbeam
