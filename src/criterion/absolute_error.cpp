#include "criterion/absolute_error.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include "base/order_key.h"

namespace hornbeam {
namespace {

double median_of(const ValueOrder& order) {
  const double half = order.total_weight / 2;
  double weight = 0;
  for (std::size_t place = 0; place + 1 < order.values.size(); ++place) {
    weight += order.weights[place];
    if (weight > half * (1 + kWeightRounding)) return order.values[place];
    if (weight >= half * (1 - kWeightRounding))
      return std::midpoint(order.values[place], order.values[place + 1]);
  }
  return order.values.back();
}

// The cost about `centre` of rows with these sums in all, and before the centre.
double cost_about(double centre, double weight, double sum, double weight_before, double sum_before) {
  return sum - 2 * sum_before - centre * (weight - 2 * weight_before);
}

}  // namespace

void ValueOrder::assign(const NodeRows& rows) {
  // By value and then position: equal values must keep their order, or sums would round differently each
  // time.
  std::vector<hwy::uint128_t> sorted(rows.size);
  for (std::size_t i = 0; i < rows.size; ++i) sorted[i] = {.lo = i, .hi = order_key(rows.values[i])};
  hwy::VQSort(sorted.data(), sorted.size(), hwy::SortAscending());
  values.resize(rows.size);
  weights.resize(rows.size);
  row_at.resize(rows.size);
  place_of.resize(rows.size);
  for (std::uint32_t place = 0; place < rows.size; ++place) {
    const auto row = static_cast<std::uint32_t>(sorted[place].lo);
    values[place] = rows.values[row];
    weights[place] = rows.weight(row);
    row_at[place] = row;
    place_of[row] = place;
  }
  total_weight = std::accumulate(weights.begin(), weights.end(), 0.0);
  median = median_of(*this);
  total_cost = 0;
  for (std::size_t place = 0; place < rows.size; ++place) {
    values[place] -= median;
    total_cost += weights[place] * std::abs(values[place]);
  }
}

void PrefixCosts::compute(const ValueOrder& node, std::span<const std::uint32_t> arrangement, double* costs) {
  // Place p has link p + 1, between two sentinels.
  const auto end = static_cast<std::uint32_t>(arrangement.size() + 1);
  links_.resize(end + 1);
  for (std::uint32_t link = 0; link <= end; ++link) links_[link] = {link - 1, link + 1};
  const auto weight_at = [&](std::uint32_t link) { return node.weights[link - 1]; };
  const auto moment_at = [&](std::uint32_t link) { return node.weights[link - 1] * node.values[link - 1]; };
  double weight = node.total_weight;
  double sum = std::inner_product(node.weights.begin(), node.weights.end(), node.values.begin(), 0.0);
  double weight_before = 0;
  double sum_before = 0;
  std::uint32_t median = 1;
  for (std::size_t i = arrangement.size(); i-- > 0;) {
    while (links_[median].previous != 0 && (median == end || 2 * weight_before > weight)) {
      median = links_[median].previous;
      weight_before -= weight_at(median);
      sum_before -= moment_at(median);
    }
    for (; links_[median].next != end && 2 * (weight_before + weight_at(median)) < weight;
         median = links_[median].next) {
      weight_before += weight_at(median);
      sum_before += moment_at(median);
    }
    costs[i] = cost_about(node.values[median - 1], weight, sum, weight_before, sum_before);
    const std::uint32_t gone = node.place_of[arrangement[i]] + 1;
    const double was_before = gone < median ? 1 : 0;
    weight -= weight_at(gone);
    sum -= moment_at(gone);
    weight_before -= was_before * weight_at(gone);
    sum_before -= was_before * moment_at(gone);
    const Link link = links_[gone];
    links_[link.previous].next = link.next;
    links_[link.next].previous = link.previous;
    if (gone == median) median = link.next;
  }
}

void SubsetCosts::assign(const ValueOrder& node, const std::uint32_t* level_of_row, std::size_t levels) {
  node_ = &node;
  levels_ = levels;
  running_.assign((node.values.size() + 1) * levels, {});
  for (std::size_t place = 0; place < node.values.size(); ++place) {
    Sums* after = running_.data() + (place + 1) * levels;
    std::copy_n(after - levels, levels, after);
    Sums& level = after[level_of_row[node.row_at[place]]];
    level.weight += node.weights[place];
    level.value += node.weights[place] * node.values[place];
  }
}

SubsetCosts::Sums SubsetCosts::before(std::size_t place, std::uint32_t subset) const {
  Sums total;
  for (; subset != 0; subset &= subset - 1) {
    const Sums& level = running_[place * levels_ + static_cast<std::size_t>(std::countr_zero(subset))];
    total.weight += level.weight;
    total.value += level.value;
  }
  return total;
}

double SubsetCosts::cost(std::uint32_t subset) const {
  const Sums all = before(node_->values.size(), subset);
  std::size_t median = 0;  // the last place with less than half of the weight before it
  for (std::size_t span = node_->values.size(); span > 1; span -= span / 2) {
    median += 2 * before(median + span / 2, subset).weight < all.weight ? span / 2 : 0;
  }
  const Sums below = before(median, subset);
  return cost_about(node_->values[median], all.weight, all.value, below.weight, below.value);
}

std::size_t SubsetCosts::tabulate_centres() {
  const std::vector<double>& values = node_->values;
  const Sums* all = &running_[values.size() * levels_];
  about_.resize(values.size() * levels_);
  std::size_t centres = 0;
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (place > 0 && values[place] == values[place - 1]) continue;
    const Sums* below = &running_[place * levels_];
    for (std::size_t level = 0; level < levels_; ++level) {
      about_[centres * levels_ + level] = cost_about(values[place], all[level].weight, all[level].value,
                                                     below[level].weight, below[level].value);
    }
    ++centres;
  }
  return centres;
}

