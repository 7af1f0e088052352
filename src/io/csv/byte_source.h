// The bytes of a file, of standard input or of memory, with gzip undone and the text made UTF-8.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace hornbeam::csv {

class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  // Fills at least part of `out`, which has room for a few characters, and returns 0 only at the end.
  virtual std::size_t read(std::span<char> out) = 0;
  // The share of the source that has been read, where its length is known.
  virtual std::optional<double> progress() const = 0;
};

// What messages call a path.
std::string name_of_path(const std::string& path);

std::unique_ptr<ByteSource> open_file(const std::string& path);
std::unique_ptr<ByteSource> open_memory(std::string_view bytes);  // borrows them
// An empty encoding is UTF-8, which needs no decoding.
std::unique_ptr<ByteSource> decode(std::unique_ptr<ByteSource> source, const std::string& encoding,
                                   const std::string& name);

}  // namespace hornbeam::csv
