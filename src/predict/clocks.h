// Times of day and dates are one kind of column, but a model of one cannot score the other: every time lies
// before every date. The schema does not say which a feature held, so the model's thresholds have to.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/bound_table.h"
#include "hornbeam/model.h"

namespace hornbeam {

struct Clock {
  std::uint32_t feature = 0;
  bool time_of_day = false;
};

// The features that the model compares only with times of day, or only with dates.
std::vector<Clock> find_clocks(const Model& model);
// A cell of the other sort is an error.
void check_clocks(const BoundTable& table, std::span<const Clock> clocks);

}  // namespace hornbeam
