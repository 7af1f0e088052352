// The account of a file's lines: which became rows, and which were skipped and why.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/table.h"
#include "io/csv/chunk.h"
#include "io/csv/rows.h"

namespace hornbeam::csv {

class RowLog {
 public:
  RowLog(std::string file, std::size_t first_line) : file_(std::move(file)), line_(first_line) {}

  // Chunks come in the file's order. A chunk's fault becomes an error here.
  void add(const Chunk& chunk, std::span<const Skipped> skipped);
  std::size_t rows() const { return rows_; }
  std::size_t batch_rows() const { return batch_rows_; }

  // Names the lines of the batch's rows, and starts a new batch.
  std::function<std::string(std::size_t)> take_locator();
  void report(Notices& notices) const;

 private:
  // From `row` on, rows are on consecutive lines.
  struct LineRun {
    std::size_t row;
    std::size_t line;
  };
  struct SkipCount {
    std::size_t count = 0;
    std::size_t first_line = 0;
  };

  std::string file_;
  std::size_t line_;  // on which the next chunk starts
  std::size_t rows_ = 0;
  std::size_t batch_rows_ = 0;
  std::vector<LineRun> line_runs_;
  std::array<SkipCount, 3> skipped_;  // by reason
};

}  // namespace hornbeam::csv
