// Cuts a source into chunks, reading no further ahead than it must.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "io/csv/byte_source.h"
#include "io/csv/chunk.h"

namespace hornbeam::csv {

class Chunker {
 public:
  explicit Chunker(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  // Whole lines from the start of what is left: enough to judge the file by, or all of it.
  std::string_view head();
  void skip_bytes(std::size_t count) { pending_.erase(0, count); }
  void skip_byte_order_mark();
  void skip_line();

  // Sets the chunk's text to about `bytes` bytes. The last chunk holds the file's last few lines together.
  void next(std::size_t bytes, const Dialect& dialect, Chunk& chunk);
  bool ends_within(std::size_t bytes);
  bool done() const { return ended_ && pending_.empty(); }
  // The share of the source that chunks have taken, where its length is known.
  std::optional<double> progress() const;

 private:
  void fill(std::string& text, std::size_t size);

  std::unique_ptr<ByteSource> source_;
  std::string pending_;
  std::size_t bytes_read_ = 0;
  bool ended_ = false;
};

}  // namespace hornbeam::csv
