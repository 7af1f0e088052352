#include "io/csv/totals.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>

#include "data/number_text.h"
#include "hornbeam/text.h"

namespace hornbeam::csv {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t kLabelCells = 3;  // as in "2024,North,Total"
constexpr auto kLabels =
    std::to_array<std::string_view>({"total", "totals", "subtotal", "sub-total", "sum", "summe", "gesamt",
                                     "gesamtergebnis", "totale", "totaal", "suma", "итого", "合計", "合计"});

// Three bytes, without the bits in which Latin or Cyrillic capitals differ from small letters.
constexpr std::uint32_t trigram(std::string_view text) {
  const auto byte = [&](int i) { return static_cast<std::uint32_t>(static_cast<unsigned char>(text[i])); };
  return byte(0) | byte(1) << 8U | byte(2) << 16U | 0x212020U;
}

// Every row comes here, so all but a few must leave at a glance at a cell's first and last bytes.
bool could_have_label(const Chunk& chunk, const Record& record) {
  enum : std::uint8_t { kFirst = 1, kLast = 2 };
  static constexpr auto kEnds = [] {
    std::array<std::uint8_t, 256> ends{};
    for (const std::string_view label : kLabels) {
      const auto first = static_cast<unsigned char>(label.front());
      ends[first] = ends[first ^ (first < 0x80 ? 0x20U : 0U)] = kFirst;  // И starts with the byte that и does
    }
    ends[' '] = kFirst | kLast;
    for (const unsigned char last : {'l', 'L', ':'}) ends[last] |= kLast;
    return ends;
  }();
  const auto fields = chunk.fields_of(record);
  unsigned found = 0;
  for (const Field field : fields.first(std::min(fields.size(), kLabelCells))) {
    if (field.size == 0) return true;  // the label may be further on
    const std::string_view text = chunk.view(field);
    found |= (kEnds[static_cast<unsigned char>(text.front())] & kFirst) |
             (kEnds[static_cast<unsigned char>(text.back())] & kLast);
  }
  return found != 0;
}

bool could_be_label(std::string_view text) {
  static constexpr auto kStarts = [] {
    std::array<std::uint32_t, kLabels.size()> starts{};
    for (std::size_t i = 0; i < starts.size(); ++i) starts[i] = trigram(kLabels[i]);
    return starts;
  }();
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == ':')) text.remove_suffix(1);
  if (text.size() < 3) return false;
  if (trigram(text.substr(text.size() - 3)) == trigram("tal")) return true;
  return static_cast<unsigned char>(text.front()) >= 'A' && std::ranges::count(kStarts, trigram(text)) > 0;
}

bool is_label(std::string_view text) {
  std::string key = level_key(text);
  if (!key.empty() && static_cast<signed char>(key.front()) < 0) key = name_key(text);
  if (key.ends_with(':')) key.pop_back();
  return std::ranges::find(kLabels, key) != kLabels.end() || key.starts_with("total ") ||
         key.starts_with("subtotal ") || key.ends_with(" total") || key.ends_with(" subtotal");
}

// A column's cells as numbers, before its kind is settled.
class Numbers {
 public:
  Numbers(const RawColumn& column, const Conventions& conventions) : column_(&column) {
    constexpr std::size_t kMostLevels = 1000;  // more are ids or names, which take long to parse in vain
    usable_ =
        column.has_values() ? column.notation.kind == ColumnKind::number : column.texts.size() <= kMostLevels;
    if (!usable_) return;
    char mark = column.notation.decimal;
    for (const char next :
         {conventions.given_decimal, conventions.seen_decimal, conventions.likelier_decimal()})
      mark = mark != 0 ? mark : next;
    thousands_ = mark != conventions.likelier_decimal();
    for (const std::string& text : column.texts) {
      const auto number = conventions.lists_as_missing(text) ? std::nullopt : parse_written_number(text);
      of_text_.push_back(number ? number->value(mark).value_or(kMissing) : kMissing);
    }
    usable_ = column.has_values() || !std::ranges::all_of(of_text_, [](double x) { return std::isnan(x); });
  }

  double at(std::size_t row) const {
    if (!usable_) return kMissing;
    if (!column_->has_values()) return column_->codes[row] < 0 ? kMissing : of_text_[column_->codes[row]];
    if (!std::isnan(column_->values[row]))
      return thousands_ ? column_->as_thousands(row) : column_->values[row];
    const auto odd = std::ranges::lower_bound(column_->odd_cells, row, {}, &OddCell::row);
    return odd != column_->odd_cells.end() && odd->row == row ? of_text_[odd->text] : kMissing;
  }

  Tally added_to(Tally tally, std::size_t begin, std::size_t end) const {
    for (std::size_t row = begin; usable_ && row < end; ++row) {
      const double cell = at(row);
      if (!std::isnan(cell)) tally = {tally.sum + cell, tally.terms + 1, tally.nonzero + (cell != 0 ? 1 : 0)};
    }
    return tally;
  }

 private:
  const RawColumn* column_;
  std::vector<double> of_text_;
  bool usable_ = false;
  bool thousands_ = false;
};

Tally joined(const Tally& a, const Tally& b) {
  return {a.sum + b.sum, a.terms + b.terms, a.nonzero + b.nonzero};
}

// Reports round their cells, each by up to half of the last digit shown.
bool agrees(double shown, double exact, std::size_t roundings) {
  constexpr double kNoise = 1e-9;
  constexpr double kMostRounding = 0.002;
  double digit = 1;
  while (digit > kNoise && std::abs(std::remainder(shown, digit)) > digit * 1e-4) digit /= 10;
  const double slack = std::min(digit / 2 * static_cast<double>(roundings), kMostRounding * std::abs(shown));
  return std::abs(shown - exact) <= slack + kNoise * std::abs(shown);
}

