// Reading a file to score, a batch at a time.
#include <algorithm>
#include <numeric>

#include "hornbeam/csv.h"
#include "io/csv/finish.h"

namespace hornbeam {

struct CsvBatches::State {
  State(const std::string& path, const Schema& schema, const CsvOptions& options)
      : reader(csv::open_file(path), csv::name_of_path(path), csv::options_for(schema, options),
               schema.columns),
        wanted(csv::wanted_for(reader, schema, exposure)) {}

  csv::Reader reader;
  Feature exposure;
  std::vector<csv::Wanted> wanted;
  std::vector<std::size_t> kept;
  std::vector<std::string> kept_names;
};

CsvBatches::CsvBatches(const std::string& path, const Schema& schema, const std::vector<std::string>& keep,
                       const CsvOptions& options)
    : state_(std::make_unique<State>(path, schema, options)) {
  const NameIndex& names = state_->reader.names();
  if (std::ranges::find(keep, "*") != keep.end() && !names.has_exactly("*")) {
    state_->kept.resize(names.names().size());
    std::iota(state_->kept.begin(), state_->kept.end(), 0);
  } else {
    state_->kept = names.find_all(keep);
  }
  for (const std::size_t position : state_->kept) state_->kept_names.push_back(names.names()[position]);
  csv::plan_columns(state_->reader, state_->wanted, names.try_find(schema.target));
}

CsvBatches::~CsvBatches() = default;

const std::vector<std::string>& CsvBatches::kept_names() const { return state_->kept_names; }

std::optional<CsvBatch> CsvBatches::next() {
  CsvBatch batch{.kept = std::vector<std::vector<std::string>>(state_->kept.size())};
  const auto keep = [&](const csv::Chunk& chunk) {
    for (std::size_t i = 0; i < batch.kept.size(); ++i) {
      for (const csv::Record& row : chunk.records)
        batch.kept[i].emplace_back(chunk.view(chunk.fields_of(row)[state_->kept[i]]));
    }
  };
  if (!state_->reader.read_batch(keep)) return std::nullopt;
  batch.table = csv::take_table(state_->reader, state_->wanted);
  for (std::vector<std::string>& cells : batch.kept) {
    csv::close_gaps(std::span(cells), state_->reader.batch_totals());
    cells.resize(cells.size() - state_->reader.batch_totals().size());
  }
  if (batch.table.rows() == 0) return next();  // it held only totals
  return batch;
}

Notices CsvBatches::notices() const { return csv::notices_of(state_->reader, state_->wanted); }

std::string CsvBatches::description() const {
  std::vector<ColumnKind> kinds;
  for (const csv::Wanted& column : state_->wanted) kinds.push_back(column.feature->kind);
  return state_->reader.describe(kinds);
}

}  // namespace hornbeam
