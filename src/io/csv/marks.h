// The marks of a text are its separators and line ends. They are found a few kilobytes ahead with vectors,
// along with the stops among them: those that end a line, or a field with a quote in it. The fields between
// two stops need no look at their text.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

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
  };

  // A block of zeros follows the text.
  Marks(std::string_view text, char separator, char quote)
      : text_(text), separator_(separator), quote_(quote) {
    window_.stops[0] = 0;
  }

  // The place of the next mark, which must exist.
  std::size_t next() {
    while (at_ == window_.count) scan();
    stop_ += window_.stops[stop_] == at_ ? 1 : 0;
    return window_.places[at_++];
  }

  // Takes the places of some marks before the next stop, or of none.
  std::span<const std::uint32_t> take_plain() {
    const std::span<const std::uint32_t> plain(window_.places.data() + at_, window_.stops[stop_] - at_);
    at_ += plain.size();
    return plain;
  }

 private:
  void scan();

  std::string_view text_;
  char separator_;
  char quote_;
  std::size_t scanned_ = 0;
  std::size_t at_ = 0;
  std::size_t stop_ = 0;
  Window window_;
};

}  // namespace hornbeam::csv
