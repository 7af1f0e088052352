// Reads a file's rows into column builders. Each thread takes the next chunk, splits it, learns in its turn
// which rows of the table the chunk holds, and parses it straight into those. So a chunk's text is only ever
// in one core's cache, and errors come in the file's order.
#pragma once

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
#include "io/csv/row_log.h"
#include "io/csv/totals.h"

namespace hornbeam::csv {

struct Request {
  std::size_t position = 0;
  std::optional<ColumnKind> kind;  // where the caller knows it
};

// The column names in all the options, as they were given.
std::vector<std::string> names_given(const CsvOptions& options, std::span<const std::string> further = {});

class Reader {
 public:
  using Visit = std::function<void(const Chunk&)>;

  Reader(std::unique_ptr<ByteSource> source, const std::string& name, const CsvOptions& options,
         std::span<const std::string> known_names);

  const std::string& name() const { return conventions_.file; }
  const Layout& layout() const { return layout_; }
  const NameIndex& names() const { return names_; }
  const Conventions& conventions() const { return conventions_; }
  Conventions& conventions() { return conventions_; }  // to be changed only between batches
  // On threads, unless the file is too short to start them for.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task);

  // Sets up a builder for each request, from what the first rows show.
  void plan(std::span<const Request> requests);
  std::span<ColumnBuilder> builders() { return builders_; }

  void read_all();
  // Reads a few megabytes, and shows `visit` their chunks in order. Returns false if no row was left.
  bool read_batch(const Visit& visit);
  std::size_t rows() const { return log_.rows() - totals_.skipped(); }

  struct Batch {
    std::vector<RawColumn> columns;  // one for each builder
    std::function<std::string(std::size_t)> locate_row;
  };
  // The rows since the last call, without those that are totals.
  Batch end_batch();
  // Those totals, counted among the rows that `visit` saw.
  std::span<const std::size_t> batch_totals() const { return batch_totals_; }

  Notices notices() const;
  std::string describe(std::span<const ColumnKind> kinds) const;

 private:
  struct Pass;

  std::size_t chunk_bytes() const;
  void read(std::size_t most_chunks, const Visit& visit);
  bool read_chunk(Pass& pass, std::size_t lane);
  void make_room(std::size_t used, std::size_t expected);

  Chunker chunker_;
  Layout layout_;
  NameIndex names_;
  Conventions conventions_;
  Executor executor_;
  RowLog log_;
  Totals totals_;
  std::vector<std::size_t> batch_totals_;

  std::vector<Chunk> chunks_;  // one for each lane
  std::vector<ColumnBuilder> builders_;
  std::vector<Stretch> stretches_;
  std::size_t capacity_ = 0;  // the builders', in rows
  std::size_t permille_done_ = 0;
};

}  // namespace hornbeam::csv
