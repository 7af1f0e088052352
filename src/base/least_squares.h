// Weighted least squares in which terms come and go one at a time (Goodnight's sweep operator, 1979).
//
// The matrix starts as the cross products of some columns, the last of which is the response. *Sweeping* a
// column brings it into the regression, and sweeping it again takes it out, each in one pass over the matrix.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace hornbeam {

class LeastSquares {
 public:
  void start(std::size_t columns);
  // Adds rows that lie one after another, each already multiplied by the root of its weight.
  void add_rows(std::span<const double> cells);
  // Ends the adding.
  void finish();

  std::size_t terms() const { return size_ - 1; }  // that could be swept
  bool is_in(std::size_t term) const { return is_in_[term] != 0; }
  void sweep(std::size_t term);

  double residual() const { return at(terms(), terms()); }
  double coefficient(std::size_t term) const { return is_in(term) ? at(term, terms()) : 0; }
  // By how much the residual would fall if the term came in, or rise if it went out.
  double worth(std::size_t term) const;
  // The share of an outside term's sum of squares that the terms inside leave unexplained.
  double independence(std::size_t term) const;

  // These two take no notice of sweeps.
  double squares(std::size_t column) const { return products_[column * size_ + column]; }
  double residual_of(std::span<const double> coefficients) const;

 private:
  double at(std::size_t row, std::size_t column) const { return swept_[row * size_ + column]; }

  std::size_t size_ = 0;
  std::vector<double> products_;
  std::vector<double> swept_;
  std::vector<char> is_in_;
};

}  // namespace hornbeam
