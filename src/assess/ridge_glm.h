// Generalised linear models with a ridge penalty, by Newton's method. Each step is solved by conjugate
// gradients, which only multiply by the design: thousands of levels or dozens of classes cost no more than
// the cells that they fill.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/executor.h"
#include "data/targets.h"
#include "hornbeam/model.h"

namespace hornbeam {

// A sparse matrix by column. Column 0 is the intercept's, and has no penalty.
struct Design {
  std::vector<std::int64_t> starts{0};
  std::vector<std::int64_t> rows;
  std::vector<double> values;

  void add(std::size_t row, double value) {
    rows.push_back(static_cast<std::int64_t>(row));
    values.push_back(value);
  }
  void end_column() { starts.push_back(static_cast<std::int64_t>(rows.size())); }
  std::size_t columns() const { return starts.size() - 1; }
};

// Minimises the negative log likelihood + ½‖coefficients‖², with the weights scaled to average one. Returns
// columns × outputs coefficients.
std::vector<double> fit_ridge_glm(const Design& design, const Targets& targets, Link link,
                                  std::size_t outputs, Executor& executor);

// Turns rows × outputs scores into means in place: probabilities, or rates.
void scores_to_means(Link link, std::size_t outputs, std::vector<double>& scores);

}  // namespace hornbeam
