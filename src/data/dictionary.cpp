#include "hornbeam/dictionary.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <utility>

namespace hornbeam {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::size_t kShort = 15;
constexpr std::size_t kCachedSlots = std::size_t{1} << 16;
constexpr std::size_t kAhead = 32;  // look-ups whose slots are fetched together
constexpr int kSizeShift = 56;
constexpr std::uint64_t kLong = std::uint64_t{0xff} << kSizeShift;

template <class Word>
std::uint64_t load(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof(Word));
  return word;
}

// Up to eight bytes, by loads that may overlap but read none beyond them.
std::uint64_t load_exactly(const char* bytes, std::size_t size) {
  if (size >= 4) return load<std::uint32_t>(bytes) | load<std::uint32_t>(bytes + size - 4) << 8 * (size - 4);
  const auto byte = [&](std::size_t at) { return load<std::uint8_t>(bytes + at) << 8 * at; };
  return size == 0 ? 0 : byte(0) | byte(size / 2) | byte(size - 1);
}

// Both halves of a wide product, so that every bit of the key reaches the low bits that choose a slot.
std::size_t mix(std::uint64_t head, std::uint64_t tail) {
  const auto product = __uint128_t{head ^ 0x9e3779b97f4a7c15} * (tail ^ 0xbf58476d1ce4e5b9);
  const auto folded = static_cast<std::uint64_t>(product ^ product >> 64);
  return folded ^ folded >> 32;
}

// A table that fits a cache may as well be emptier.
std::size_t slots_for(std::size_t texts) {
  constexpr std::size_t kFewest = 32;
  constexpr std::size_t kSmall = std::size_t{1} << 12;
  constexpr std::size_t kLarge = std::size_t{1} << 18;
  return std::max({kFewest, std::min(16 * texts, kSmall), std::min(4 * texts, kLarge), 2 * texts});
}

}  // namespace

inline std::int32_t Dictionary::code_of_short(Key key) {
  const std::size_t last = slots_.size() - 1;
  std::size_t at = mix(key.head, key.tail) & last;
  for (; slots_[at] != kNone; at = (at + 1) & last) {
    const Key& known = keys_[static_cast<std::size_t>(slots_[at])];
    if (((known.head ^ key.head) | (known.tail ^ key.tail)) == 0) [[likely]]
      return slots_[at];
  }
  return add(at, key);
}

template <class Text>
std::int32_t Dictionary::code_of_long(std::uint64_t hash, Text&& text) {
  const std::size_t last = slots_.size() - 1;
  std::size_t at = hash & last;
  for (; slots_[at] != kNone; at = (at + 1) & last) {
    const Key& known = keys_[static_cast<std::size_t>(slots_[at])];
    if (known.head == hash && known.tail >= kLong && long_texts_[known.tail - kLong] == text)
      return slots_[at];
  }
  long_texts_.emplace_back(std::forward<Text>(text));
  return add(at, {hash, kLong + long_texts_.size() - 1});
}

// A long text's position is left out.
Dictionary::Key Dictionary::key_of(std::string_view text) {
  const std::size_t size = text.size();
  if (size > kShort) return {std::hash<std::string_view>()(text), kLong};
  const char* bytes = text.data();
  if (size <= 8) return {load_exactly(bytes, size), size << kSizeShift};
  const std::uint64_t rest = load<std::uint64_t>(bytes + size - 8) >> 8 * (16 - size);
  return {load<std::uint64_t>(bytes), rest | size << kSizeShift};
}

std::size_t Dictionary::home(Key key) const {
  return (key.tail >= kLong ? key.head : mix(key.head, key.tail)) & (slots_.size() - 1);
}

std::int32_t Dictionary::code_of(std::string_view text) {
  if (slots_.empty()) grow();
  const Key key = key_of(text);
  return key.tail >= kLong ? code_of_long(key.head, text) : code_of_short(key);
}

