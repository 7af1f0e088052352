#include "criterion/class_tallies.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace hornbeam {
namespace {

std::uint32_t class_of(const NodeRows& rows, std::size_t i) {
  return static_cast<std::uint32_t>(rows.values[i]);
}

// The units follow from the formulas in gains-inl.h.
void set_units(Tallies& tallies) {
  tallies.weight = std::accumulate(tallies.class_weights.begin(), tallies.class_weights.end(), 0.0);
  double unit = 1;
  if (tallies.score == Score::gini) unit = tallies.weight;
  if (tallies.score == Score::entropy) unit = std::numbers::log2e;
  tallies.gain_unit = unit * tallies.weight_unit;
  tallies.impurity = total_impurity(tallies.score, tallies.class_weights) / unit;
  tallies.noise_floor = tallies.impurity * (tallies.score == Score::gini ? 1e-18 : 1e-12);
}

}  // namespace

ClassTallier::ClassTallier(std::size_t classes) : fields_(classes), present_(classes + 1) {}

std::span<const std::uint32_t> ClassTallier::find_classes(const NodeRows& rows) {
  for (std::size_t k = 0; k < present_count_; ++k) fields_[present_[k]].rows = 0;
  std::size_t found = 0;
  if (fields_.size() <= 4 * rows.size + 32) {
    for (std::size_t i = 0; i < rows.size; ++i) fields_[class_of(rows, i)].rows += rows.counts[i];
    for (std::uint32_t label = 0; label < fields_.size(); ++label) {
      present_[found] = label;
      found += fields_[label].rows > 0 ? 1 : 0;
    }
  } else {
    for (std::size_t i = 0; i < rows.size; ++i) {
      Field& field = fields_[present_[found] = class_of(rows, i)];
      found += std::exchange(field.rows, field.rows + rows.counts[i]) == 0 ? 1 : 0;
    }
    std::sort(present_.data(), present_.data() + found);
  }
  present_count_ = found;
  return {present_.data(), found};
}

void ClassTallier::tally(const NodeRows& rows, Score score, Tallies& tallies) {
  std::uint64_t total_rows = 0;
  for (std::size_t k = 0; k < present_count_; ++k) total_rows += fields_[present_[k]].rows;
  tallies.score = score;
  tallies.weighted = rows.weights != nullptr;
  tallies.rows = static_cast<double>(total_rows);
  tallies.count_bits = static_cast<std::uint32_t>(std::bit_width(total_rows));
  tallies.classes_per_plane = tallies.weighted ? 1 : 63 / tallies.count_bits;
  tallies.class_weights.assign(present_count_, 0);
  for (std::uint32_t k = 0; k < present_count_; ++k) {
    fields_[present_[k]].plane = k / tallies.classes_per_plane;
    fields_[present_[k]].shift = k % tallies.classes_per_plane * tallies.count_bits;
  }
  tallies.planes = fields_[present_[present_count_ - 1]].plane + 1;
  const std::uint32_t* planes = tallies.planes_of_rows.room_for(rows.size);
  tallies.items = {tallies.first_words.room_for(rows.size), nullptr, tallies.planes > 1 ? planes : nullptr,
                   rows.size};
  if (tallies.weighted) {
    tally_weights(rows, tallies);
  } else {
    tally_counts(rows, tallies);
  }
  set_units(tallies);
}

void ClassTallier::tally_counts(const NodeRows& rows, Tallies& tallies) {
  for (std::size_t i = 0; i < rows.size; ++i) {
    const Field& field = fields_[class_of(rows, i)];
    tallies.first_words[i] = std::int64_t{rows.counts[i]} << field.shift;
    tallies.planes_of_rows[i] = field.plane;
  }
  for (std::size_t k = 0; k < present_count_; ++k) {
    tallies.class_weights[k] = static_cast<double>(fields_[present_[k]].rows);
  }
  tallies.weight_unit = 1;
}

void ClassTallier::tally_weights(const NodeRows& rows, Tallies& tallies) {
  const double total = std::accumulate(rows.weights, rows.weights + rows.size, 0.0);
  const double scale = scale_for(total, sum_bits(tallies.count_bits));
  for (std::size_t i = 0; i < rows.size; ++i) {
    const std::uint32_t plane = fields_[class_of(rows, i)].plane;
    // However light a row is, it weighs something, so that no side of a cut is weightless.
    const std::int64_t weight = std::max<std::int64_t>(1, std::llrint(rows.weights[i] * scale));
    tallies.first_words[i] = weight << tallies.count_bits | rows.counts[i];
    tallies.planes_of_rows[i] = plane;
    tallies.class_weights[plane] += static_cast<double>(weight);
  }
  tallies.weight_unit = 1 / scale;
}

double total_impurity(Score score, std::span<const double> class_weights) {
  const double total = std::accumulate(class_weights.begin(), class_weights.end(), 0.0);
  if (score == Score::misclassification) return total - *std::ranges::max_element(class_weights);
  double impurity = 0;
  if (score == Score::gini) {
    const double inverse = 1 / total;
    for (const double weight : class_weights) impurity += weight * ((total - weight) * inverse);
    return impurity;
  }
  for (const double weight : class_weights) impurity += weight > 0 ? weight * std::log2(total / weight) : 0;
  return impurity;
}

void class_prefix_costs(Score score, const NodeRows& rows, std::span<const std::uint32_t> arrangement,
                        std::span<double> class_weights, double* costs) {
  const auto x_log_x = [](double x) { return x > 0 ? x * std::log2(x) : 0; };
  double weight = 0;
  double purity = 0;  // of the class weights: the sum of squares, the sum of x log x, or the highest
  for (std::size_t i = 0; i < arrangement.size(); ++i) {
    const double added = rows.weight(arrangement[i]);
    double& own = class_weights[class_of(rows, arrangement[i])];
    const double before = std::exchange(own, own + added);
    weight += added;
    if (score == Score::gini) {
      purity += added * (own + before);
      costs[i] = weight - purity / weight;
    } else if (score == Score::entropy) {
      purity += x_log_x(own) - x_log_x(before);
      costs[i] = x_log_x(weight) - purity;
    } else {
      purity = std::max(purity, own);
      costs[i] = weight - purity;
    }
  }
  for (std::size_t i = 0; i < rows.size; ++i) class_weights[class_of(rows, i)] = 0;
}

}  // namespace hornbeam
