// Reads a file's rows into column builders, a round of chunks at a time. Threads first split one chunk each,
// and then each fill a group of columns from all the chunks, while one fetches the next round. A column is
// only ever filled by one thread, in the file's order, so no result depends on the threads.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/executor.h"
#include "data/names.h"
#include "data/survey.h"
#include "hornbeam/csv.h"
#include "io/csv/chunker.h"
#include "io/csv/column_builder.h"
#include "io/csv/layout.h"
#include "io/csv/rows.h"

namespace hornbeam::csv {

struct Request {
  std::size_t position = 0;
  std::optional<ColumnKind> kind;  // where the caller knows it
};

class Reader {
 public:
  Reader(std::unique_ptr<ByteSource> source, const std::string& name, const CsvOptions& options,
         std::span<const std::string> known_names);

  const std::string& name() const { return conventions_.file; }
  const Layout& layout() const { return layout_; }
  const NameIndex& names() const { return names_; }
  const Conventions& conventions() const { return conventions_; }
  Executor& executor() { return executor_; }

  // Sets up a builder for each request, from what the first rows show.
  void plan(std::span<const Request> requests);
  std::span<ColumnBuilder> builders() { return builders_; }
  // Lets one column's evidence settle what is ambiguous in others.
  void learn_from(const Survey& survey, ColumnKind kind);

  // Returns false once the file has ended. With `gather`, builders expect to hold all the file's rows.
  bool read_round(bool gather);
  std::span<const Chunk> round() const { return std::span(chunks_).first(chunk_count_); }
  std::size_t rows() const { return rows_; }

  // Names the lines of the rows since the last call.
  std::function<std::string(std::size_t)> take_locator();
  Notices notices() const;
  std::string describe(std::span<const ColumnKind> kinds) const;

 private:
  static constexpr std::size_t kRoundChunks = 12;

  // From `row` on, rows are on consecutive lines.
  struct LineRun {
    std::size_t row;
    std::size_t line;
  };
  struct SkipCount {
    std::size_t count = 0;
    std::size_t first_line = 0;
  };

  void fetch();
  std::size_t split_round();
  void account_for(const Chunk& chunk, std::span<const Skipped> skipped);
  void fill(std::span<ColumnBuilder> group, std::size_t rows, std::size_t expected) const;
  std::size_t expected_rows() const;

  Chunker chunker_;
  Layout layout_;
  NameIndex names_;
  Conventions conventions_;
  Executor executor_;
  std::vector<ColumnBuilder> builders_;

  std::array<Chunk, kRoundChunks> chunks_;
  std::array<Chunk, kRoundChunks> fetched_;  // texts only
  std::size_t chunk_count_ = 0;
  std::size_t fetched_count_ = 0;

  std::size_t rows_ = 0;
  std::size_t line_ = 0;  // on which the next chunk starts
  std::size_t located_rows_ = 0;
  std::vector<LineRun> line_runs_;
  std::array<SkipCount, 4> skipped_;  // by reason
  std::size_t permille_done_ = 0;
};

}  // namespace hornbeam::csv
