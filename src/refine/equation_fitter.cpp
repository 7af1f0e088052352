#include "refine/equation_fitter.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace hornbeam {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// A smaller share of a sum of squares is rounding error.
constexpr double kExact = 1e-13;
constexpr double kRowsPerTerm = 3;
constexpr double kParentRows = 15;
// An inherited term goes if it explains less than this share of one row's error.
constexpr double kSlight = 0.25;
// A feature is held within so many of the node's ranges beyond either end.
constexpr double kReach = 0.5;

// A term that nearly repeats others needs huge coefficients, which cancel only on rows like the node's own.
// So its worth is marked down, and only a real signal gets it in.
double merit_of(const LeastSquares& regression, std::size_t term) {
  const double independence = regression.independence(term);
  return independence > 1e-9 ? regression.worth(term) / (1 + 0.01 / independence) : 0;
}

std::optional<std::size_t> best_outside(const LeastSquares& regression, double least_merit) {
  std::optional<std::size_t> best;
  for (std::size_t term = 0; term < regression.terms(); ++term) {
    const double merit = regression.is_in(term) ? 0 : merit_of(regression, term);
    // The margin lets the first of two equal columns win.
    if (merit <= least_merit * (1 + 1e-9)) continue;
    least_merit = merit;
    best = term;
  }
  return best;
}

std::optional<std::size_t> worst_inside(const LeastSquares& regression, double most_worth) {
  std::optional<std::size_t> worst;
  for (std::size_t term = 0; term < regression.terms(); ++term) {
    if (!regression.is_in(term) || regression.worth(term) >= most_worth) continue;
    most_worth = regression.worth(term);
    worst = term;
  }
  return worst;
}

}  // namespace

EquationFitter::EquationFitter(const RankedTable& table, std::vector<std::uint32_t> features,
                               const NodeRows& rows)
    : features_(std::move(features)), rows_(rows), cells_(rows.size * features_.size()) {
  constexpr std::size_t kBlockRows = 256;  // whose cells stay in the cache
  const std::size_t width = features_.size();
  for (std::size_t begin = 0; begin < rows.size; begin += kBlockRows) {
    for (std::size_t j = 0; j < width; ++j) {
      const RankedColumn& column = table.columns[features_[j]];
      for (std::size_t i = begin; i < std::min(rows.size, begin + kBlockRows); ++i)
        cells_[i * width + j] = column.value(rows.ids[i]);
    }
  }
  all_finite_ = std::ranges::all_of(cells_, [](double x) { return std::isfinite(x); });
}

Equation EquationFitter::fit(const Run& node, const Equation* parent) {
  measure_columns(node);
  add_up_products(node);
  select_terms(node.observations);
  offset_ = 0;
  if (parent != nullptr) smooth(node, *parent);
  squared_error_ = regression_.residual_of(slopes_) + weight_ * offset_ * offset_;
  if (squared_error_ <= kExact * regression_.squares(features_.size())) squared_error_ = 0;
  return write_out(node);
}

void EquationFitter::measure_columns(const Run& node) {
  const std::size_t width = features_.size();
  lows_.assign(width, kInfinity);
  highs_.assign(width, -kInfinity);
  means_.assign(width, 0);
  weights_.assign(width, 0);
  scales_.resize(width);
  weight_ = 0;
  for (std::size_t i = node.begin; i < node.end; ++i) {
    const double* __restrict row = cells_.data() + i * width;
    const double weight = rows_.weight(i);
    weight_ += weight;
    // Written as choices between numbers, which the compiler vectorises.
    for (std::size_t j = 0; j < width; ++j) {
      const double x = row[j] + row[j] * 0;  // NaN unless finite
      lows_[j] = x < lows_[j] ? x : lows_[j];
      highs_[j] = x > highs_[j] ? x : highs_[j];
      means_[j] += weight * (x == x ? x : 0);
      weights_[j] += x == x ? weight : 0;
    }
  }
  for (std::size_t j = 0; j < width; ++j) {
    const bool is_known = std::isfinite(means_[j] /= weights_[j]);
    scales_[j] = 1 / (highs_[j] - lows_[j]);
    if (!is_known || !std::isnormal(scales_[j])) scales_[j] = 0;
    if (is_known) means_[j] = std::clamp(means_[j], lows_[j], highs_[j]);
  }
}

