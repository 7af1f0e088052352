#include "data/fingerprint.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <span>

#include "base/executor.h"
#include "base/random.h"

namespace hornbeam {
namespace {

// The answers and a few features tell tables apart, at a cost that a fit does not notice.
constexpr std::size_t kMostFeatures = 6;
constexpr std::size_t kRowsAtOnce = 256;
constexpr std::size_t kRowsInATask = 1 << 16;

// In single precision, because two readers of one file may differ in a number's last bits.
void mix(std::span<const double> cells, std::uint64_t* hashes) {
  for (const double cell : cells) {
    const std::uint32_t bits = std::bit_cast<std::uint32_t>(static_cast<float>(cell) + 0.0F);
    *hashes = (*hashes + (std::isnan(cell) ? 1 : bits)) * 0x9E3779B97F4A7C15ULL;
    ++hashes;
  }
}

std::uint64_t sum_of_rows(const BoundTable& table, const Targets& targets, std::size_t first,
                          std::size_t last) {
  const std::size_t features = table.schema().features.size();
  const std::size_t chosen = std::min(features, kMostFeatures);
  std::uint64_t sum = 0;
  for (std::size_t begin = first; begin < last; begin += kRowsAtOnce) {
    const std::size_t count = std::min(kRowsAtOnce, last - begin);
    std::array<std::uint64_t, kRowsAtOnce> hashes{};
    std::array<double, kRowsAtOnce> cells{};
    mix(std::span(targets.values).subspan(begin, count), hashes.data());
    for (std::size_t i = 0; i < chosen; ++i) {
      table.read(i * features / chosen, begin, {cells.data(), count});
      mix({cells.data(), count}, hashes.data());
    }
    for (std::size_t i = 0; i < count; ++i) sum += (subkey(hashes[i], 0) >> 34) + 1;
  }
  return sum;
}

}  // namespace

std::uint64_t fingerprint(const BoundTable& table, const Targets& targets, Executor* executor) {
  const std::size_t rows = targets.rows();
  if (executor == nullptr || rows <= kRowsInATask) return sum_of_rows(table, targets, 0, rows);
  std::atomic<std::uint64_t> sum = 0;
  executor->for_each((rows + kRowsInATask - 1) / kRowsInATask, [&](std::size_t task, std::size_t) {
    sum += sum_of_rows(table, targets, task * kRowsInATask, std::min(rows, (task + 1) * kRowsInATask));
  });
  return sum;
}

}  // namespace hornbeam
