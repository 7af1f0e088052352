// Collects one column's cells from several threads at once. Each thread works in a lane of its own and fills
// rows of its own; what the lanes found is joined in the rows' order, so no result depends on the threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/survey.h"
#include "hornbeam/dictionary.h"
#include "hornbeam/text.h"
#include "io/csv/chunk.h"
#include "io/csv/raw_column.h"
#include "io/csv/short_numbers.h"

namespace hornbeam::csv {

// Consecutive rows that one lane filled.
struct Stretch {
  std::size_t lane = 0;
  std::size_t rows = 0;
};

class ColumnBuilder {
 public:
  ColumnBuilder(std::size_t position, const Notation& notation, const Conventions& conventions,
                std::size_t lanes);

  std::size_t position() const { return position_; }
  // Keeps the first `used` rows. No lane may be filling meanwhile.
  void grow(std::size_t used, std::size_t capacity);
  void expect(std::size_t begin, std::size_t end) const;  // rows that are about to be filled
  // Takes from one to `kTileRows` records.
  void fill(std::size_t lane, const Chunk& chunk, std::span<const Record> records, std::size_t first_row);
  // The cells since the last call.
  RawColumn take(std::span<const Stretch> stretches);
  // Later cells are parsed as the earlier ones turned out to be written.
  void adopt(const Notation& notation);

 private:
  struct Tile;
  struct Doubts {
    std::size_t first_row = 0;
    std::uint64_t rows = 0;  // a bit for each
  };
  struct alignas(64) Lane {
    Dictionary dictionary;
    std::vector<OddCell> odd_cells;
    std::string last_odd_text;  // such as "NA", which is not worth parsing twice
    std::size_t empty_cells = 0;
    Evidence evidence;
    std::vector<Doubts> doubts;
  };

  void fill_codes(Lane& lane, const Chunk& chunk, std::span<const Record> records, std::size_t first_row);
  void fill_numbers(Lane& lane, Tile& tile);
  void fill_others(Lane& lane, const Tile& tile);  // dates and percentages
  double read_value(Lane& lane, std::string_view text, std::size_t row) const;

  std::size_t position_;
  const Conventions* conventions_;
  RawColumn column_;
  std::vector<double> missing_values_;
  std::vector<Lane> lanes_;
};

// A cell's text without its outer spaces, or Excel's ="007" around it.
inline std::string_view bare_text(std::string_view cell) {
  const auto is_plain = [](char c) { return static_cast<signed char>(c) > '"'; };
  if (cell.empty() || (is_plain(cell.front()) && is_plain(cell.back()))) [[likely]]
    return cell;
  cell = trim(cell);
  return cell.size() >= 3 && cell.starts_with("=\"") && cell.ends_with('"') ? cell.substr(2, cell.size() - 3)
                                                                            : cell;
}

}  // namespace hornbeam::csv
