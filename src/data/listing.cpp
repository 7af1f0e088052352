#include "data/listing.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <utility>

#include "data/ranks.h"

namespace hornbeam {
namespace {

// A column is listed if no more than one row in so many differs from the rest.
constexpr std::size_t kRowsPerEntry = 4;
constexpr std::size_t kFewestColumns = 8;

template <class Rank>
std::optional<std::uint32_t> common_of(std::span<const Rank> ranks, std::uint32_t rank_count) {
  const std::size_t most_entries = ranks.size() / kRowsPerEntry;
  // Two quick ways to rule out nearly all ordinary columns.
  if (rank_count > most_entries + 2) return std::nullopt;
  std::uint32_t changes = 0;
  for (std::size_t row = 1; row < ranks.size(); ++row) changes += ranks[row] != ranks[row - 1] ? 1 : 0;
  if (changes > 2 * most_entries) return std::nullopt;
  // A rank that fills most rows has the majority in each of its bits.
  Rank common = 0;
  for (std::uint64_t bit = 1; bit < rank_count; bit *= 2) {
    std::uint32_t set = 0;
    for (const Rank rank : ranks) set += (rank & static_cast<Rank>(bit)) != 0 ? 1 : 0;
    if (set > ranks.size() / 2) common |= static_cast<Rank>(bit);
  }
  if (static_cast<std::size_t>(std::ranges::count(ranks, common)) + most_entries < ranks.size())
    return std::nullopt;
  return common;
}

// Of a column that is to be listed. Two levels are searched as numbers are, but more have subsets.
std::optional<std::uint32_t> common_rank(const RankedColumn& column, std::size_t rows) {
  if (column.sparse) return column.unlisted_rank;
  if (column.categorical && (column.rank_count() > 3 || column.has_missing)) return std::nullopt;
  return with_ranks(column.ranks.data(), column.width, [&](const auto* ranks) {
    return common_of(std::span(ranks, rows), column.rank_count());
  });
}

// The column's entries in order, with ranks in place of groups.
void find_entries(const RankedColumn& column, std::uint32_t common, std::size_t rows,
                  std::vector<std::uint64_t>& entries) {
  const std::size_t stored = column.sparse ? column.listed_rows.size() : rows;
  entries.clear();
  with_ranks(column.ranks.data(), column.width, [&](const auto* ranks) {
    for (std::uint32_t i = 0; i < stored; ++i) {
      if (ranks[i] != common)
        entries.push_back(Listing::entry(ranks[i], column.sparse ? column.listed_rows[i] : i));
    }
  });
  if (!std::ranges::is_sorted(entries)) hwy::VQSort(entries.data(), entries.size(), hwy::SortAscending());
}

void finish(Listing& listing, std::size_t features) {
  listing.blocks.resize((features + 63) / 64);
  for (std::size_t column = listing.columns.size(); column-- > 0;) {
    const std::uint32_t feature = listing.columns[column].feature;
    listing.blocks[feature / 64].present |= std::uint64_t{1} << feature % 64;
    listing.blocks[feature / 64].first_column = column;
  }
  listing.columns.push_back({.first_group = static_cast<std::uint32_t>(listing.groups.size()),
                             .first_entry = listing.entries.size()});
  listing.anchors.resize(listing.groups.size());
  for (std::size_t i = 0; i < listing.groups.size(); ++i) {
    const auto [rank, column] = listing.groups[i];
    listing.anchors[i] =
        listing.columns[column + (rank < listing.columns[column].common_rank ? 0 : 1)].first_group;
  }
}

void append_column(Listing& listing, std::uint32_t feature, std::uint32_t common,
                   std::span<const std::uint64_t> entries_by_rank) {
  const auto column = static_cast<std::uint32_t>(listing.columns.size());
  listing.columns.push_back(
      {feature, common, static_cast<std::uint32_t>(listing.groups.size()), listing.entries.size()});
  std::uint32_t rank = common;
  for (const std::uint64_t entry : entries_by_rank) {
    if (Listing::group_of(entry) != rank) listing.groups.push_back({rank = Listing::group_of(entry), column});
    listing.entries.push_back(
        Listing::entry(static_cast<std::uint32_t>(listing.groups.size() - 1), Listing::row_of(entry)));
  }
}

// The part's entries are in order, but still name the groups of the whole. Whether an entry starts a group or
// a column cannot be guessed, so each one is written as if it did.
void renumber(Listing& part, const Listing& whole) {
  part.groups.resize(std::min(part.entries.size(), whole.groups.size()) + 1);
  part.columns.resize(std::min(part.entries.size(), whole.column_count()) + 1);
  std::uint32_t groups = 0;
  std::uint32_t columns = 0;
  std::uint32_t last_group = ~0U;
  std::uint32_t last_column = ~0U;
  for (std::size_t i = 0; i < part.entries.size(); ++i) {
    const std::uint32_t group = Listing::group_of(part.entries[i]);
    const auto [rank, column] = whole.groups[group];
    part.columns[columns] = {whole.columns[column].feature, whole.columns[column].common_rank, groups, i};
    columns += column != std::exchange(last_column, column) ? 1 : 0;
    part.groups[groups] = {rank, columns - 1};
    groups += group != std::exchange(last_group, group) ? 1 : 0;
    part.entries[i] = Listing::entry(groups - 1, Listing::row_of(part.entries[i]));
  }
  part.groups.resize(groups);
  part.columns.resize(columns);
}

}  // namespace

std::size_t Listing::find(std::uint32_t feature) const {
  const Block& block = blocks[feature / 64];
  const std::uint64_t bit = std::uint64_t{1} << feature % 64;
  if ((block.present & bit) == 0) return column_count();
  return block.first_column + static_cast<std::size_t>(std::popcount(block.present & (bit - 1)));
}

std::shared_ptr<const ListedTable> ListedTable::of(const RankedTable& table) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> commons;
  for (std::uint32_t feature = 0; feature < table.columns.size(); ++feature) {
    if (const auto common = common_rank(table.columns[feature], table.rows))
      commons.emplace_back(feature, *common);
  }
  if (commons.size() < std::max(kFewestColumns, table.columns.size() / 2)) return nullptr;
  const auto listed = std::make_shared<ListedTable>();
  listed->listed_.assign(table.columns.size(), 0);
  listed->whole_.rows = table.rows;
  std::vector<std::uint64_t> entries;
  for (const auto& [feature, common] : commons) {
    listed->listed_[feature] = 1;
    find_entries(table.columns[feature], common, table.rows, entries);
    if (!entries.empty()) append_column(listed->whole_, feature, common, entries);
  }
  finish(listed->whole_, table.columns.size());
  listed->index_by_row();
  return listed;
}

