// Building the report's HTML. Every text is escaped on the way in, and the page forbids itself scripts and
// requests, so a slip in that could still do no harm.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "hornbeam/grid.h"

namespace hornbeam {

class Page {
 public:
  Page(std::string_view title, std::string_view subtitle, std::string_view verdict);

  void section(std::string_view heading);
  void paragraph(std::string_view text);
  void list(std::span<const std::string> items);
  // A cell breaks at its line ends where it must break.
  void table(const Grid& grid);
  // Side by side where there is room.
  void charts(std::span<const std::string> pictures);
  void chart_beside_table(std::string_view svg, const Grid& grid);
  // Scrolls sideways rather than shrink past reading.
  void wide_picture(std::string_view svg);

  std::string finish() const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace hornbeam
