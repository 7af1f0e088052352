#include "io/csv/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "hornbeam/text.h"
#include "io/csv/dialect.h"
#include "io/csv/turns.h"

namespace hornbeam::csv {
namespace {

constexpr std::size_t kPermille = 1000;

Survey survey_sample(const Chunk& sample, const Request& request, const Conventions& conventions) {
  // A few dozen cells are enough to choose how to parse, for the choice decides nothing else.
  constexpr std::size_t kSurveyed = 48;
  Dictionary texts;
  std::vector<std::uint32_t> counts;
  std::size_t cells = 0;
  for (const Record& record : sample.records) {
    if (request.kind == ColumnKind::category || cells == kSurveyed) break;
    if (request.position >= record.field_count) continue;
    const std::string_view text = bare_text(sample.view(sample.fields_of(record)[request.position]));
    if (text.empty()) continue;
    const auto code = static_cast<std::size_t>(texts.code_of(text));
    counts.resize(texts.size());
    ++counts[code];
    ++cells;
  }
  return {texts.take_texts(), counts, conventions, request.kind};
}

// Memory that is never touched costs nothing, so the estimate errs on the high side.
std::size_t expected_rows(std::size_t rows, double share_done) {
  constexpr double kMargin = 1.15;
  constexpr double kLeastShare = 1.0 / 1024;  // a file's start may be unlike the rest
  return static_cast<std::size_t>(static_cast<double>(rows) * kMargin /
                                  std::clamp(share_done, kLeastShare, 1.0));
}

// A tile's text stays in the first-level cache from column to column.
void fill(std::span<ColumnBuilder> builders, std::size_t lane, const Chunk& chunk, std::size_t first_row) {
  for (const ColumnBuilder& builder : builders) builder.expect(first_row, first_row + chunk.records.size());
  for (std::size_t begin = 0; begin < chunk.records.size(); begin += kTileRows) {
    const auto tile =
        std::span(chunk.records).subspan(begin, std::min(kTileRows, chunk.records.size() - begin));
    for (ColumnBuilder& builder : builders) builder.fill(lane, chunk, tile, first_row + begin);
  }
}

}  // namespace

std::vector<std::string> names_given(const CsvOptions& options, std::span<const std::string> further) {
  std::vector<std::string> names(further.begin(), further.end());
  for (const auto* list : {&options.expected, &options.used, &options.unused, &options.categorical})
    names.insert(names.end(), list->begin(), list->end());
  return names;
}

Reader::Reader(std::unique_ptr<ByteSource> source, const std::string& name, const CsvOptions& options,
               std::span<const std::string> known_names)
    : chunker_(decode(std::move(source), options.encoding, name)),
      layout_(read_layout(chunker_, name, options, names_given(options, known_names))),
      names_(layout_.names, name),
      conventions_{.file = name,
                   .separator = layout_.dialect.separator,
                   .given_decimal = options.decimal.value_or(0),
                   .given_date_order = options.date_order,
                   .missing = options.missing},
      executor_(options.n_jobs, options.monitor),
      log_(name, layout_.first_line) {
  constexpr std::size_t kMostLanes = 16;  // more would wait for the source
  chunks_.resize(chunker_.ends_within(2 * chunk_bytes()) ? 1 : std::min(executor_.threads(), kMostLanes));
  executor_.begin_stage("Reading " + name, chunker_.progress() ? kPermille : 0);
}

void Reader::plan(std::span<const Request> requests) {
  std::vector<Survey> surveys;
  for (const Request& request : requests)
    surveys.push_back(survey_sample(layout_.sample, request, conventions_));
  // Another column's order of day and month counts only once a column's own dates have all been seen.
  const Conventions before = conventions_;
  for (const Survey& survey : surveys) conventions_.learn_from(survey, survey.kind());
  Conventions conventions = conventions_;
  conventions.seen_date_order = before.seen_date_order;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const Survey& survey = surveys[i];
    Notation notation = survey.notation(conventions, {.kind = requests[i].kind.value_or(survey.kind())});
    const bool open = survey.decimal() == 0 && conventions.given_decimal == 0 &&
                      (conventions.seen_decimal == 0 || !survey.ambiguous_number().empty());
    // Days recur, so where they are slow to parse it pays to parse each text once.
    const bool by_text =
        !requests[i].kind && notation.kind == ColumnKind::date && survey.has_only_written_days();
    if (notation.kind == ColumnKind::category || by_text) notation = {};
    if (open) notation.decimal = 0;
    builders_.emplace_back(requests[i].position, notation, conventions_, chunks_.size());
  }
}

void Reader::for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (chunks_.size() > 1) {
    executor_.for_each(count, [&](std::size_t index, std::size_t) { task(index); });
    return;
  }
  for (std::size_t index = 0; index < count; ++index) {
    executor_.checkpoint();
    task(index);
  }
}

