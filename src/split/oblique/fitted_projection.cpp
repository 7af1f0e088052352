#include "split/oblique/fitted_projection.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

#include "split/oblique/saddle.h"

namespace hornbeam {
namespace {

constexpr double kFewestRows = 8;
constexpr double kFewestRowsForCrossing = 64;
constexpr int kMostDigits = 5;

double rounded(double number, int digits) {
  const std::string text = fmt::format("{:.{}e}", number, digits - 1);
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// With a first weight of 1.
std::vector<Projection::Term> rounded(Projector::Terms terms, int digits) {
  std::vector<Projection::Term> result;
  for (const auto& [feature, weight] : terms) {
    const double relative = rounded(weight / terms.front().weight, digits);
    if (std::isnormal(relative)) result.push_back({feature, relative});
  }
  return result;
}

bool cuts_numbers(const Candidate& axis, const Columns& columns) {
  return axis.cut.found() && !columns[axis.feature].categorical;
}

}  // namespace

void FittedProjection::improve(const PreparedNode& node, std::span<const std::uint32_t> features,
                               bool may_look_ahead, Candidate& best) {
  const double rows = node.observations();
  if (rows < kFewestRows || !beats(node.tallies.impurity, best.cut.gain)) return;
  choose_targets(node, best);
  if (!sample_.assign(node, {targets_.data(), node.rows.size}, features, projector_)) return;
  // Schwarz's price for a parameter, and as much again as the best of so many columns gains by chance.
  price_ = std::log(rows) + 2 * std::log(static_cast<double>(sample_.columns.size()));
  start_from(best);
  while (steps_[0].add_term(price_)) {
  }
  if (Projection fitted = steps_[0].projection(); fitted.terms.size() > 1) {
    Candidate oblique = simplified(node, std::move(fitted.terms));
    const double further_terms = static_cast<double>(oblique.projection.terms.size()) - 1;
    const double price = further_terms * price_of_term(node, oblique.cut.gain);
    if (further_terms > 0 && oblique.cut.gain > best.cut.gain + price) best = std::move(oblique);
  }
  if (may_look_ahead && rows >= kFewestRowsForCrossing) try_crossing(node, best);
}

// Classes become 1 and 0, by whether they lean to the left of the axis split. Without one to go by, the first
// row's class stands against the rest.
void FittedProjection::choose_targets(const PreparedNode& node, const Candidate& axis) {
  const NodeRows& rows = node.rows;
  std::copy_n(rows.values, rows.size, targets_.room_for(rows.size));
  if (node.table_classes() <= 2) return;
  const auto label = [&](std::size_t i) { return static_cast<std::size_t>(rows.values[i]); };
  std::vector<double> leanings(node.table_classes(), 0);
  if (cuts_numbers(axis, projector_.columns())) {
    projector_.start(rows);
    const std::uint32_t* ranks = projector_.look_up(axis.feature);
    for (std::size_t i = 0; i < rows.size; ++i)
      leanings[label(i)] += ranks[i] <= axis.cut.group ? rows.weight(i) : -rows.weight(i);
  }
  const auto [lowest, highest] = std::ranges::minmax(leanings);
  if (lowest >= 0 || highest <= 0) {
    std::ranges::fill(leanings, 0);
    leanings[label(0)] = 1;
  }
  for (std::size_t i = 0; i < rows.size; ++i) targets_[i] = leanings[label(i)] > 0 ? 1 : 0;
}

void FittedProjection::start_from(const Candidate& axis) {
  const Columns& columns = projector_.columns();
  const auto column = std::ranges::find(sample_.columns, axis.feature, &NodeSample::Column::feature);
  if (!cuts_numbers(axis, columns) || column == sample_.columns.end()) {
    steps_[0].start({}, 0);
    return;
  }
  const double place = (columns[axis.feature].values[axis.cut.group] - column->mean) / column->deviation;
  steps_[0].start({{static_cast<std::size_t>(column - sample_.columns.begin()), 1}},
                  std::isfinite(place) ? -place : 0);
  steps_[0].fit();
}

void FittedProjection::try_crossing(const PreparedNode& node, Candidate& best) {
  constexpr double kSplits = 3;
  constexpr int kMostRounds = 8;
  const double rows = sample_.observations;
  const double share_to_beat = kSplits * std::max(best.cut.gain, 0.0) / node.tallies.impurity;
  if (share_to_beat >= 1) return;
  // A saddle in two columns explains only part of what two sharp lines in several do.
  const auto lines = find_saddle(sample_, std::max(share_to_beat / 8, price_ / rows));
  if (!lines) return;
  for (std::size_t i = 0; i < 2; ++i) steps_[i].start((*lines)[i], 0);
  double loss = rows;
  for (int round = 0; round < kMostRounds; ++round) {
    for (std::size_t i = 0; i < 2; ++i) {
      steps_[i].cross_with(steps_[1 - i]);
      steps_[i].fit();
      steps_[i].add_term(price_);
    }
    if (std::exchange(loss, steps_[1].loss()) - steps_[1].loss() < 1 + price_ * loss / rows) break;
  }
  std::vector<Projection::Term> terms = steps_[0].projection().terms;
  if (terms.empty() || 1 - loss / rows < share_to_beat || !untwist(node, steps_[1].projection())) return;
  Candidate first = simplified(untwisted_, std::move(terms));
  const double price = kSplits * price_of_term(untwisted_, first.cut.gain);
  if (first.cut.gain - price <= share_to_beat * untwisted_.tallies.impurity) return;
  // Its gain for the grower is its share of what all three splits gain.
  first.cut.gain *= node.tallies.impurity / untwisted_.tallies.impurity / kSplits;
  best = std::move(first);
}

// Turns the targets upside down on one side of the line, which leaves the other line as a plain step.
bool FittedProjection::untwist(const PreparedNode& node, const Projection& line) {
  NodeRows rows = node.rows;
  double weight = 0;
  double sum = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    weight += rows.weight(i);
    sum += rows.weight(i) * targets_[i];
  }
  const std::span<const double> sums = projector_.project(rows, line.terms);
  for (std::size_t i = 0; i < rows.size; ++i)
    targets_[i] = (targets_[i] - sum / weight) * (sums[i] > line.threshold ? 1 : -1);
  rows.values = targets_.data();
  const LeafMinimums minimums{node.minimums.rows, node.minimums.weight * node.tallies.weight_unit};
  return untwisted_.prepare(rows, Score::squared_error, minimums, projector_.kernel());
}

// Drops the slightest terms while they are not worth their price, and then the digits that gain nothing.
Candidate FittedProjection::simplified(const PreparedNode& node, std::vector<Projection::Term> terms) {
  double gain = cut_along(node, terms).gain;
  for (; terms.size() > 1; terms.pop_back()) {
    const double shorter = cut_along(node, Projector::Terms(terms).first(terms.size() - 1)).gain;
    if (shorter < gain - price_of_term(node, gain)) break;
    gain = shorter;
  }
  const double one_row = std::max(node.tallies.impurity - gain, 0.0) / node.observations();
  Candidate candidate;
  for (int digits = 1; digits <= kMostDigits; ++digits) {
    const std::vector<Projection::Term> round = rounded(terms, digits);
    const Cut cut = cut_along(node, round);
    if (cut.found() && beats(cut.gain, candidate.cut.gain)) projector_.adopt(round, cut, candidate);
    if (!beats(gain - 2 * one_row, candidate.cut.gain)) break;
  }
  return candidate;
}

Cut FittedProjection::cut_along(const PreparedNode& node, Projector::Terms terms) {
  projector_.project(node.rows, terms);
  return projector_.search(node, Projector::kFinestKeys, Cut::kNone);
}

// Even where nothing is left unexplained, a term must do more than put one row right.
double FittedProjection::price_of_term(const PreparedNode& node, double gain) const {
  constexpr double kLeastRows = 5;
  const double impurity = node.tallies.impurity;
  const double rows = node.observations();
  return std::max(price_ * (impurity - std::max(gain, 0.0)), std::min(kLeastRows, rows / 8) * impurity) /
         rows;
}

}  // namespace hornbeam
