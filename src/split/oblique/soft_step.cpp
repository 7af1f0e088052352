#include "split/oblique/soft_step.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace hornbeam {
namespace {

constexpr double kMostTerms = 8;
constexpr double kRowsPerTerm = 4;
constexpr std::size_t kFixedParameters = 3;  // level, height and bias

}  // namespace

void SoftStep::start(std::vector<Term> terms, double bias) {
  for (auto* by_row : {&sums_, &steps_, &gradients_, &residuals_}) by_row->resize(sample_.rows());
  factors_.assign(sample_.rows(), 1);
  // Without a height, the first move finds it and leaves the boundary alone. Without terms there is none to
  // find.
  const double height = terms.empty() ? 1 : 0;
  take({.height = height, .bias = bias, .terms = std::move(terms)});
}

void SoftStep::cross_with(const SoftStep& other) {
  factors_ = other.steps_;
  take(shape_);
}

void SoftStep::take(Shape shape) {
  shape_ = std::move(shape);
  const std::size_t rows = sample_.rows();
  std::ranges::fill(sums_, shape_.bias);
  for (const Term term : shape_.terms) {
    const double* cells = sample_.cells(term.column);
    for (std::size_t i = 0; i < rows; ++i) sums_[i] += term.slope * cells[i];
  }
  double loss = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    const double root = 1 / std::sqrt(1 + sums_[i] * sums_[i]);
    const double height = shape_.height * factors_[i];
    steps_[i] = sums_[i] * root;
    gradients_[i] = height * root * root * root;
    residuals_[i] = sample_.response[i] - shape_.level - height * steps_[i];
    loss += sample_.weights[i] * residuals_[i] * residuals_[i];
  }
  loss_ = loss;
}

void SoftStep::solve_for_move() {
  constexpr std::size_t kBlockRows = 128;
  const std::size_t width = kFixedParameters + shape_.terms.size() + 1;
  move_.start(width);
  for (std::size_t begin = 0; begin < sample_.rows(); begin += kBlockRows) {
    const std::size_t end = std::min(sample_.rows(), begin + kBlockRows);
    block_.resize((end - begin) * width);
    double* cell = block_.data();
    for (std::size_t i = begin; i < end; ++i) {
      const double root = std::sqrt(sample_.weights[i]);
      *cell++ = root;
      *cell++ = root * factors_[i] * steps_[i];
      *cell++ = root * gradients_[i];
      for (const Term term : shape_.terms) *cell++ = root * gradients_[i] * sample_.cells(term.column)[i];
      *cell++ = root * residuals_[i];
    }
    move_.add_rows(block_);
  }
  move_.finish();
  for (std::size_t parameter = 0; parameter < move_.terms(); ++parameter) {
    if (move_.independence(parameter) > 1e-9) move_.sweep(parameter);
  }
}

SoftStep::Shape SoftStep::moved(const Shape& from, double share) const {
  Shape shape = from;
  shape.level += share * move_.coefficient(0);
  shape.height += share * move_.coefficient(1);
  shape.bias += share * move_.coefficient(2);
  for (std::size_t i = 0; i < shape.terms.size(); ++i)
    shape.terms[i].slope += share * move_.coefficient(kFixedParameters + i);
  return shape;
}

void SoftStep::fit() {
  constexpr int kMostMoves = 16;
  for (int moves = 0; moves < kMostMoves; ++moves) {
    const Shape from = shape_;
    const double before = loss_;
    solve_for_move();
    for (const double share : {1.0, 1.0 / 4, 1.0 / 16, 1.0 / 64}) {
      take(moved(from, share));
      if (loss_ < before) break;
    }
    if (!(loss_ < before)) take(from);
    // Less than one row's worth is within the noise.
    if (from.height != 0 && before - loss_ < std::max(loss_ / sample_.observations, 1e-3)) return;
  }
}

// A score test: what one move could gain with each column, beyond what the bias and the present sum can.
std::optional<std::size_t> SoftStep::most_helpful_column(double least_gain) {
  const std::size_t rows = sample_.rows();
  const auto influence = [this](std::size_t i) { return sample_.weights[i] * gradients_[i] * gradients_[i]; };
  double total = 0;
  double mean_sum = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    total += influence(i);
    mean_sum += influence(i) * sums_[i];
  }
  mean_sum /= total;
  double sum_squares = 1e-300;
  for (std::size_t i = 0; i < rows; ++i)
    sum_squares += influence(i) * (sums_[i] - mean_sum) * (sums_[i] - mean_sum);
  std::optional<std::size_t> best;
  for (std::size_t column = 0; column < sample_.columns.size(); ++column) {
    if (std::ranges::count(shape_.terms, column, &Term::column) > 0) continue;
    const double* cells = sample_.cells(column);
    double pull = 0, with_bias = 0, with_sum = 0, squares = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      const double weighted = sample_.weights[i] * gradients_[i] * cells[i];
      pull += weighted * residuals_[i];
      with_bias += weighted * gradients_[i];
      with_sum += weighted * gradients_[i] * (sums_[i] - mean_sum);
      squares += weighted * gradients_[i] * cells[i];
    }
    const double unexplained = squares - with_bias * with_bias / total - with_sum * with_sum / sum_squares;
    if (!(unexplained > 1e-9 * squares) || pull * pull <= least_gain * unexplained) continue;
    least_gain = pull * pull / unexplained;
    best = column;
  }
  return best;
}

bool SoftStep::add_term(double price) {
  if (static_cast<double>(shape_.terms.size() + 1) >
      std::min(kMostTerms, sample_.observations / kRowsPerTerm))
    return false;
  // However small the loss has become, a term must put about one row right.
  const double least_gain = std::max(price * loss_ / sample_.observations, 1.0);
  const std::optional<std::size_t> column = most_helpful_column(least_gain / 2);
  if (!column) return false;
  const Shape from = shape_;
  const double before = loss_;
  shape_.terms.push_back({*column, 0});
  fit();
  if (before - loss_ > least_gain) return true;
  take(from);
  return false;
}

Projection SoftStep::projection() const {
  std::vector<Term> terms = shape_.terms;
  std::ranges::stable_sort(terms, std::greater(), [](const Term& term) { return std::abs(term.slope); });
  Projection projection{.threshold = -shape_.bias};
  for (const Term& term : terms) {
    const NodeSample::Column& column = sample_.columns[term.column];
    const double weight = term.slope / column.deviation;
    if (!std::isnormal(weight)) continue;
    projection.terms.push_back({column.feature, weight});
    projection.threshold += weight * column.mean;
  }
  return projection;
}

}  // namespace hornbeam