// In a table that fits no cache, one look-up after another would each wait for memory.
void Dictionary::codes_of_many(std::span<const std::string_view> texts, std::int32_t* codes) {
  for (std::size_t begin = 0; begin < texts.size(); begin += kAhead) {
    const auto some = texts.subspan(begin, std::min(kAhead, texts.size() - begin));
    std::array<Key, kAhead> keys;
    for (std::size_t i = 0; i < some.size(); ++i) {
      keys[i] = key_of(some[i]);
      hwy::Prefetch(&slots_[home(keys[i])]);
    }
    for (std::size_t i = 0; i < some.size(); ++i) {
      if (some[i].empty()) {
        *codes++ = kNone;
      } else {
        *codes++ = keys[i].tail >= kLong ? code_of_long(keys[i].head, some[i]) : code_of_short(keys[i]);
      }
    }
  }
}

// Masks cut the texts to their sizes, since a branch on those could not be predicted.
void Dictionary::codes_of_padded(std::span<const std::string_view> texts, std::int32_t* codes) {
  static constexpr std::array<std::uint64_t, 4> kOnesThenZeros = {UINT64_MAX, UINT64_MAX, 0, 0};
  if (slots_.empty()) grow();
  if (slots_.size() > kCachedSlots) return codes_of_many(texts, codes);
  for (const std::string_view text : texts) {
    const std::size_t size = text.size();
    if (size - 1 >= kShort) [[unlikely]] {
      *codes++ = size == 0 ? kNone : code_of(text);
      continue;
    }
    const char* mask = reinterpret_cast<const char*>(kOnesThenZeros.data()) + kPaddedBytes - size;
    const auto word = [&](std::size_t at) {
      return load<std::uint64_t>(text.data() + at) & load<std::uint64_t>(mask + at);
    };
    *codes++ = code_of_short({word(0), word(8) | size << kSizeShift});
  }
}

std::vector<std::int32_t> Dictionary::absorb(Dictionary other) {
  if (slots_.empty()) grow();
  other.slots_ = std::vector<std::int32_t>();
  std::vector<std::int32_t> codes(other.size());
  for (std::size_t code = 0; code < codes.size(); ++code) {
    if (code + kAhead < codes.size()) hwy::Prefetch(&slots_[home(other.keys_[code + kAhead])]);
    const Key key = other.keys_[code];
    codes[code] = key.tail >= kLong ? code_of_long(key.head, std::move(other.long_texts_[key.tail - kLong]))
                                    : code_of_short(key);
  }
  return codes;
}

std::vector<std::string> Dictionary::take_texts() {
  slots_ = std::vector<std::int32_t>();
  Dictionary taken = std::exchange(*this, {});
  if (taken.long_texts_.size() == taken.size()) return std::move(taken.long_texts_);
  std::vector<std::string> texts;
  texts.reserve(taken.size());
  for (const Key key : taken.keys_) {
    if (key.tail >= kLong) {
      texts.push_back(std::move(taken.long_texts_[key.tail - kLong]));
    } else {
      texts.emplace_back(std::bit_cast<std::array<char, sizeof(Key)>>(key).data(), key.tail >> kSizeShift);
    }
  }
  return texts;
}

std::int32_t Dictionary::add(std::size_t slot, Key key) {
  const auto code = static_cast<std::int32_t>(keys_.size());
  keys_.push_back(key);
  slots_[slot] = code;
  if (slots_for(keys_.size()) > slots_.size()) grow();
  return code;
}

void Dictionary::grow() {
  const std::size_t leap = slots_.size() < kCachedSlots / 2 ? 4 * slots_.size() : 0;  // to rehash less often
  slots_ = std::vector<std::int32_t>();
  slots_.assign(std::max(leap, std::bit_ceil(slots_for(keys_.size()))), kNone);
  const std::size_t last = slots_.size() - 1;
  for (std::size_t code = 0; code < keys_.size(); ++code) {
    std::size_t at = home(keys_[code]);
    while (slots_[at] != kNone) at = (at + 1) & last;
    slots_[at] = static_cast<std::int32_t>(code);
  }
}

}  // namespace hornbeam
