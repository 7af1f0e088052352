// A table of texts, which prints with aligned columns at a terminal and as HTML in the report. Cells
// print as they are, so a user's text goes through `terminal_safe` first.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/model.h"

namespace hornbeam {

enum class Align : bool { left, right };

struct Grid {
  struct Heading {
    std::string text;
    Align align = Align::right;
  };
  std::vector<Heading> headings;
  std::vector<std::vector<std::string>> rows;  // a row may stop early
  std::optional<std::size_t> marked_row;       // stands out on a page

  // A very wide cell pushes its own row out of line, rather than every row off the screen.
  std::string to_text(std::size_t indent = 0) const;
};

// One number of decimals for values that are read against each other: enough for four digits of the largest,
// and for three of their spread.
class CommonDecimals {
 public:
  CommonDecimals() = default;
  explicit CommonDecimals(std::span<const double> values);
  std::string operator()(double value) const;
  // The same, but a small value among large ones keeps two digits of its own, and so never reads as zero.
  std::string telling(double value) const;

 private:
  int decimals_ = 0;
  int digits_ = 4;
  bool scientific_ = false;
};

// A row for each metric and a column for each kind of rows.
Grid figure_grid(std::span<const Figure> figures);
// An ensemble's losses after 1, 2, 5, 10, ... trees or rounds. It has no rows where fitting measured none.
Grid curve_grid(const Model& model);

}  // namespace hornbeam
