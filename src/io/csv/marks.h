// The marks of a text are its separators and line ends. They are found a few kilobytes ahead with vectors,
// along with the stops among them: those that end a line, or a field with a quote anywhere but at its ends.
// The fields between two stops need no look at their text, or with quotes only at their first and last bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "io/csv/chunk.h"

namespace hornbeam::csv {

class Marks {
 public:
  static constexpr std::size_t kBlockBytes = 64;
  static constexpr std::size_t kWindowBytes = 64 * kBlockBytes;

  // Both lists are written several entries at a time, and so have some to spare.
  struct Window {
    std::array<std::uint32_t, kWindowBytes + kBlockBytes> places;
    std::array<std::uint32_t, kWindowBytes + kBlockBytes> stops;  // positions in `places`, and last `count`
    std::size_t count = 0;
    bool has_quotes = false;
  };

  // More than a block of zeros follows the text.
  Marks(std::string_view text, const Dialect& dialect) : text_(text), dialect_(dialect) {
    window_.stops[0] = 0;
  }

  // The place of the next mark, which must exist.
  std::size_t next() {
    while (at_ == window_.count) scan();
    stop_ += window_.stops[stop_] == at_ ? 1 : 0;
    return window_.places[at_++];
  }

  // The places of the next few marks, of which none is a stop. Some or all of them may then be skipped.
  std::span<const std::uint32_t> before_stop() const {
    return {window_.places.data() + at_, window_.stops[stop_] - at_};
  }
  bool has_quotes() const { return window_.has_quotes; }  // false if their fields have none
  void skip(std::size_t count) { at_ += count; }

 private:
  void scan();

  std::string_view text_;
  Dialect dialect_;
  std::size_t scanned_ = 0;
  std::size_t at_ = 0;
  std::size_t stop_ = 0;
  Window window_;
};

}  // namespace hornbeam::csv
