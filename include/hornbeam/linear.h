// The baseline that trees have to beat: least squares, or logistic, multinomial or Poisson regression.
//
// A number enters standardised, with a missing value at the mean; a category enters as an indicator for each
// level; a feature that lacks values gets an indicator for that too. Every coefficient but the intercept has
// a ridge penalty of one row's weight, which is scikit-learn's `alpha=1` or `C=1`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hornbeam/model.h"
#include "hornbeam/table.h"

namespace hornbeam {

struct LinearTerm {
  enum class Kind : std::uint8_t { number, level, missing };
  Kind kind = Kind::number;
  std::uint32_t feature = 0;
  std::uint32_t level = 0;
  // What stands in for a missing number, and for −infinity and +infinity.
  double mean = 0;
  double lowest = 0;
  double highest = 0;
  std::vector<double> coefficients;  // one for each output, in the feature's own unit
};

struct LinearModel {
  Schema schema;
  Link link = Link::identity;
  std::vector<double> intercepts;  // one for each output
  std::vector<LinearTerm> terms;   // by feature, and then by kind and level

  // "age", "region = north", "income is missing".
  std::string name_of(const LinearTerm& term) const;
  // Rows × classes of probabilities, or a number for each row (times its exposure, if the schema has one).
  std::vector<double> predict(const Table& table, Notices& notices) const;
};

}  // namespace hornbeam
