#include "io/csv/reader.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "data/limits.h"
#include "hornbeam/text.h"
#include "io/csv/dialect.h"

namespace hornbeam::csv {
namespace {

constexpr std::size_t kPermille = 1000;

std::vector<std::string> names_to_expect(const CsvOptions& options, std::span<const std::string> known) {
  std::vector<std::string> names(known.begin(), known.end());
  for (const auto* list : {&options.expected, &options.used, &options.unused, &options.categorical})
    names.insert(names.end(), list->begin(), list->end());
  return names;
}

Survey survey_sample(const Chunk& sample, const Request& request, const Conventions& conventions) {
  // A few dozen cells are enough to choose how to parse, for the choice decides nothing else.
  constexpr std::size_t kSurveyed = 48;
  std::vector<std::string> texts;
  for (const Record& record : sample.records) {
    if (request.kind == ColumnKind::category || texts.size() == kSurveyed) break;
    if (request.position >= record.field_count) continue;
    const std::string_view text = bare_text(sample.view(sample.fields_of(record)[request.position]));
    if (!text.empty()) texts.emplace_back(text);
  }
  return {texts, std::vector<std::uint32_t>(texts.size(), 1), conventions, request.kind};
}

}  // namespace

Reader::Reader(std::unique_ptr<ByteSource> source, const std::string& name, const CsvOptions& options,
               std::span<const std::string> known_names)
    : chunker_(decode(std::move(source), options.encoding, name)),
      layout_(read_layout(chunker_, name, options, names_to_expect(options, known_names))),
      names_(layout_.names, name),
      conventions_{.file = name,
                   .separator = layout_.dialect.separator,
                   .given_decimal = options.decimal.value_or(0),
                   .given_date_order = options.date_order,
                   .missing = options.missing},
      executor_(options.n_jobs, options.monitor),
      line_(layout_.first_line) {
  executor_.begin_stage("Reading " + name, chunker_.progress() ? kPermille : 0);
}

void Reader::learn_from(const Survey& survey, ColumnKind kind) {
  if (kind == ColumnKind::number && conventions_.seen_decimal != ',' && survey.decimal() != 0)
    conventions_.seen_decimal = survey.decimal();
  if (kind == ColumnKind::date && !conventions_.seen_date_order)
    conventions_.seen_date_order = survey.date_order();
}

void Reader::plan(std::span<const Request> requests) {
  std::vector<Survey> surveys;
  for (const Request& request : requests)
    surveys.push_back(survey_sample(layout_.sample, request, conventions_));
  // Another column's order of day and month counts only once a column's own dates have all been seen.
  const Conventions before = conventions_;
  for (const Survey& survey : surveys) learn_from(survey, survey.kind());
  Conventions conventions = conventions_;
  conventions.seen_date_order = before.seen_date_order;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const Survey& survey = surveys[i];
    Notation notation = survey.notation(conventions, {.kind = requests[i].kind.value_or(survey.kind())});
    const bool open =
        !survey.ambiguous_number().empty() && survey.decimal() == 0 && conventions.given_decimal == 0;
    if (notation.kind == ColumnKind::category) notation = {};
    if (open) notation.decimal = 0;
    builders_.emplace_back(requests[i].position, notation, conventions_);
  }
  fetch();
}

void Reader::fetch() {
  // A chunk and its fields fit the second-level cache, unless the rows are so wide that it would hold few.
  const std::size_t bytes =
      std::clamp<std::size_t>(layout_.width() * 32, std::size_t{128} << 10, std::size_t{2} << 20);
  for (fetched_count_ = 0; fetched_count_ < kRoundChunks && !chunker_.done(); ++fetched_count_)
    chunker_.next(bytes, layout_.dialect, fetched_[fetched_count_]);
}

// Returns the round's rows.
std::size_t Reader::split_round() {
  chunk_count_ = fetched_count_;
  std::array<std::vector<Skipped>, kRoundChunks> skipped;
  executor_.for_each(chunk_count_, [&](std::size_t i, std::size_t) {
    Chunk& chunk = chunks_[i];
    chunk.text.swap(fetched_[i].text);
    chunk.last = fetched_[i].last;
    chunk.fault = fetched_[i].fault ? fetched_[i].fault : find_bad_bytes(chunk.text);
    chunk.split(layout_.dialect);
    skipped[i] = keep_rows(chunk, layout_);
  });
  const std::size_t before = rows_;
  for (std::size_t i = 0; i < chunk_count_; ++i) account_for(chunks_[i], skipped[i]);
  return rows_ - before;
}

void Reader::account_for(const Chunk& chunk, std::span<const Skipped> skipped) {
  if (chunk.fault) fail_at(*chunk.fault, line_, name());
  for (const auto [reason, line] : skipped) {
    SkipCount& count = skipped_[static_cast<std::size_t>(reason)];
    count.first_line = count.count++ == 0 ? line_ + line : std::min(count.first_line, line_ + line);
  }
  std::size_t row = rows_ - located_rows_;
  for (const Record& record : chunk.records) {
    const std::size_t line = line_ + record.line;
    if (line_runs_.empty() || line_runs_.back().line + (row - line_runs_.back().row) != line)
      line_runs_.push_back({row, line});
    ++row;
  }
  rows_ += chunk.records.size();
  line_ += chunk.lines;
  if (row > kMaxRows)
    fail(ErrorKind::data, "{} has more than {}, which is the limit.", name(), counted(kMaxRows, "row"));
}

