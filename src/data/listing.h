// The columns that are mostly one value, as lists of the rows that differ. In a table of such columns a
// split peels off only a few rows, so trees are very deep, and a search must not pay for the common cells.
//
// An *entry* is an uncommon cell, and a *group* is a column's entries of one rank. A listing holds the
// entries of some rows, by column and then by rank. Which columns are listed follows from their values alone,
// not from whether they came in a sparse matrix.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace hornbeam {

struct RankedTable;

struct Listing {
  struct Column {
    std::uint32_t feature = 0;
    std::uint32_t common_rank = 0;
    std::uint32_t first_group = 0;
    std::size_t first_entry = 0;
  };
  struct Group {
    std::uint32_t rank = 0;
    std::uint32_t column = 0;
  };

  // Of 64 features: those that have a column here, and the place of the first.
  struct Block {
    std::uint64_t present = 0;
    std::size_t first_column = 0;
  };

  // An entry is one word, so that sorting words puts entries in their order.
  static std::uint64_t entry(std::uint32_t group, std::uint32_t row) {
    return std::uint64_t{group} << 32 | row;
  }
  static std::uint32_t group_of(std::uint64_t entry) { return static_cast<std::uint32_t>(entry >> 32); }
  static std::uint32_t row_of(std::uint64_t entry) { return static_cast<std::uint32_t>(entry); }

  std::size_t rows = 0;
  std::vector<Column> columns;  // those with entries, by feature, and then one that marks their end
  std::vector<Block> blocks;
  std::vector<Group> groups;
  // By group: its column's first group if its rank is below the common one, or else the next column's.
  std::vector<std::uint32_t> anchors;
  std::vector<std::uint64_t> entries;

  std::size_t column_count() const { return columns.size() - 1; }
  // The feature's place in `columns`, or `column_count()`.
  std::size_t find(std::uint32_t feature) const;
};

class ListedTable {
 public:
  // Null unless enough of the columns are mostly one value for lists to pay.
  static std::shared_ptr<const ListedTable> of(const RankedTable& table);

  bool lists(std::uint32_t feature) const { return listed_[feature] != 0; }
  const Listing& whole() const { return whole_; }
  // The listing of some rows, in which they are called by their `ids`. Row i is the table's
  // `row_of_id[ids[i]]`, or without that map `ids[i]`.
  Listing part(std::span<const std::uint32_t> ids, std::span<const std::uint32_t> row_of_id) const;

 private:
  void index_by_row();

  std::vector<std::uint8_t> listed_;  // by feature
  Listing whole_;
  // The groups of row r's entries are groups_by_row_[row_starts_[r], row_starts_[r + 1]).
  std::vector<std::size_t> row_starts_;
  std::vector<std::uint32_t> groups_by_row_;
};

}  // namespace hornbeam
