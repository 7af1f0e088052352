#include "data/pooled.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include "base/fail.h"
#include "base/random.h"
#include "data/columns.h"
#include "data/interpret.h"
#include "data/levels.h"
#include "data/limits.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

template <class T>
void sort_distinct(std::vector<T>& items) {
  if (!std::ranges::is_sorted(items)) std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

std::size_t words_for(std::size_t bytes) { return (bytes + 7) / 8; }

// Every process's texts, sorted and distinct. Each travels as its length and then its bytes.
std::vector<std::string> gather_texts(std::span<const std::string_view> own, Collective* cluster) {
  std::vector<std::int64_t> words;
  for (const std::string_view text : own) {
    words.push_back(std::ssize(text));
    const std::size_t at = words.size();
    words.resize(at + words_for(text.size()), 0);
    std::memcpy(words.data() + at, text.data(), text.size());
  }
  words = gather(cluster, std::move(words));
  std::vector<std::string_view> all;
  for (std::size_t at = 0; at < words.size(); at += 1 + words_for(all.back().size())) {
    all.emplace_back(reinterpret_cast<const char*>(words.data() + at + 1), words[at]);
  }
  sort_distinct(all);
  return {all.begin(), all.end()};
}

// Pooling the texts of an id would copy the whole column to every process.
void check_poolable(const Column& column, std::span<const std::string_view> own, Collective* cluster) {
  if (pooled_count(own.size(), cluster) <= kMaxLevels) return;
  std::vector<std::int64_t> hashes(own.size());
  std::ranges::transform(own, hashes.begin(), std::hash<std::string_view>());
  if (pooled_distinct(std::move(hashes), cluster) <= kMaxLevels) return;
  fail(ErrorKind::data,
       "column {} has more than {}, which is the limit on a cluster. Leave it out, or convert it to numbers "
       "or dates.",
       quote(column.name), counted(kMaxLevels, "distinct text"));
}

}  // namespace

std::size_t pooled_count(std::size_t own, Collective* cluster) {
  auto count = static_cast<std::int64_t>(own);
  if (cluster != nullptr) cluster->sum(std::span(&count, 1));
  return static_cast<std::size_t>(count);
}

std::size_t pooled_distinct(std::vector<std::int64_t> keys, Collective* cluster) {
  constexpr std::size_t kKeysInSlice = 1 << 19;
  sort_distinct(keys);
  if (cluster == nullptr) return keys.size();
  std::vector<std::vector<std::int64_t>> slices(1 + pooled_count(keys.size(), cluster) / kKeysInSlice);
  for (const std::int64_t key : keys) slices[subkey(key, 0) % slices.size()].push_back(key);
  std::size_t distinct = 0;
  for (std::size_t i = 0; i < slices.size(); ++i) {
    std::vector<std::int64_t> slice = gather(cluster, std::move(slices[i]));
    if (i % cluster->size() != cluster->rank()) continue;
    sort_distinct(slice);
    distinct += slice.size();
  }
  return pooled_count(distinct, cluster);
}

std::vector<std::uint32_t> pool_levels(Column& column, Collective* cluster) {
  std::vector<std::uint32_t> own_counts = count_levels(column);
  if (cluster == nullptr) return own_counts;
  std::vector<std::string_view> used;
  for (std::size_t i = 0; i < own_counts.size(); ++i) {
    if (own_counts[i] > 0) used.emplace_back(column.levels[i]);
  }
  check_poolable(column, used, cluster);
  std::vector<std::string> levels = gather_texts(used, cluster);
  std::vector<std::int64_t> counts(levels.size(), 0);
  std::vector<std::int32_t> new_code(own_counts.size(), kMissingCode);
  for (std::size_t i = 0; i < own_counts.size(); ++i) {
    if (own_counts[i] == 0) continue;
    new_code[i] =
        static_cast<std::int32_t>(std::ranges::lower_bound(levels, column.levels[i]) - levels.begin());
    counts[new_code[i]] += own_counts[i];
  }
  cluster->sum(counts);
  column =
      Column::categories(column.name, translate_codes(column, new_code, kMissingCode), std::move(levels));
  return {counts.begin(), counts.end()};
}

void agree_on_kinds(std::span<Column> columns, Collective& cluster) {
  std::vector<std::int32_t> with_dates(columns.size(), 0);
  std::vector<std::int32_t> with_levels(columns.size(), 0);
  for (std::size_t at = 0; at < columns.size(); ++at) {
    with_dates[at] = columns[at].kind == ColumnKind::date && has_values(columns[at]) ? 1 : 0;
    with_levels[at] = columns[at].kind == ColumnKind::category && has_values(columns[at]) ? 1 : 0;
  }
  cluster.sum(with_dates);
  cluster.sum(with_levels);
  for (std::size_t at = 0; at < columns.size(); ++at) {
    Column& column = columns[at];
    if (with_levels[at] > 0) {
      if (column.kind != ColumnKind::category) column = as_categories(column);
      continue;
    }
    if (column.kind == ColumnKind::category) column = Column::numbers(column.name, read_all(column));
    column.kind = with_dates[at] > 0 ? ColumnKind::date : ColumnKind::number;
  }
}

}  // namespace hornbeam
