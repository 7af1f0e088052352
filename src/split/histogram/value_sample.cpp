#include "split/histogram/value_sample.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <variant>

#include "base/order_key.h"

namespace hornbeam {
namespace {

// A double's bits without the sign. Those of NaN are higher still.
constexpr std::uint64_t kInfiniteMagnitude = std::uint64_t{0x7FF} << 53;

// Calls take(position in the sample, value) for every sampled cell that may not be zero.
template <class T, class Take>
void each_sampled(const Strided<T>& cells, std::span<const std::uint32_t> rows, const Take& take) {
  for (std::size_t i = 0; i < rows.size(); ++i) take(i, static_cast<double>(cells[rows[i]]));
}

template <class Take>
void each_sampled(const Sparse& cells, std::span<const std::uint32_t> rows, const Take& take) {
  auto found = rows.begin();
  for (std::size_t entry = 0; entry < cells.rows.size(); ++entry) {
    const auto row = static_cast<std::uint32_t>(cells.rows[entry]);
    found = std::lower_bound(found, rows.end(), row);
    if (found != rows.end() && *found == row) take(found - rows.begin(), cells.values[entry]);
  }
}

void sort_together(std::vector<double>& values, std::vector<std::uint64_t>& masses) {
  std::vector<hwy::K64V64> order(values.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = {.value = i, .key = order_key(values[i])};
  hwy::VQSort(order.data(), order.size(), hwy::SortAscending());
  const std::vector<double> old_values = values;
  const std::vector<std::uint64_t> old_masses = masses;
  for (std::size_t i = 0; i < order.size(); ++i) {
    values[i] = old_values[order[i].value];
    masses[i] = old_masses[order[i].value];
  }
}

// Where each bin ends. A value that outweighs a fair bin stands alone, and the others share the bins left.
std::vector<std::size_t> ends_of_bins(std::span<const std::uint64_t> masses, std::uint32_t max_bins) {
  const std::uint64_t total = std::reduce(masses.begin(), masses.end());
  const std::uint64_t heavy = masses.size() <= max_bins ? 0 : total / max_bins;
  std::uint64_t light_mass = 0;
  std::int64_t light_bins = max_bins;
  for (const std::uint64_t mass : masses) {
    light_mass += mass > heavy ? 0 : mass;
    light_bins -= mass > heavy ? 1 : 0;
  }
  std::vector<std::size_t> ends;
  for (std::size_t at = 0; at < masses.size();) {
    if (masses[at] > heavy) {
      ++at;
    } else {
      const auto shares = static_cast<std::uint64_t>(std::max<std::int64_t>(1, light_bins--));
      std::uint64_t taken = 0;
      while (at < masses.size() && masses[at] <= heavy && taken * shares < light_mass) taken += masses[at++];
      light_mass -= taken;
    }
    if (ends.size() + 1 == max_bins) at = masses.size();
    ends.push_back(at);
  }
  return ends;
}

}  // namespace

void ValueSample::collect(const BoundTable& table, std::size_t feature, std::span<const std::uint32_t> rows,
                          std::span<const std::uint32_t> masses, std::uint64_t total_mass) {
  const Cells* cells = table.plain_cells(feature);
  const Sparse* sparse = std::get_if<Sparse>(cells);
  values_.resize(sparse != nullptr ? sparse->rows.size() : rows.size());
  masses_.resize(masses.empty() ? 0 : values_.size());
  std::size_t count = 0;
  std::uint64_t other_mass = 0;
  // Without branches on the values, so that many loads from memory are under way at once.
  const auto take = [&, values = values_.data()](std::size_t i, double value) {
    const std::uint64_t mass = masses.empty() ? 1 : masses[i];
    const std::uint64_t magnitude = std::bit_cast<std::uint64_t>(value) << 1;
    values[count] = value;
    if (!masses.empty()) masses_[count] = mass;
    other_mass += mass * static_cast<std::uint64_t>(magnitude != 0);
    count += magnitude - 1 < kInfiniteMagnitude ? 1 : 0;
  };
  if (cells != nullptr) {
    std::visit([&](const auto& typed) { each_sampled(typed, rows, take); }, *cells);
  } else {
    std::vector<double> column(table.rows());
    table.read(feature, 0, column);
    each_sampled(Strided<double>{column.data()}, rows, take);
  }
  values_.resize(count);
  masses_.resize(masses.empty() ? 0 : count);
  total_mass_ = total_mass;
  zero_mass_ = total_mass - other_mass;
}

void ValueSample::move_to(std::vector<std::int64_t>& words) {
  words.insert(words.end(), {static_cast<std::int64_t>(zero_mass_), std::ssize(values_), std::ssize(masses_),
                             static_cast<std::int64_t>(total_mass_)});
  for (const double value : values_) words.push_back(std::bit_cast<std::int64_t>(value));
  words.insert(words.end(), masses_.begin(), masses_.end());
  *this = {};
}

std::span<const std::int64_t> ValueSample::absorb(std::span<const std::int64_t> words) {
  const auto values = words.subspan(4, words[1]);
  const auto masses = words.subspan(4 + values.size(), words[2]);
  zero_mass_ += words[0];
  total_mass_ += words[3];
  for (const std::int64_t bits : values) values_.push_back(std::bit_cast<double>(bits));
  masses_.insert(masses_.end(), masses.begin(), masses.end());
  return words.subspan(4 + values.size() + masses.size());
}

void ValueSample::merge_equal_values() {
  if (masses_.empty()) {
    hwy::VQSort(values_.data(), values_.size(), hwy::SortAscending());
    masses_.assign(values_.size(), 1);
  } else {
    sort_together(values_, masses_);
  }
  // Without branches, since whether a value repeats is often a toss-up.
  std::size_t distinct = 0;
  std::uint64_t running = 0;
  double previous = 0;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    distinct += values_[i] != previous ? 1 : 0;
    previous = values_[i];
    running += masses_[i];
    values_[distinct - 1] = previous;
    masses_[distinct - 1] = running;
  }
  values_.resize(distinct);
  masses_.resize(distinct);
  std::adjacent_difference(masses_.begin(), masses_.end(), masses_.begin());
  if (zero_mass_ == 0) return;
  const auto at = std::ranges::lower_bound(values_, 0.0) - values_.begin();
  values_.insert(values_.begin() + at, 0);
  masses_.insert(masses_.begin() + at, zero_mass_);
}

FeatureBins ValueSample::into_bins(std::uint32_t max_bins) {
  merge_equal_values();
  FeatureBins bins;
  std::uint64_t most = 0;
  std::size_t begin = 0;
  for (const std::size_t end : ends_of_bins(masses_, max_bins)) {
    const std::uint64_t mass = std::reduce(masses_.begin() + begin, masses_.begin() + end);
    if (mass > most) bins.common_bin = bins.count;
    most = std::max(most, mass);
    bins.lowest.push_back(values_[begin]);
    bins.highest.push_back(values_[end - 1]);
    ++bins.count;
    begin = end;
  }
  bins.common_share =
      static_cast<double>(most) / static_cast<double>(std::max<std::uint64_t>(1, total_mass_));
  return bins;
}

}  // namespace hornbeam
