#include "predict/clocks.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/fail.h"
#include "hornbeam/text.h"

namespace hornbeam {

std::vector<Clock> find_clocks(const Model& model) {
  const std::vector<Feature>& features = model.schema.features;
  if (std::ranges::count(features, ColumnKind::date, &Feature::kind) == 0) return {};
  std::vector<bool> times(features.size());
  std::vector<bool> dates(features.size());
  const auto see = [&](std::uint32_t feature, double value) {
    constexpr double kBeyondDates = 1e12;  // a threshold out there only parts the missing from the rest
    if (std::abs(value) < kBeyondDates) (is_time_of_day(value) ? times : dates)[feature] = true;
  };
  for (const Tree& tree : model.trees) {
    for (const Node& node : tree.nodes) {
      if (node.kind() == NodeKind::threshold) see(node.feature(), node.threshold());
    }
    for (const Equation& equation : tree.equations) {
      for (const Equation::Term& term : equation.terms) see(term.feature, term.low);
    }
  }
  std::vector<Clock> clocks;
  for (std::uint32_t i = 0; i < features.size(); ++i) {
    if (features[i].kind == ColumnKind::date && times[i] != dates[i]) clocks.push_back({i, times[i]});
  }
  return clocks;
}

void check_clocks(const BoundTable& table, std::span<const Clock> clocks) {
  for (const auto [feature, time_of_day] : clocks) {
    std::array<double, 256> block{};
    for (std::size_t begin = 0; begin < table.rows(); begin += block.size()) {
      const auto cells = std::span(block).first(std::min(block.size(), table.rows() - begin));
      table.read(feature, begin, cells);
      for (std::size_t i = 0; i < cells.size(); ++i) {
        if (std::isnan(cells[i]) || is_time_of_day(cells[i]) == time_of_day) continue;
        fail(ErrorKind::data, "column {} has {} ({} in {}), but the model needs {} there.",
             quote(table.schema().features[feature].name), time_of_day ? "a date" : "a time without a date",
             format_date(cells[i]), table.table().describe_row(begin + i),
             time_of_day ? "a time of day alone" : "a date");
      }
    }
  }
}

}  // namespace hornbeam
