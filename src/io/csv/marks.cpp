#include "io/csv/marks.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/csv/marks.cpp"
#include <hwy/foreach_target.h>  // before any other Highway header

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hornbeam::csv::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// A bit for each of the block's bytes that is one of the two.
HWY_INLINE std::uint64_t find_bytes(const char* block, char one, char other) {
  const hn::CappedTag<std::uint8_t, Marks::kBlockBytes> tag;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < Marks::kBlockBytes; i += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(block + i));
    const auto found = hn::Or(hn::Eq(bytes, hn::Set(tag, static_cast<std::uint8_t>(one))),
                              hn::Eq(bytes, hn::Set(tag, static_cast<std::uint8_t>(other))));
    bits |= hn::BitsFromMask(tag, found) << i;
  }
  return bits;
}

// Writes the place of each of the block's marks, and returns their number.
HWY_INLINE std::size_t list_places(std::uint64_t marks, std::size_t block, std::uint32_t* out) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  const std::uint64_t lane_bits = (std::uint64_t{1} << hn::Lanes(tag)) - 1;
  std::size_t count = 0;
  for (std::size_t i = 0; i < Marks::kBlockBytes; i += hn::Lanes(tag)) {
    const std::uint64_t bits = marks >> i & lane_bits;
    const auto places = hn::Add(hn::Iota(tag, i), hn::Set(tag, static_cast<std::uint32_t>(block)));
    hn::StoreU(hn::CompressBits(places, reinterpret_cast<const std::uint8_t*>(&bits)), tag, out + count);
    count += hwy::PopCount(bits);
  }
  return count;
}

// Writes each stop's position among all marks, of which `earlier` precede the block. Writing two at a time
// makes the loop's length predictable.
HWY_INLINE std::size_t list_stops(std::uint64_t stops, std::uint64_t marks, std::size_t earlier,
                                  std::uint32_t* out) {
  const std::size_t count = hwy::PopCount(stops);
  do {
    for (int i = 0; i < 2; ++i, stops &= stops - 1)
      *out++ = static_cast<std::uint32_t>(earlier + hwy::PopCount(marks & ~stops & (stops - 1)));
  } while (stops != 0);
  return count;
}

void scan_window(const char* text, std::size_t begin, std::size_t end, Dialect dialect,
                 Marks::Window& window) {
  std::size_t count = 0;
  std::size_t stops = 0;
  std::uint64_t any_quotes = 0;
  std::uint64_t after_mark = 0;  // 1 if the last block ended with a mark
  std::uint64_t unfinished = 0;  // 1 if the field that the last block left open has an inner quote
  for (std::size_t block = begin; block < end; block += Marks::kBlockBytes) {
    const std::uint64_t line_ends = find_bytes(text + block, '\n', '\r');
    const std::uint64_t marks = line_ends | find_bytes(text + block, dialect.separator, dialect.separator);
    const std::uint64_t quotes = find_bytes(text + block, dialect.quote, dialect.quote);
    const std::uint64_t before_mark =
        marks >> 1 | static_cast<std::uint64_t>(text[block + Marks::kBlockBytes] == dialect.separator) << 63;
    const std::uint64_t field_ends = dialect.backslash ? 0 : marks << 1 | after_mark | before_mark;
    // Added to the ones between the marks, a field's inner quotes carry into the mark that ends it.
    const std::uint64_t inner = (quotes & ~field_ends) | unfinished;
    const std::uint64_t carried = ~marks + inner;
    unfinished = carried < inner ? 1 : 0;
    after_mark = marks >> 63;
    any_quotes |= quotes;
    stops += list_stops(line_ends | (carried & marks), marks, count, &window.stops[stops]);
    count += list_places(marks, block, &window.places[count]);
  }
  window.has_quotes = any_quotes != 0;
  window.count = count;
  window.stops[stops] = static_cast<std::uint32_t>(count);
}

}  // namespace
}  // namespace hornbeam::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam::csv {

HWY_EXPORT(scan_window);

// Only `next` comes here, so a field that began in an earlier window is never taken for a plain one.
void Marks::scan() {
  const std::size_t end = std::min(scanned_ + kWindowBytes, text_.size());
  HWY_DYNAMIC_DISPATCH(scan_window)(text_.data(), scanned_, end, dialect_, window_);
  scanned_ = end;
  at_ = 0;
  stop_ = 0;
}

}  // namespace hornbeam::csv
#endif
