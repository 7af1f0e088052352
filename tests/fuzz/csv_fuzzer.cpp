// Any bytes give either an `Error` or a table that can be trained on and then scored from the same bytes.
// The input's last byte chooses the options.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "hornbeam/csv.h"
#include "hornbeam/error.h"
#include "hornbeam/infer_schema.h"

namespace hornbeam {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

CsvOptions options_from(std::uint8_t bits) {
  CsvOptions options{.n_jobs = 1};
  if (bits < 0x80) return options;
  if ((bits & 1) != 0) options.encoding = "utf-16le";
  if ((bits & 2) != 0) options.separator = ' ';
  if ((bits & 4) != 0) options.decimal = ',';
  if ((bits & 8) != 0) options.header = (bits & 16) != 0;
  if ((bits & 16) != 0) options.skip = 1;
  if ((bits & 32) != 0) options.date_order = DateOrder::ymd;
  if ((bits & 64) != 0) options.categorical = {"a"};
  if ((bits & 64) != 0) options.missing = {"a", "-1", "1.000", "2024-01-01"};
  return options;
}

void check_table(const Table& table) {
  for (const Column& column : table.columns) {
    require(column.rows == table.rows());
    std::vector<double> cells(column.rows);
    column.read(0, cells);
    for (const double cell : cells)
      require(column.kind != ColumnKind::category || !(cell >= static_cast<double>(column.levels.size())));
  }
}

// Scoring takes a path, so the bytes go to a file in memory.
std::string path_of(std::string_view bytes) {
  static const int file = memfd_create("csv", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return "/dev/fd/" + std::to_string(file);
}

void train_and_score(std::string_view bytes, const CsvOptions& options) {
  Notices notices;
  const Table table = parse_csv(bytes, "input", options, notices).table;
  check_table(table);
  const Dataset data = make_dataset(table, {.target = table.columns.back().name}, notices);
  const Schema schema = infer_schema(data, Parameters(Learner::tree, guess_task(data.target)), notices);
  const std::string path = path_of(bytes);
  CsvBatches batches(path, schema, {"*"}, options);
  while (const auto batch = batches.next()) {
    check_table(batch->table);
    CsvWriter writer(true);
    for (const std::string& text : batch->kept.front()) writer.text(text);
    require(writer.buffer().find('\x1b') == std::string::npos);
  }
  batches.notices();
  check_table(read_csv(path, schema, options, notices).table);
}

}  // namespace
}  // namespace hornbeam

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  try {
    hornbeam::train_and_score({reinterpret_cast<const char*>(data), size - 1},
                              hornbeam::options_from(data[size - 1]));
  } catch (const hornbeam::Error& error) {
    hornbeam::require(std::string_view(error.what()).find('\x1b') == std::string_view::npos);
  }
  return 0;
}