void ListedTable::index_by_row() {
  row_starts_.assign(whole_.rows + 1, 0);
  for (const std::uint64_t entry : whole_.entries) ++row_starts_[Listing::row_of(entry)];
  std::partial_sum(row_starts_.begin(), row_starts_.end(), row_starts_.begin());
  groups_by_row_.resize(whole_.entries.size());
  for (const std::uint64_t entry : whole_.entries)
    groups_by_row_[--row_starts_[Listing::row_of(entry)]] = Listing::group_of(entry);
}

Listing ListedTable::part(std::span<const std::uint32_t> ids,
                          std::span<const std::uint32_t> row_of_id) const {
  const auto groups_of = [&](std::uint32_t id) {
    const std::uint32_t row = row_of_id.empty() ? id : row_of_id[id];
    return std::span(groups_by_row_).subspan(row_starts_[row], row_starts_[row + 1] - row_starts_[row]);
  };
  std::size_t count = 0;
  for (const std::uint32_t id : ids) count += groups_of(id).size();
  Listing part{.rows = ids.size(), .entries = std::vector<std::uint64_t>(count)};
  std::uint64_t* next = part.entries.data();
  for (const std::uint32_t id : ids) {
    for (const std::uint32_t group : groups_of(id)) *next++ = Listing::entry(group, id);
  }
  hwy::VQSort(part.entries.data(), count, hwy::SortAscending());
  renumber(part, whole_);
  finish(part, listed_.size());
  return part;
}

}  // namespace hornbeam