// A row that only repeats the one above is a possible total, of a group of one.
enum class Verdict : std::uint8_t { refuted, possible, proven };

// A sum is harder to hit by chance than a mean, so it outweighs one number that is neither, such as a ratio.
Verdict weigh(std::span<const double> cells, std::span<const Tally> above) {
  std::size_t support = 0;
  std::size_t against = 0;
  bool repeats = false;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto [sum, terms, nonzero] = above[i];
    if (std::isnan(cells[i])) continue;
    const double mean = sum / static_cast<double>(std::max<std::size_t>(terms, 1));
    if (terms > 0 && agrees(cells[i], sum, terms)) {
      support += nonzero > 1 ? 2 : 0;
      repeats = true;
    } else if (terms > 1 && agrees(cells[i], mean, 1)) {
      support += 1;
    } else {
      ++against;
    }
  }
  if (support > against) return Verdict::proven;
  return repeats && against == 0 ? Verdict::possible : Verdict::refuted;
}

// Returns whether the cells total the open group, or else all rows above. If so, the group is closed.
Verdict close_group(std::span<const double> cells, std::vector<Tally>& closed, std::vector<Tally>& open) {
  std::vector<Tally> all(open.size());
  std::ranges::transform(closed, open, all.begin(), joined);
  const Verdict verdict = std::max(weigh(cells, open), weigh(cells, all));
  if (verdict == Verdict::refuted) return verdict;
  closed = std::move(all);
  std::ranges::fill(open, Tally{});
  return verdict;
}

}  // namespace

std::optional<std::size_t> find_total_label(const Chunk& chunk, const Record& record) {
  const auto fields = chunk.fields_of(record);
  const auto is_number = [&](Field it) { return parse_written_number(trim(chunk.view(it))).has_value(); };
  const auto is_no_word = [&](Field it) { return is_number(it) || spells_no_value(trim(chunk.view(it))); };
  for (std::size_t i = 0, seen = 0; i + 1 < fields.size() && seen < kLabelCells; ++i) {
    const std::string_view text = chunk.view(fields[i]);
    seen += text.empty() ? 0 : 1;
    if (!could_be_label(text) || !is_label(text)) continue;
    const auto rest = fields.subspan(i + 1);
    if (std::ranges::all_of(rest, is_no_word) && std::ranges::any_of(rest, is_number)) return i;
  }
  return std::nullopt;
}

std::vector<Suspect> find_suspects(const Chunk& chunk) {
  std::vector<Suspect> suspects;
  for (std::size_t row = 0; row < chunk.records.size(); ++row) {
    const Record& record = chunk.records[row];
    if (!could_have_label(chunk, record)) continue;
    if (const auto label = find_total_label(chunk, record))
      suspects.push_back({row, *label, std::string(trim(chunk.view(chunk.fields_of(record)[*label])))});
  }
  return suspects;
}

void Totals::add(std::vector<Suspect> suspects, std::size_t first_row) {
  for (Suspect& suspect : suspects) suspects_.emplace_back(std::move(suspect)).row += first_row;
}

std::vector<std::size_t> Totals::sift(const Batch& batch) {
  const std::vector<Suspect> suspects = std::exchange(suspects_, {});
  if (batch.columns.empty() || (batch.last && suspects.empty())) return {};
  std::vector<Numbers> numbers;
  numbers.reserve(batch.columns.size());
  for (const RawColumn& column : batch.columns) numbers.emplace_back(column, batch.conventions);
  closed_.resize(numbers.size());
  open_.resize(numbers.size());
  std::size_t next = 0;
  const auto add_rows_before = [&](std::size_t row) {
    for (std::size_t i = 0; i < numbers.size(); ++i) open_[i] = numbers[i].added_to(open_[i], next, row);
    next = row;
  };
  bool has_totals = skipped_.count > 0;
  std::vector<double> cells(numbers.size());
  for (const auto& [row, label_position, label] : suspects) {
    if (levels_.contains(label)) continue;
    add_rows_before(row);
    for (std::size_t i = 0; i < cells.size(); ++i)
      cells[i] = batch.positions[i] > label_position ? numbers[i].at(row) : kMissing;
    const Verdict verdict = close_group(cells, closed_, open_);
    if (verdict == Verdict::refuted) levels_.insert(label);
    next += verdict == Verdict::refuted ? 0 : 1;
    has_totals = has_totals || verdict == Verdict::proven;
  }
  if (!batch.last) add_rows_before(batch.columns.front().rows);
  std::vector<std::size_t> rows;
  for (const Suspect& suspect : suspects) {
    const bool is_total = has_totals && !levels_.contains(suspect.label);
    Account& account = is_total ? skipped_ : kept_;
    if (account.count++ == 0) account = {1, suspect.label, batch.locate_row(suspect.row)};
    if (is_total) rows.push_back(suspect.row);
  }
  return rows;
}

void Totals::report(Notices& notices) const {
  if (skipped_.count > 0) {
    notices.push_back(fmt::format("Skipped {}, {} {}.",
                                  counted(skipped_.count, "row of totals", "rows of totals"),
                                  skipped_.count == 1 ? "on" : "from", skipped_.first_place));
  }
  if (kept_.count > 0) {
    notices.push_back(fmt::format(
        "Kept {} labelled like a total ({}{} on {}), as the numbers do not show it to be one. Remove any "
        "that is.",
        counted(kept_.count, "row"), kept_.count == 1 ? "" : "the first is ", quote(kept_.first_label),
        kept_.first_place));
  }
}

}  // namespace hornbeam::csv