// Memory that is never touched costs nothing, so the estimate errs on the high side.
std::size_t Reader::expected_rows() const {
  if (chunker_.done()) return rows_;
  constexpr double kMargin = 1.15;
  constexpr double kLeastProgress = 1.0 / 256;  // a file's start may be unlike the rest
  const double progress = std::clamp(chunker_.progress().value_or(0.6), kLeastProgress, 1.0);
  return static_cast<std::size_t>(static_cast<double>(rows_) * kMargin / progress);
}

void Reader::fill(std::span<ColumnBuilder> group, std::size_t rows, std::size_t expected) const {
  constexpr std::size_t kTileRows = 128;  // whose text stays in the first-level cache from column to column
  for (ColumnBuilder& builder : group) builder.reserve(rows, expected);
  for (const Chunk& chunk : round()) {
    for (std::size_t begin = 0; begin < chunk.records.size(); begin += kTileRows) {
      const auto tile =
          std::span(chunk.records).subspan(begin, std::min(kTileRows, chunk.records.size() - begin));
      for (ColumnBuilder& builder : group) builder.append(chunk, tile);
    }
  }
}

bool Reader::read_round(bool gather) {
  if (fetched_count_ == 0) return false;
  const std::size_t rows = split_round();
  const std::size_t expected = gather ? expected_rows() : rows;
  const auto permille =
      static_cast<std::size_t>(std::clamp(chunker_.progress().value_or(0), 0.0, 1.0) * kPermille);
  const std::size_t groups =
      std::min(builders_.size(), executor_.threads() == 1 ? 1 : 3 * executor_.threads());
  const auto task = [&](std::size_t index, std::size_t) {
    if (index == 0) {
      fetch();
      return;
    }
    const std::size_t begin = builders_.size() * (index - 1) / groups;
    fill(builders().subspan(begin, builders_.size() * index / groups - begin), rows, expected);
  };
  if (chunk_count_ > 1) {
    executor_.for_each(groups + 1, task);
  } else {  // too little to start threads for
    for (std::size_t index = 0; index <= groups; ++index) task(index, 0);
  }
  executor_.advance(permille - std::exchange(permille_done_, permille));
  return true;
}

std::function<std::string(std::size_t)> Reader::take_locator() {
  located_rows_ = rows_;
  return [runs = std::make_shared<const std::vector<LineRun>>(std::exchange(line_runs_, {})),
          file = name()](std::size_t row) {
    const auto after = std::ranges::upper_bound(*runs, row, {}, &LineRun::row);
    if (after == runs->begin()) return file;
    return fmt::format("line {} of {}", (after - 1)->line + (row - (after - 1)->row), file);
  };
}

Notices Reader::notices() const {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kNouns = {
      {{"empty row", "empty rows"},
       {"repeat of the header", "repeats of the header"},
       {"row of totals", "rows of totals"},
       {"line of notes below the table", "lines of notes below the table"}}};
  Notices notices = layout_.notices;
  for (std::size_t reason = 0; reason < skipped_.size(); ++reason) {
    const auto [count, line] = skipped_[reason];
    if (count == 0) continue;
    notices.push_back(fmt::format("Skipped {}, {} line {} of {}.",
                                  counted(count, kNouns[reason].first, kNouns[reason].second),
                                  count == 1 ? "on" : "from", line, name()));
  }
  return notices;
}

std::string Reader::describe(std::span<const ColumnKind> kinds) const {
  std::string parts;
  const auto add = [&](ColumnKind kind, std::string_view noun, std::string_view plural) {
    const auto count = static_cast<std::size_t>(std::ranges::count(kinds, kind));
    if (count > 0) parts += fmt::format("{}{}", parts.empty() ? "" : ", ", counted(count, noun, plural));
  };
  add(ColumnKind::number, "number", "numbers");
  add(ColumnKind::date, "date", "dates");
  add(ColumnKind::category, "category", "categories");
  std::string text =
      fmt::format("{}: {}, {} ({})", name(), counted(rows_, "row"), counted(kinds.size(), "column"), parts);
  if (layout_.dialect.separator != ',' && layout_.width() > 1)
    text += ", " + name_of_separator(layout_.dialect.separator);
  if (conventions_.seen_decimal == ',' || conventions_.given_decimal == ',') text += ", decimal commas";
  if (const auto order =
          conventions_.given_date_order ? conventions_.given_date_order : conventions_.seen_date_order)
    text += std::array{", day first", ", month first", ", year first"}[static_cast<std::size_t>(*order)];
  return layout_.header.empty() ? text + ", no header" : text;
}

}  // namespace hornbeam::csv