double SubsetCosts::cost_of_pair(std::size_t low, std::size_t high) const {
  const double* about_low = &about_[low * levels_];
  return std::transform_reduce(about_low, about_low + levels_, &about_[high * levels_], 0.0, std::plus(),
                               [](double a, double b) { return std::min(a, b); });
}

// Given two centres, each level joins the one that costs it less, so only the centres need be searched.
// A level's cost is convex, which makes the best
// higher centre rise with the lower; so the answer for one lower centre divides the search for the others.
std::uint32_t SubsetCosts::cheapest() {
  struct Box {
    std::size_t low, low_end, high, high_end;
  };
  const std::size_t centres = tabulate_centres();
  const double tolerance = 1e-11 * node_->total_cost;
  std::array<Box, 64> boxes;
  boxes[0] = {0, centres, 0, centres};
  Box best{};
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t open = 1; open > 0;) {
    const Box box = boxes[--open];
    const std::size_t low = (box.low + box.low_end) / 2;
    std::size_t partner = low;
    double lowest = std::numeric_limits<double>::infinity();
    for (std::size_t high = std::max(box.high, low); high < box.high_end; ++high) {
      const double cost = cost_of_pair(low, high);
      if (cost < lowest - tolerance) std::tie(lowest, partner) = std::pair(cost, high);
    }
    if (lowest < least - tolerance) std::tie(least, best.low, best.high) = std::tuple(lowest, low, partner);
    if (low > box.low) boxes[open++] = {box.low, low, box.high, partner + 1};
    if (low + 1 < box.low_end) boxes[open++] = {low + 1, box.low_end, partner, box.high_end};
  }
  std::uint32_t subset = 0;
  for (std::size_t level = 0; level < levels_; ++level) {
    if (about_[best.high * levels_ + level] < about_[best.low * levels_ + level] - tolerance)
      subset |= 1U << level;
  }
  return subset;
}

}  // namespace hornbeam
