// Random streams are keyed by what they are for (seed, tree, node, row), never shared, so that no result
// depends on which thread asks first. The generator is SplitMix64, because the standard library's engines
// are slow to seed and its distributions differ between vendors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace hornbeam {

// The key of a stream's n-th substream, which also serves as its n-th random word.
constexpr std::uint64_t subkey(std::uint64_t key, std::uint64_t n) {
  std::uint64_t z = key + (n + 1) * 0x9E3779B97F4A7C15ULL;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ULL;
  z = (z ^ z >> 27) * 0x94D049BB133111EBULL;
  return z ^ z >> 31;
}

class Random {
 public:
  // The odd constant keeps a stream's words apart from the keys of its substreams.
  explicit Random(std::uint64_t key) : key_(key ^ 0xD1B54A32D192ED03ULL) {}

  std::uint64_t next() { return subkey(key_, drawn_++); }
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  std::uint32_t below(std::size_t bound) {
    return static_cast<std::uint32_t>(static_cast<__uint128_t>(next()) * bound >> 64);
  }

  template <class T>
  void shuffle(std::span<T> items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t key_;
  std::uint64_t drawn_ = 0;
};

}  // namespace hornbeam
