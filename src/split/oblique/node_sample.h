// A node's numeric features as a dense, standardised matrix, beside one number a row that stands for the
// target. A very large node gives a sample of its rows, and a very wide one its most promising features.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "split/oblique/projector.h"

namespace hornbeam {

class NodeSample {
 public:
  struct Column {
    std::uint32_t feature = 0;
    double mean = 0;
    double deviation = 0;
    double promise = 0;  // how far the response follows the feature or its square
  };

  // `targets` has one number for each of the node's rows. Returns false where there is nothing to fit.
  bool assign(const PreparedNode& prepared, std::span<const double> targets,
              std::span<const std::uint32_t> features, Projector& projector);

  std::size_t rows() const { return weights.size(); }
  // With mean 0 and variance 1. A missing or infinite value is 0.
  const double* cells(std::size_t column) const { return &cells_[column * rows()]; }

  double observations = 0;       // that the sample stands for
  std::vector<Column> columns;   // those that vary
  std::vector<double> weights;   // they add up to the observations
  std::vector<double> response;  // standardised too

 private:
  Column read(std::uint32_t feature, Projector& projector, std::span<double> out) const;
  Column standardise(std::span<double> values) const;

  std::size_t stride_ = 1;
  std::vector<double> cells_;
};

}  // namespace hornbeam
