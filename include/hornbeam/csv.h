// Delimited text files as people really save them. The reader works out the separator, the header and each
// column's kind, says what it assumed, and stops with the name of the flag that settles whatever is truly
// ambiguous. The path "-" is standard input, and gzip is undone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/monitor.h"
#include "hornbeam/schema.h"
#include "hornbeam/table.h"

namespace hornbeam {

// An empty optional leaves the choice to the file's contents. Messages name the flags given here.
struct CsvOptions {
  std::string encoding;                  // --encoding: a name that iconv knows; empty is UTF-8
  std::optional<char> separator;         // --separator
  std::optional<char> decimal;           // --decimal: '.' or ','
  std::optional<bool> header;            // --header, --no-header
  std::optional<std::size_t> skip;       // --skip: the number of lines above the table
  std::optional<DateOrder> date_order;   // --date-order dmy|mdy|ymd
  std::vector<std::string> missing;      // --missing: further texts that stand for a missing value
  std::vector<std::string> categorical;  // --categorical-features: read as categories whatever they hold
  // Columns that the caller will not use (--ignore), and, unless empty, the only ones that it will
  // (--features with the target, weight and exposure). The others keep their place and name but are not
  // parsed, so that nothing in them can stop the reading: all their cells are missing.
  std::vector<std::string> unused;
  std::vector<std::string> used;
  std::vector<std::string> expected;  // names that the header must hold, such as the target's
  // The target, where it is known to hold classes: then every word in it is a label, even among numbers.
  std::optional<std::string> labels;
  std::optional<std::int32_t> n_jobs;
  Monitor monitor;
};

struct CsvTable {
  Table table;
  // "credit.csv: 4,454 rows, 14 columns (9 numbers, 5 categories), semicolons, decimal commas"
  std::string description;
};

CsvTable read_csv(const std::string& path, const CsvOptions& options, Notices& notices);
// Reads the columns that the schema knows as it knows them, target included: for test and validation files.
CsvTable read_csv(const std::string& path, const Schema& schema, const CsvOptions& options, Notices& notices);
// Reads a file's bytes from memory. Messages call it `name`.
CsvTable parse_csv(std::string_view bytes, const std::string& name, const CsvOptions& options,
                   Notices& notices);

struct CsvBatch {
  // The schema's features and exposure. Its levels are already the schema's, so scoring it raises no notice.
  Table table;
  std::vector<std::vector<std::string>> kept;  // for each kept column, every row's text as the file has it
};

// A file to score, a few megabytes at a time, so that memory does not grow with its length.
class CsvBatches {
 public:
  // Borrows the schema, and fails at once if the file lacks one of its features or a column to keep.
  // To keep "*" is to keep every column.
  CsvBatches(const std::string& path, const Schema& schema, const std::vector<std::string>& keep,
             const CsvOptions& options);
  ~CsvBatches();
  CsvBatches(const CsvBatches&) = delete;
  CsvBatches& operator=(const CsvBatches&) = delete;

  const std::vector<std::string>& kept_names() const;  // as the file spells them
  std::optional<CsvBatch> next();                      // nothing after the last row
  // These cover the rows so far, with one notice for a column however many batches it concerns.
  Notices notices() const;
  std::string description() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// What the columns of a table are for. Names are matched as by `Table::find`.
struct Roles {
  std::string target;
  std::optional<std::string> weight;
  std::optional<std::string> exposure;  // stays among the features' table even if `features` omits it
  std::vector<std::string> features;    // empty for all other columns
  std::vector<std::string> ignore;
};

// Rows without a target are left out, and a notice counts them. Messages still name the file's lines.
Dataset make_dataset(const Table& table, const Roles& roles, Notices& notices);

// Classification for text, booleans and a few small whole numbers; otherwise regression.
Task guess_task(const Column& target);

// Builds comma-separated text in memory; the caller writes `buffer()` out and clears it as it sees fit.
class CsvWriter {
 public:
  // Text that a spreadsheet would run as a formula gets a leading apostrophe. At a terminal, control codes
  // are shown as escapes too.
  explicit CsvWriter(bool for_terminal = false) : for_terminal_(for_terminal) {}

  void text(std::string_view cell);
  void number(double cell);  // the shortest that reads back the same; NaN is an empty cell
  void end_row();

  const std::string& buffer() const { return buffer_; }
  void clear() { buffer_.clear(); }

 private:
  void begin_cell();

  bool for_terminal_;
  std::size_t cells_in_row_ = 0;
  std::size_t row_begin_ = 0;
  std::string buffer_;
};

}  // namespace hornbeam
