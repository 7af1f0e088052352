// Rows of totals and subtotals. A label such as "Total" only makes a row a suspect, for it may be the name of
// a firm. The row is left out if its numbers are the sums or means of the rows above.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "data/survey.h"
#include "io/csv/chunk.h"
#include "io/csv/raw_column.h"

namespace hornbeam::csv {

// The position of a label such as "Total" or "North total" that only numbers follow.
std::optional<std::size_t> find_total_label(const Chunk& chunk, const Record& record);

struct Suspect {
  std::size_t row = 0;
  std::size_t label_position = 0;
  std::string label;
};
// Rows count from the chunk's first.
std::vector<Suspect> find_suspects(const Chunk& chunk);

// What a column's numbers add up to.
struct Tally {
  double sum = 0;
  std::size_t terms = 0;
  std::size_t nonzero = 0;
};

class Totals {
 public:
  struct Batch {
    std::span<const RawColumn> columns;
    std::span<const std::size_t> positions;  // of the columns in the file
    const Conventions& conventions;
    std::function<std::string(std::size_t)> locate_row;
    bool last = false;
  };

  // Chunks come in the file's order.
  void add(std::vector<Suspect> suspects, std::size_t first_row);
  // The batch's rows that are totals, ascending.
  std::vector<std::size_t> sift(const Batch& batch);
  std::size_t skipped() const { return skipped_.count; }
  void report(Notices& notices) const;

 private:
  struct Account {
    std::size_t count = 0;
    std::string first_label;
    std::string first_place;
  };

  std::vector<Suspect> suspects_;
  std::vector<Tally> closed_;  // for each column, of the rows above the last total
  std::vector<Tally> open_;    // and of those below it
  // One row that is no total shows its label to be a level, whatever others add up to by chance.
  std::set<std::string> levels_;
  Account skipped_;
  Account kept_;
};

}  // namespace hornbeam::csv
