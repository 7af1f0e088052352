// The engine for sparse rows. Trees on sparse columns are hundreds of levels deep, and a row that lacks a
// split's column always goes the same way there.
//
// So a tree is cut into chains: from the root, and from each split's other child, the path that a row of no
// cells would take, down to a leaf. A row visits only the splits on the columns that it lists, notes for each
// chain the first at which it would turn off, and then hops from chain to chain.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hornbeam/model.h"
#include "hornbeam/sparse_rows.h"

namespace hornbeam {

class Chains {
 public:
  // Borrows the model. Absent unless it takes bare numbers and has only thresholds and constant leaves.
  static std::optional<Chains> pack(const Model& model);

  // Rough times for all of the rows: by this engine, and as a table by the others.
  double nanoseconds(const SparseRows& rows) const;
  double nanoseconds_as_table(const SparseRows& rows) const;

  // Adds the leaf values of so many rows from `begin` on to their rows × outputs sums.
  void add(const SparseRows& rows, std::size_t begin, std::size_t count, double* sums) const;

 private:
  // Chains are numbered so that of two turns off one chain, the earlier leads to the lower number.
  struct Turn {
    double threshold = 0;
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    bool if_above = false;  // or else if at or below
    bool if_missing = false;
  };
  struct Cell {
    std::int32_t column = 0;
    double value = 0;
  };

  explicit Chains(const Model& model);
  void add_tree(const Tree& tree, std::vector<std::size_t>& ends);
  std::span<const Turn> turns_on(std::int32_t column) const;
  static void gather(const SparseRows& rows, std::size_t row, std::vector<Cell>& cells);
  void add_row(std::span<const Cell> cells, std::uint32_t* first_turns, std::uint32_t* touched,
               double* sums) const;

  const Model* model_;
  std::vector<std::size_t> starts_;  // of each column's turns
  std::vector<Turn> turns_;
  std::vector<std::uint32_t> roots_;   // each tree's first chain
  std::vector<const double*> leaves_;  // the values at the end of each chain
  double table_row_nanoseconds_ = 0;
};

}  // namespace hornbeam
