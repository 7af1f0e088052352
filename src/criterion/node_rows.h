// The rows that an exact tree is grown on. They are stored column by column and divided in place as the tree
// grows, so every node's rows are one run, in ascending order of id until the node is divided.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "base/buffer.h"

namespace hornbeam {

// What a split is scored by, and with it what a row's value and weight mean.
enum class Score : std::uint8_t {
  gini,  // for the three class scores the value is the class's position
  entropy,
  misclassification,
  squared_error,
  absolute_error,
  poisson,  // the value is the row's rate and the weight includes its exposure
  newton,   // the value is the weighted residual and the weight is the hessian
};

inline bool is_for_classes(Score score) { return score <= Score::misclassification; }

// A view. Each array may be read for one vector past its end.
struct NodeRows {
  std::uint32_t* ids = nullptr;
  std::uint32_t* counts = nullptr;  // how often the row was drawn; at least 1
  double* values = nullptr;
  double* weights = nullptr;  // of all of a row's draws together; null where that is just its count
  std::size_t size = 0;

  double weight(std::size_t i) const { return weights != nullptr ? weights[i] : counts[i]; }

  NodeRows slice(std::size_t begin, std::size_t end) const {
    return {ids + begin, counts + begin, values + begin, weights != nullptr ? weights + begin : nullptr,
            end - begin};
  }

  void copy_to(const NodeRows& other) const {
    std::copy_n(ids, size, other.ids);
    std::copy_n(counts, size, other.counts);
    std::copy_n(values, size, other.values);
    if (weights != nullptr) std::copy_n(weights, size, other.weights);
  }
};

class RowStore {
 public:
  // Room for so many rows. What an earlier view held may be lost.
  NodeRows room_for(std::size_t size, bool weighted) {
    return {ids_.room_for(size), counts_.room_for(size), values_.room_for(size),
            weighted ? weights_.room_for(size) : nullptr, size};
  }

 private:
  Buffer<std::uint32_t> ids_;
  Buffer<std::uint32_t> counts_;
  Buffer<double> values_;
  Buffer<double> weights_;
};

}  // namespace hornbeam
