// From a table to a dataset and its task.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "data/columns.h"
#include "data/levels.h"
#include "data/names.h"
#include "hornbeam/csv.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

// Features keep the table's order, so that the order of a list of names never changes the model.
std::vector<bool> choose_features(const NameIndex& index, const Roles& roles, std::size_t target) {
  std::vector<bool> chosen(index.names().size(), roles.features.empty());
  const auto exclude = [&](std::size_t position, std::string_view role) {
    if (chosen[position] && !roles.features.empty())
      fail(ErrorKind::usage, "column {} cannot be both a feature and {}.", quote(index.names()[position]),
           role);
    chosen[position] = false;
  };
  for (const std::size_t position : index.find_all(roles.features)) chosen[position] = true;
  exclude(target, "the target");
  if (roles.weight) exclude(index.find(*roles.weight), "the weight");
  for (const std::size_t position : index.find_all(roles.ignore)) chosen[position] = false;
  if (roles.exposure) chosen[index.find(*roles.exposure)] = true;
  if (chosen[target])
    fail(ErrorKind::usage, "column {} cannot be both the exposure and the target.", quote(roles.target));
  return chosen;
}

Dataset drop_rows_without_target(Dataset data, Notices& notices) {
  const std::vector<double> targets = read_all(data.target);
  const auto is_missing = [](double target) { return std::isnan(target); };
  const auto first = static_cast<std::size_t>(std::ranges::find_if(targets, is_missing) - targets.begin());
  if (first == targets.size()) return data;
  std::vector<std::uint32_t> rows;
  for (std::size_t row = 0; row < targets.size(); ++row) {
    if (!is_missing(targets[row])) rows.push_back(static_cast<std::uint32_t>(row));
  }
  if (rows.empty()) fail(ErrorKind::data, "the target {} is missing in every row.", quote(data.target.name));
  const std::size_t dropped = targets.size() - rows.size();
  notices.push_back(fmt::format("Left out {} with a missing target {} ({}{}).", counted(dropped, "row"),
                                quote(data.target.name), dropped > 1 ? "the first is " : "",
                                data.features.describe_row(first)));
  return take_rows(data, rows);
}

}  // namespace

Dataset make_dataset(const Table& table, const Roles& roles, Notices& notices) {
  const NameIndex index(table);
  const std::size_t target = index.find(roles.target);
  Dataset data{{.named = table.named, .locate_row = table.locate_row}, table.columns[target], std::nullopt};
  if (roles.weight) data.weight = table.columns[index.find(*roles.weight)];
  const std::vector<bool> chosen = choose_features(index, roles, target);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i]) data.features.columns.push_back(table.columns[i]);
  }
  return drop_rows_without_target(std::move(data), notices);
}

Task guess_task(const Column& target) {
  if (target.kind == ColumnKind::category) return Task::classification;
  constexpr std::size_t kMostLabels = 10;
  constexpr std::size_t kRowsPerLabel = 3;  // a label that does not recur is more likely a measurement
  const std::vector<std::string> values = as_categories(target, kMostLabels + 1).levels;
  const auto is_whole = [](const std::string& text) {
    return text.find_first_not_of("-0123456789") == text.npos;
  };
  const bool few =
      values.size() <= 2 || (values.size() <= kMostLabels && values.size() * kRowsPerLabel <= target.rows);
  const bool labels = target.kind == ColumnKind::number && few && std::ranges::all_of(values, is_whole);
  return labels ? Task::classification : Task::regression;
}

}  // namespace hornbeam
