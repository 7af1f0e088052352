// Numbers texts in the order in which they first appear. Most levels are short, so a slot holds a text's
// length and its first and last eight bytes, which settle a match of up to sixteen without a second look.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hornbeam::python {

class LevelCoder {
 public:
  std::int32_t code(std::string_view text) {
    const Key key = key_of(text);
    Slot* slot = find(key, text);
    if (slot->code >= 0) return slot->code;
    const auto code = static_cast<std::int32_t>(levels_.size());
    *slot = {key, code};
    levels_.emplace_back(text);
    if (levels_.size() * 4 > slots_.size()) grow();
    return code;
  }

  std::vector<std::string> take_levels() { return std::move(levels_); }

 private:
  static constexpr std::size_t kWholeInKey = 16;

  struct Key {
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    std::size_t size = 0;
    bool operator==(const Key&) const = default;
  };
  struct Slot {
    Key key;
    std::int32_t code = -1;
  };

  template <class Word>
  static std::uint64_t load(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  static Key key_of(std::string_view text) {
    const char* bytes = text.data();
    const std::size_t size = text.size();
    if (size >= 8) return {load<std::uint64_t>(bytes), load<std::uint64_t>(bytes + size - 8), size};
    if (size >= 4) return {load<std::uint32_t>(bytes), load<std::uint32_t>(bytes + size - 4), size};
    if (size == 0) return {};
    return {load<std::uint8_t>(bytes) | load<std::uint8_t>(bytes + size / 2) << 8,
            load<std::uint8_t>(bytes + size - 1), size};
  }

  static std::uint64_t hash(const Key& key, std::string_view text) {
    if (key.size > kWholeInKey) return std::hash<std::string_view>()(text);
    return ((key.head + key.size) * 0xC2B2AE3D27D4EB4F ^ std::rotl(key.tail, 29)) * 0x9E3779B97F4A7C15;
  }

  // The text's slot, or the empty one where it belongs.
  Slot* find(const Key& key, std::string_view text) {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = hash(key, text) >> std::countl_zero(mask);; at = (at + 1) & mask) {
      Slot& slot = slots_[at];
      if (slot.code < 0) return &slot;
      if (slot.key == key && (key.size <= kWholeInKey || levels_[slot.code] == text)) return &slot;
    }
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 4));
    for (const Slot& slot : old) {
      if (slot.code >= 0) *find(slot.key, levels_[slot.code]) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::vector<std::string> levels_;
};

}  // namespace hornbeam::python
