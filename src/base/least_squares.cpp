#include "base/least_squares.h"

#include <cmath>

namespace hornbeam {

void LeastSquares::start(std::size_t columns) {
  size_ = columns;
  products_.assign(columns * columns, 0);
}

// Four rows at a time spare most of the stores. The compiler vectorises across columns, which leaves every
// sum in the same order on any processor.
void LeastSquares::add_rows(std::span<const double> cells) {
  const std::size_t size = size_;
  std::size_t done = 0;
  for (; done + 4 * size <= cells.size(); done += 4 * size) {
    const double* a = &cells[done];
    const double* b = a + size;
    const double* c = b + size;
    const double* d = c + size;
    for (std::size_t i = 0; i < size; ++i) {
      double* __restrict sums = &products_[i * size];
      for (std::size_t j = 0; j <= i; ++j)
        sums[j] += (a[i] * a[j] + b[i] * b[j]) + (c[i] * c[j] + d[i] * d[j]);
    }
  }
  for (; done < cells.size(); done += size) {
    const double* a = &cells[done];
    for (std::size_t i = 0; i < size; ++i) {
      double* __restrict sums = &products_[i * size];
      for (std::size_t j = 0; j <= i; ++j) sums[j] += a[i] * a[j];
    }
  }
}

void LeastSquares::finish() {
  for (std::size_t i = 0; i < size_; ++i) {
    for (std::size_t j = 0; j < i; ++j) products_[j * size_ + i] = products_[i * size_ + j];
  }
  swept_ = products_;
  is_in_.assign(size_, 0);
}

void LeastSquares::sweep(std::size_t term) {
  double* pivot_row = &swept_[term * size_];
  const double inverse = 1 / pivot_row[term];
  for (std::size_t j = 0; j < size_; ++j) pivot_row[j] *= inverse;
  for (std::size_t i = 0; i < size_; ++i) {
    if (i == term) continue;
    double* __restrict row = &swept_[i * size_];
    const double factor = row[term];
    for (std::size_t j = 0; j < size_; ++j) row[j] -= factor * pivot_row[j];
    row[term] = -factor * inverse;
  }
  pivot_row[term] = inverse;
  is_in_[term] = is_in(term) ? 0 : 1;
}

double LeastSquares::worth(std::size_t term) const {
  return at(term, terms()) * at(term, terms()) / at(term, term);
}

double LeastSquares::independence(std::size_t term) const {
  return squares(term) > 0 ? at(term, term) / squares(term) : 0;
}

double LeastSquares::residual_of(std::span<const double> coefficients) const {
  double residual = squares(terms());
  for (std::size_t i = 0; i < terms(); ++i) {
    if (coefficients[i] == 0) continue;
    const double* row = &products_[i * size_];
    double fitted = 0;
    for (std::size_t j = 0; j < terms(); ++j) fitted += row[j] * coefficients[j];
    residual += coefficients[i] * (fitted - 2 * row[terms()]);
  }
  return std::fmax(residual, 0);
}

}  // namespace hornbeam
