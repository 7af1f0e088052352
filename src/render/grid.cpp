#include "hornbeam/grid.h"

#include <algorithm>

#include "hornbeam/render.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

// A tree's text is mostly ASCII and box drawing, whose widths need no look-up.
std::size_t cell_width(std::string_view text) {
  std::size_t width = 0;
  for (; !text.empty(); ++width) {
    const bool draws_a_box = text.size() >= 3 && text.starts_with("\xE2\x94");
    if (!draws_a_box && (text.front() < ' ' || text.front() > '~')) break;
    text.remove_prefix(draws_a_box ? 3 : 1);
  }
  return width + display_width(text);
}

}  // namespace

std::string Grid::to_text(std::size_t indent) const {
  constexpr std::size_t kWidestColumn = 100;
  std::vector<std::string> titles;
  titles.reserve(headings.size());
  for (const Heading& heading : headings) titles.push_back(heading.text);

  std::vector<std::size_t> widths(headings.size(), 0);
  std::vector<std::size_t> cell_widths;  // in the order of printing
  const auto measure = [&](const std::vector<std::string>& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t width = cell_widths.emplace_back(cell_width(row[i]));
      if (width <= kWidestColumn) widths[i] = std::max(widths[i], width);
    }
  };
  measure(titles);
  std::ranges::for_each(rows, measure);

  std::string text;
  auto next_width = cell_widths.begin();
  const auto print = [&](const std::vector<std::string>& row) {
    const std::size_t start = text.size();
    text.append(indent, ' ');
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t padding = widths[i] - std::min(widths[i], *next_width++);
      const std::size_t before = headings[i].align == Align::right ? padding : 0;
      text.append(before, ' ').append(row[i]).append(padding - before + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    if (text.size() > start) text += '\n';
  };
  print(titles);
  std::ranges::for_each(rows, print);
  return text;
}

Grid figure_grid(std::span<const Figure> figures) {
  std::vector<Sample> samples;
  Grid grid{.headings = {{"", Align::left}}};
  for (const Figure& figure : figures) {
    const auto column = static_cast<std::size_t>(std::ranges::find(samples, figure.sample) - samples.begin());
    if (column == samples.size()) {
      samples.push_back(figure.sample);
      grid.headings.push_back({std::string(name_of(figure.sample))});
    }
    const std::string metric = terminal_safe(figure.metric);
    auto row = std::ranges::find_if(grid.rows, [&](const auto& cells) { return cells.front() == metric; });
    if (row == grid.rows.end()) row = grid.rows.insert(row, {metric});
    row->resize(std::max(row->size(), column + 2));
    (*row)[column + 1] = format_figure(figure.value);
  }
  return grid;
}

}  // namespace hornbeam
