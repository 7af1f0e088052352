#include "hornbeam/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "data/columns.h"
#include "data/names.h"
#include "hornbeam/dictionary.h"

namespace hornbeam {
namespace {

template <class T>
void own_cells(Column& column, std::vector<T> values) {
  auto owned = std::make_shared<const std::vector<T>>(std::move(values));
  column.rows = owned->size();
  column.cells = Strided<T>{owned->data()};
  column.owner = std::move(owned);
}

template <class T>
void read_cells(const Strided<T>& cells, std::size_t begin, std::span<double> out) {
  if (cells.stride == 1) {  // apart, so that it is vectorised
    std::transform(cells.data + begin, cells.data + begin + out.size(), out.begin(),
                   [](T cell) { return static_cast<double>(cell); });
    return;
  }
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = static_cast<double>(cells[begin + i]);
}

void read_cells(const Sparse& cells, std::size_t begin, std::span<double> out) {
  read_sparse(cells, begin, 0, out);
}

class RowTaker {
 public:
  explicit RowTaker(std::span<const std::uint32_t> rows) : rows_(rows) {}

  Column take(const Column& source) {
    Column column{.name = source.name,
                  .kind = source.kind,
                  .levels = source.levels,
                  .unit = source.unit,
                  .missing_texts = source.missing_texts,
                  .format = source.format};
    std::visit([&](const auto& cells) { take_cells(cells, source.rows, column); }, source.cells);
    return column;
  }

 private:
  static constexpr std::int32_t kNone = -1;

  template <class T>
  void take_cells(const Strided<T>& cells, std::size_t /*source_rows*/, Column& column) {
    std::vector<T> values(rows_.size());
    std::ranges::transform(rows_, values.begin(), [&](std::uint32_t row) { return cells[row]; });
    own_cells(column, std::move(values));
  }

  void take_cells(const Sparse& cells, std::size_t source_rows, Column& column) {
    if (first_use_.empty()) link_uses(source_rows);
    std::vector<std::pair<std::int32_t, double>> entries;
    for (std::size_t i = 0; i < cells.rows.size(); ++i) {
      for (auto use = first_use_[cells.rows[i]]; use != kNone; use = next_use_[use])
        entries.emplace_back(use, cells.values[i]);
    }
    std::ranges::sort(entries, {}, &std::pair<std::int32_t, double>::first);
    auto owned = std::make_shared<std::pair<std::vector<std::int32_t>, std::vector<double>>>();
    for (const auto& [row, value] : entries) {
      owned->first.push_back(row);
      owned->second.push_back(value);
    }
    column.rows = rows_.size();
    column.cells = Sparse{owned->first, owned->second.data()};
    column.owner = std::move(owned);
  }

  // Chains the places where each source row is used, so that a sparse column costs only its entries.
  void link_uses(std::size_t source_rows) {
    first_use_.assign(source_rows, kNone);
    next_use_.resize(rows_.size());
    for (std::size_t use = 0; use < rows_.size(); ++use)
      next_use_[use] = std::exchange(first_use_[rows_[use]], static_cast<std::int32_t>(use));
  }

  std::span<const std::uint32_t> rows_;
  std::vector<std::int32_t> first_use_;
  std::vector<std::int32_t> next_use_;
};

}  // namespace

Column Column::numbers(std::string name, std::vector<double> values) {
  Column column{.name = std::move(name)};
  own_cells(column, std::move(values));
  return column;
}

Column Column::categories(std::string name, std::vector<std::int32_t> codes,
                          std::vector<std::string> levels) {
  Column column{.name = std::move(name), .kind = ColumnKind::category, .levels = std::move(levels)};
  own_cells(column, std::move(codes));
  return column;
}

Column Column::texts(std::string name, const std::vector<std::string>& values) {
  Dictionary dictionary;
  std::vector<std::int32_t> codes;
  codes.reserve(values.size());
  for (const std::string& value : values) codes.push_back(value.empty() ? -1 : dictionary.code_of(value));
  return categories(std::move(name), std::move(codes), dictionary.take_texts());
}

void Column::read(std::size_t begin, std::span<double> out) const {
  std::visit([&](const auto& typed) { read_cells(typed, begin, out); }, cells);
  if (kind != ColumnKind::category) return;
  for (double& code : out) code = code < 0 ? std::numeric_limits<double>::quiet_NaN() : code;
}

std::string Table::describe_row(std::size_t row) const {
  return locate_row ? locate_row(row) : fmt::format("row {} (counting from 0)", row);
}

std::size_t Table::find(std::string_view name) const { return NameIndex(*this).find(name); }

std::optional<std::size_t> Table::try_find(std::string_view name) const {
  return NameIndex(*this).try_find(name);
}

std::vector<std::size_t> Table::find_all(std::span<const std::string> entries) const {
  return NameIndex(*this).find_all(entries);
}

Table take_rows(const Table& table, std::span<const std::uint32_t> rows) {
  Table taken{.named = table.named};
  RowTaker taker(rows);
  taken.columns.reserve(table.columns.size());
  for (const Column& column : table.columns) taken.columns.push_back(taker.take(column));
  taken.locate_row = [source = Table{.locate_row = table.locate_row},
                      origins = std::make_shared<const std::vector<std::uint32_t>>(rows.begin(), rows.end())](
                         std::size_t row) { return source.describe_row(origins->at(row)); };
  return taken;
}

Dataset take_rows(const Dataset& dataset, std::span<const std::uint32_t> rows) {
  RowTaker taker(rows);
  Dataset taken{take_rows(dataset.features, rows), taker.take(dataset.target), std::nullopt};
  if (dataset.weight) taken.weight = taker.take(*dataset.weight);
  return taken;
}

}  // namespace hornbeam
