// A table seen through a schema: features in the schema's order, with the schema's levels. Training and
// prediction both read cells only through this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "data/levels.h"
#include "hornbeam/schema.h"
#include "hornbeam/table.h"

namespace hornbeam {

struct Conventions;

class BoundTable {
 public:
  // Matches columns and levels, with a notice for each column that has unknown levels. Borrows both.
  // Whoever binds many short tables should keep a matcher for each feature and pass them in, since an unknown
  // level makes a matcher index all of its levels.
  BoundTable(const Table& table, const Schema& schema, Notices& notices,
             std::span<const LevelMatcher> matchers = {});

  const Table& table() const { return *table_; }
  const Schema& schema() const { return *schema_; }
  std::size_t rows() const { return table_->rows(); }

  // Copies one feature of the rows from `begin` on, in the form that the routing rule takes.
  void read(std::size_t feature, std::size_t begin, std::span<double> out) const;
  // The cells of a numeric feature that need no translation, for use in place; otherwise null.
  const Cells* plain_cells(std::size_t feature) const;

 private:
  struct Source {
    const Column* column = nullptr;
    std::vector<double> value_of_code;       // for a column of codes
    std::shared_ptr<const Column> as_codes;  // owns `column`, where numbers stand for a feature's levels
    std::vector<double> missing;             // the numbers that stand for a missing value
  };

  static void translate(const Feature& feature, const LevelMatcher& matcher, const Conventions& conventions,
                        Source& source, Notices& notices);

  const Table* table_;
  const Schema* schema_;
  std::vector<Source> sources_;
};

}  // namespace hornbeam