// Missing and infinite values are taken as the equation will take them.
void EquationFitter::add_up_products(const Run& node) {
  constexpr std::size_t kBlockRows = 64;
  const std::size_t width = features_.size();
  regression_.start(width + 1);
  for (std::size_t begin = node.begin; begin < node.end; begin += kBlockRows) {
    const std::size_t end = std::min(node.end, begin + kBlockRows);
    block_.resize((end - begin) * (width + 1));
    for (std::size_t i = begin; i < end; ++i) {
      const double* row = cells_.data() + i * width;
      double* __restrict out = &block_[(i - begin) * (width + 1)];
      for (std::size_t j = 0; j < width; ++j) out[j] = (row[j] - means_[j]) * scales_[j];
      for (std::size_t j = 0; !all_finite_ && j < width; ++j) {
        if (std::isfinite(out[j])) continue;
        const double end_of_range = ((out[j] < 0 ? lows_[j] : highs_[j]) - means_[j]) * scales_[j];
        out[j] = std::isnan(out[j]) ? 0 : end_of_range + std::copysign(kReach, out[j]);
      }
      out[width] = rows_.values[i] - node.mean;
      if (rows_.weight(i) == 1) continue;
      const double root = std::sqrt(rows_.weight(i));
      for (std::size_t j = 0; j <= width; ++j) out[j] *= root;
    }
    regression_.add_rows(block_);
  }
  regression_.finish();
}

// Terms come in cheaply, as two may help only together, and then must each earn Schwarz's price to stay.
void EquationFitter::select_terms(double observations) {
  const double price = std::log(observations * static_cast<double>(features_.size() + 1));
  const double price_to_enter = observations > 10 * static_cast<double>(features_.size()) ? price / 8 : price;
  const double rounding = kExact * regression_.squares(features_.size());
  int terms = 0;
  const auto noise = [&] { return std::max(regression_.residual() / (observations - terms - 1), rounding); };
  for (; (terms + 1) * kRowsPerTerm < observations; ++terms) {
    const std::optional<std::size_t> best = best_outside(regression_, price_to_enter * noise());
    if (!best) break;
    regression_.sweep(*best);
  }
  for (; terms > 0; --terms) {
    const std::optional<std::size_t> worst = worst_inside(regression_, price * noise());
    if (!worst) break;
    regression_.sweep(*worst);
  }
  slopes_.resize(features_.size());
  for (std::size_t j = 0; j < features_.size(); ++j) slopes_[j] = regression_.coefficient(j);
}

void EquationFitter::smooth(const Run& node, const Equation& parent) {
  inherited_.assign(features_.size(), 0);
  double offset = parent.intercept - node.mean;
  for (const Equation::Term& term : parent.terms) {
    const auto j =
        static_cast<std::size_t>(std::ranges::lower_bound(features_, term.feature) - features_.begin());
    offset += term.coefficient * (std::isfinite(means_[j]) ? means_[j] : term.if_missing);
    inherited_[j] = scales_[j] > 0 ? term.coefficient / scales_[j] : 0;
  }
  const double parent_error = regression_.residual_of(inherited_) + weight_ * offset * offset;
  // Each parameter flatters the node's own fit by about one row's error.
  const double parameters =
      1.0 + static_cast<double>(std::ranges::count_if(slopes_, [](double x) { return x != 0; }));
  const double own_error = std::min(
      parent_error, std::max(0.0, regression_.residual()) + parent_error * parameters / node.observations);
  const double parent_rows = parent_error > 0 ? kParentRows * own_error / parent_error : 0;
  const double share = parent_rows / (node.observations + parent_rows);
  const double slight =
      std::max(own_error / node.observations, kExact * regression_.squares(features_.size()));
  offset_ = share * offset;
  for (std::size_t j = 0; j < features_.size(); ++j) {
    const double slope = std::lerp(slopes_[j], inherited_[j], share);
    if (slopes_[j] != 0 || slope * slope * regression_.squares(j) > slight * kSlight) slopes_[j] = slope;
  }
}

Equation EquationFitter::write_out(const Run& node) const {
  Equation equation{.intercept = node.mean + offset_};
  for (std::size_t j = 0; j < features_.size(); ++j) {
    const double coefficient = slopes_[j] * scales_[j];
    const double reach = kReach * (highs_[j] - lows_[j]);
    const Equation::Term term{features_[j], coefficient, means_[j], lows_[j] - reach, highs_[j] + reach};
    if (coefficient == 0 || !std::isfinite(coefficient * term.low + coefficient * term.high)) continue;
    equation.terms.push_back(term);
    equation.intercept -= coefficient * means_[j];
  }
  return equation;
}

}  // namespace hornbeam
