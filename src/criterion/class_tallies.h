// Tallying classes. Only the classes present in a node get a field, so deep nodes are cheap however many
// classes the table has.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "criterion/node_rows.h"
#include "criterion/tallies.h"

namespace hornbeam {

class ClassTallier {
 public:
  explicit ClassTallier(std::size_t classes);

  // The classes in the node, ascending.
  std::span<const std::uint32_t> find_classes(const NodeRows& rows);
  // Tallies the rows last given to `find_classes`.
  void tally(const NodeRows& rows, Score score, Tallies& tallies);

 private:
  struct Field {
    std::uint64_t rows = 0;
    std::uint32_t plane = 0;
    std::uint32_t shift = 0;
  };
  void tally_counts(const NodeRows& rows, Tallies& tallies);
  void tally_weights(const NodeRows& rows, Tallies& tallies);

  std::vector<Field> fields_;  // by class
  std::vector<std::uint32_t> present_;
  std::size_t present_count_ = 0;
};

// Weight × impurity of the given class weights; entropy is in bits.
double total_impurity(Score score, std::span<const double> class_weights);

// The total impurity of every prefix of an arrangement of the rows, at a cost that does not grow with the
// number of classes. `class_weights` is scratch, one for each class of the table, and all zero.
void class_prefix_costs(Score score, const NodeRows& rows, std::span<const std::uint32_t> arrangement,
                        std::span<double> class_weights, double* costs);

}  // namespace hornbeam
