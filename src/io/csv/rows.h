// Which of a chunk's records are rows of the table.
#pragma once

#include <cstdint>
#include <vector>

#include "io/csv/chunk.h"
#include "io/csv/layout.h"

namespace hornbeam::csv {

struct Skipped {
  enum class Reason : std::uint8_t { empty_row, header, note };
  Reason reason = Reason::empty_row;
  std::uint32_t line = 0;
};

// Leaves only rows among the records, each with at least the layout's width. Any other record that is not
// plainly something else is the chunk's fault, so that no row is lost without a word.
std::vector<Skipped> keep_rows(Chunk& chunk, const Layout& layout);

}  // namespace hornbeam::csv
