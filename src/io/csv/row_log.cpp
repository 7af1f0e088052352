#include "io/csv/row_log.h"

#include <algorithm>
#include <memory>

#include "base/fail.h"
#include "data/limits.h"
#include "hornbeam/text.h"

namespace hornbeam::csv {

void RowLog::add(const Chunk& chunk, std::span<const Skipped> skipped) {
  if (chunk.fault) fail_at(*chunk.fault, line_, file_);
  for (const auto [reason, line] : skipped) {
    SkipCount& count = skipped_[static_cast<std::size_t>(reason)];
    count.first_line = count.count++ == 0 ? line_ + line : std::min(count.first_line, line_ + line);
  }
  const std::size_t rows = chunk.records.size();
  const std::size_t looked_at = rows == chunk.lines ? std::min<std::size_t>(rows, 1) : rows;
  for (std::size_t i = 0; i < looked_at; ++i) {
    const LineRun run{batch_rows_ + i, line_ + chunk.records[i].line};
    if (line_runs_.empty() || line_runs_.back().line + (run.row - line_runs_.back().row) != run.line)
      line_runs_.push_back(run);
  }
  rows_ += rows;
  batch_rows_ += rows;
  line_ += chunk.lines;
  if (batch_rows_ > kMaxRows)
    fail(ErrorKind::data, "{} has more than {}, which is the limit.", file_, counted(kMaxRows, "row"));
}

std::function<std::string(std::size_t)> RowLog::take_locator() {
  batch_rows_ = 0;
  auto runs = std::make_shared<const std::vector<LineRun>>(std::exchange(line_runs_, {}));
  return [runs, file = file_](std::size_t row) -> std::string {
    const auto after = std::ranges::upper_bound(*runs, row, {}, &LineRun::row);
    if (after == runs->begin()) return file;
    return fmt::format("line {} of {}", (after - 1)->line + (row - (after - 1)->row), file);
  };
}

void RowLog::report(Notices& notices) const {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kNouns = {
      {{"empty row", "empty rows"},
       {"repeat of the header", "repeats of the header"},
       {"line of notes below the table", "lines of notes below the table"}}};
  for (std::size_t reason = 0; reason < skipped_.size(); ++reason) {
    const auto [count, line] = skipped_[reason];
    if (count == 0) continue;
    notices.push_back(fmt::format("Skipped {}, {} line {} of {}.",
                                  counted(count, kNouns[reason].first, kNouns[reason].second),
                                  count == 1 ? "on" : "from", line, file_));
  }
}

}  // namespace hornbeam::csv
