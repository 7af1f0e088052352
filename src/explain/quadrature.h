// Gauss-Legendre quadrature on [0, 1]: n points integrate a polynomial of degree below 2n exactly.
#pragma once

#include <cstddef>
#include <vector>

namespace hornbeam {

struct Quadrature {
  std::vector<double> points;
  std::vector<double> weights;
};

Quadrature gauss_legendre(std::size_t count);

}  // namespace hornbeam
