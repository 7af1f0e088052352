// The rows of one process, and the part that each plays. Whatever is drawn at random is keyed by a row's
// number in the whole table, so it does not matter which process or thread holds the row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/random.h"
#include "base/team.h"
#include "data/targets.h"
#include "hornbeam/fit.h"

namespace hornbeam {

// The training table's rows, followed by those of the validation table.
struct BoostingRows {
  std::vector<double> targets;
  std::vector<double> weights;  // empty for ones
  std::vector<double> offsets;  // the logarithms of the exposures; empty without any
  std::size_t training = 0;
  std::span<const std::uint32_t> numbers;  // of the training rows; empty where they count from 0

  // Of all processes' training rows.
  std::uint64_t whole_table = 0;
  std::uint64_t with_weight = 0;
  bool weighted = false;  // whether any weight is not 1
  double largest_weight = 1;
  double typical_weight = 1;

  std::size_t size() const { return targets.size(); }
  double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
  double offset(std::size_t row) const { return offsets.empty() ? 0 : offsets[row]; }
  std::uint32_t number(std::size_t row) const {
    return numbers.empty() ? static_cast<std::uint32_t>(row) : numbers[row];
  }
  // A random word for the row; it is drawn with a given chance if the word is at most `draw_limit`.
  std::uint64_t lot(std::size_t row, std::uint64_t key) const { return subkey(key, number(row)); }

  void append(Targets more);
  // Sets the figures of the whole table. All processes call this together.
  void take_stock(Member& process);
  // The geometric mean of the training targets above zero, or 1 without any. Likewise called together.
  double typical_positive_target(Member& process) const;
};

inline std::uint64_t draw_limit(double chance) {
  return chance >= 1 ? ~std::uint64_t{0} : static_cast<std::uint64_t>(chance * 0x1p64);
}

// The weight with which each row trains one model, and with which it tests it.
struct RowRoles {
  std::vector<double> train;  // empty for ones
  std::vector<double> test;   // empty for zeros
};

// The training table trains, and the validation table tests.
RowRoles roles_as_given(const BoostingRows& rows);
// `fold` lists rows by their numbers.
RowRoles roles_in(const Fold& fold, const BoostingRows& rows);
// These two give none for a single row.
std::vector<RowRoles> random_folds(const BoostingRows& rows, const Parameters& parameters,
                                   Collective* cluster);
std::vector<RowRoles> random_hold_out(const BoostingRows& rows, const Parameters& parameters, double share,
                                      Collective* cluster);

}  // namespace hornbeam
