#include "split/oblique/projector.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "split/oblique/projection_kernel.h"

namespace hornbeam {

void Projector::start(const NodeRows& rows) {
  rows_ = rows;
  std::fill_n(sums_.room_for(rows.size), rows.size, 0);
  keys_.room_for(rows.size);
}

const std::uint32_t* Projector::look_up(std::uint32_t feature) {
  columns_.gather(feature, rows_, kernel(), keys_.data());
  return keys_.data();
}

void Projector::add(const Projection::Term& term) {
  add_term(keys_.data(), rows_.size, columns_[term.feature].values.data(), term.weight, sums_.data());
}

std::span<const double> Projector::project(const NodeRows& rows, Terms terms) {
  start(rows);
  for (const Projection::Term& term : terms) {
    look_up(term.feature);
    add(term);
  }
  return {sums_.data(), rows.size};
}

Cut Projector::search(const PreparedNode& node, std::uint32_t key_count, double to_beat) {
  spread_over_keys(sums_.data(), rows_.size, key_count, keys_.data());
  return search_.search_keys(node, keys_.data(), key_count, node.bar(to_beat));
}

bool Projector::adopt(Terms terms, const Cut& cut, Candidate& best) const {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  double lower = -kInfinity;
  double upper = kInfinity;
  for (std::size_t i = 0; i < rows_.size; ++i) {
    // A missing sum loses both comparisons. The list spares a branch that could not be guessed.
    const bool goes_right = keys_[i] > cut.group;
    const std::array<double, 3> choices{-kInfinity, sums_[i], kInfinity};
    lower = std::max(lower, choices[goes_right ? 0 : 1]);
    upper = std::min(upper, choices[goes_right ? 1 : 2]);
  }
  if (!std::isfinite(lower) || !std::isfinite(upper)) return false;
  best.cut = {.gain = cut.gain, .group = 1, .missing_left = cut.missing_left};
  best.form = Candidate::Form::oblique;
  best.projection.terms.assign(terms.begin(), terms.end());
  best.projection.threshold = threshold_between(lower, upper);
  best.margin = best.projection.threshold - lower;
  return true;
}

const std::uint32_t* Projector::sides(const NodeRows& rows, const Projection& projection) {
  const std::span<const double> sums = project(rows, projection.terms);
  for (std::size_t i = 0; i < rows.size; ++i)
    keys_[i] = (sums[i] <= projection.threshold ? 1 : 0) + (sums[i] > projection.threshold ? 2 : 0);
  return keys_.data();
}

}  // namespace hornbeam
