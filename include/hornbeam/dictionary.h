// Numbers distinct texts from 0, in the order in which they first appear. Most levels are short, so a slot
// holds a summary of its text that settles equality for up to 16 bytes without a second cache miss.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hornbeam {

class Dictionary {
 public:
  std::int32_t code_of(std::string_view text) {
    if (2 * texts_.size() >= slots_.size()) [[unlikely]]
      grow();
    const Summary summary = summarise(text);
    for (std::size_t at = home(summary);; at = (at + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[at];
      if (slot.code < 0) [[unlikely]]
        return add(slot, summary, text);
      if (slot.head == summary.head && slot.tail == summary.tail && slot.size == summary.size &&
          (text.size() <= kSummarised || texts_[static_cast<std::size_t>(slot.code)] == text))
        return slot.code;
    }
  }

  std::size_t size() const { return texts_.size(); }
  std::vector<std::string> take_texts();  // and starts afresh

 private:
  static constexpr std::size_t kSummarised = 16;

  struct Summary {
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    std::uint32_t size = 0;
  };
  struct Slot {
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    std::uint32_t size = 0;
    std::int32_t code = -1;
  };

  template <class Word>
  static std::uint64_t load(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof(Word));
    return word;
  }

  // Two loads that may overlap cover every byte, and read none beyond the text.
  static Summary summarise(std::string_view text) {
    const char* bytes = text.data();
    const auto size = static_cast<std::uint32_t>(text.size());
    if (size > kSummarised) return {load<std::uint64_t>(bytes), std::hash<std::string_view>()(text), size};
    if (size >= 8) return {load<std::uint64_t>(bytes), load<std::uint64_t>(bytes + size - 8), size};
    if (size >= 4) return {load<std::uint32_t>(bytes), load<std::uint32_t>(bytes + size - 4), size};
    if (size == 0) return {};
    return {load<std::uint8_t>(bytes) | load<std::uint8_t>(bytes + size / 2) << 8,
            load<std::uint8_t>(bytes + size - 1), size};
  }

  std::size_t home(const Summary& summary) const {
    constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
    constexpr std::uint64_t kOtherOdd = 0xbf58476d1ce4e5b9;
    const std::uint64_t mixed = (summary.head + summary.size) * kOdd + summary.tail * kOtherOdd;
    return ((mixed ^ mixed >> 32) * kOdd) >> shift_;
  }

  std::int32_t add(Slot& slot, const Summary& summary, std::string_view text);
  void grow();

  std::vector<Slot> slots_;  // a power of two, at most half full
  int shift_ = 0;
  std::vector<std::string> texts_;
};

}  // namespace hornbeam