// A chunk and its fields fit the second-level cache, unless the rows are so wide that it would hold few.
std::size_t Reader::chunk_bytes() const {
  return std::clamp<std::size_t>(layout_.width() * 128, std::size_t{96} << 10, std::size_t{2} << 20);
}

struct Reader::Pass {
  std::size_t most_chunks;
  const Visit& visit;
  std::atomic<std::size_t> chunks = 0;
  Turns source;
  Turns log;
  std::shared_mutex cells;  // shared to fill the builders, and held alone to grow them
};

void Reader::make_room(std::size_t used, std::size_t expected) {
  capacity_ = std::max(log_.batch_rows(), expected);
  for (ColumnBuilder& builder : builders_) builder.grow(used, capacity_);
}

bool Reader::read_chunk(Pass& pass, std::size_t lane) {
  Chunk& chunk = chunks_[lane];
  const std::size_t turn = pass.chunks++;
  if (!pass.source.wait_for(turn)) return false;
  const bool more = !chunker_.done() && turn < pass.most_chunks;
  if (more) chunker_.next(chunk_bytes(), layout_.dialect, chunk);
  const std::optional<double> progress = chunker_.progress();
  pass.source.pass();
  if (!more) return false;

  if (!chunk.fault) chunk.fault = find_bad_bytes(chunk.text);
  chunk.split(layout_.dialect);
  const std::vector<Skipped> skipped = keep_rows(chunk, layout_);
  std::vector<Suspect> suspects = find_suspects(chunk);

  if (!pass.log.wait_for(turn)) return false;
  const std::size_t first_row = log_.batch_rows();
  log_.add(chunk, skipped);
  totals_.add(std::move(suspects), first_row);
  stretches_.push_back({lane, chunk.records.size()});
  if (pass.visit) pass.visit(chunk);
  if (log_.batch_rows() > capacity_) {
    const std::scoped_lock growing(pass.cells);
    const double done = pass.visit ? static_cast<double>(turn + 1) / static_cast<double>(pass.most_chunks)
                                   : progress.value_or(0.5);
    make_room(first_row, chunk.last ? 0 : expected_rows(log_.batch_rows(), done));
  }
  const auto permille = static_cast<std::size_t>(std::clamp(progress.value_or(0), 0.0, 1.0) * kPermille);
  executor_.advance(permille - std::exchange(permille_done_, permille));
  const std::shared_lock filling(pass.cells);
  pass.log.pass();

  fill(builders_, lane, chunk, first_row);
  return true;
}

void Reader::read(std::size_t most_chunks, const Visit& visit) {
  Pass pass{most_chunks, visit};
  for_each(chunks_.size(), [&](std::size_t lane) {
    try {
      while (read_chunk(pass, lane)) executor_.checkpoint();
    } catch (...) {
      pass.source.give_up();
      pass.log.give_up();
      throw;
    }
  });
}

void Reader::read_all() { read(SIZE_MAX, {}); }

bool Reader::read_batch(const Visit& visit) {
  constexpr std::size_t kBatchBytes = std::size_t{2} << 20;
  constexpr std::size_t kFewestChunks = 4;
  while (log_.batch_rows() == 0 && !chunker_.done())
    read(std::max(kBatchBytes / chunk_bytes(), kFewestChunks), visit);
  return log_.batch_rows() > 0;
}

Reader::Batch Reader::end_batch() {
  Batch batch{std::vector<RawColumn>(builders_.size()), log_.take_locator()};
  for_each(builders_.size(), [&](std::size_t i) { batch.columns[i] = builders_[i].take(stretches_); });
  stretches_.clear();
  capacity_ = 0;
  std::vector<std::size_t> positions(builders_.size());
  std::ranges::transform(builders_, positions.begin(), &ColumnBuilder::position);
  batch_totals_ = totals_.sift({batch.columns, positions, conventions_, batch.locate_row, chunker_.done()});
  if (batch_totals_.empty()) return batch;
  for (RawColumn& column : batch.columns) column.erase_rows(batch_totals_);
  batch.locate_row = [locate = batch.locate_row, totals = batch_totals_](std::size_t row) {
    for (const std::size_t total : totals) row += total <= row ? 1 : 0;
    return locate(row);
  };
  return batch;
}

Notices Reader::notices() const {
  Notices notices = layout_.notices;
  log_.report(notices);
  totals_.report(notices);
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
      fmt::format("{}: {}, {} ({})", name(), counted(rows(), "row"), counted(kinds.size(), "column"), parts);
  if (layout_.dialect.separator != ',' && layout_.width() > 1)
    text += ", " + name_of_separator(layout_.dialect.separator);
  if (conventions_.seen_decimal == ',' || conventions_.given_decimal == ',') text += ", decimal commas";
  if (const auto order =
          conventions_.given_date_order ? conventions_.given_date_order : conventions_.seen_date_order)
    text += fmt::format(", {} first", first_part(*order));
  return layout_.header.empty() ? text + ", no header" : text;
}

}  // namespace hornbeam::csv
