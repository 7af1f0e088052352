// Numbers distinct texts from 0, in the order in which they first appear. Most levels are short, so a text of
// up to 15 bytes is kept, hashed and compared as two words. Slots hold only codes, which lets the table be so
// empty that a look-up seldom meets another text, and so seldom takes a branch that was not predicted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hornbeam {

class Dictionary {
 public:
  static constexpr std::int32_t kNone = -1;
  static constexpr std::size_t kPaddedBytes = 16;

  std::int32_t code_of(std::string_view text);
  // Faster, where `kPaddedBytes` can be read from each text's start. An empty text gets `kNone`.
  void codes_of_padded(std::span<const std::string_view> texts, std::int32_t* codes);
  // Adds the other's texts, and returns what its codes are here.
  std::vector<std::int32_t> absorb(Dictionary other);

  std::size_t size() const { return keys_.size(); }
  std::vector<std::string> take_texts();  // and starts afresh

 private:
  // A short text's bytes, then zeros, and its size in the last byte. A long text has its hash in `head`, and
  // its position among the long texts in `tail`, with the last byte full.
  struct Key {
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
  };

  static Key key_of(std::string_view text);
  std::size_t home(Key key) const;
  void codes_of_many(std::span<const std::string_view> texts, std::int32_t* codes);
  std::int32_t code_of_short(Key key);
  template <class Text>
  std::int32_t code_of_long(std::uint64_t hash, Text&& text);
  std::int32_t add(std::size_t slot, Key key);
  void grow();

  std::vector<std::int32_t> slots_;  // a power of two of codes, or `kNone`
  std::vector<Key> keys_;            // by code
  std::vector<std::string> long_texts_;
};

}  // namespace hornbeam
