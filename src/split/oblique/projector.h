// A projection of a node's rows, searched as if it were one more numeric feature.
//
// The sums are exactly those of `Projection::value`, and the search sees keys that rise with them. So a cut
// between two keys is a threshold on which the routing rule divides the rows in the same way.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "split/exact/feature_search.h"

namespace hornbeam {

class Projector {
 public:
  using Terms = std::span<const Projection::Term>;
  static constexpr std::uint32_t kFinestKeys = 1U << 30;

  Projector(Columns& columns, FeatureSearch& search) : columns_(columns), search_(search) {}

  Columns& columns() { return columns_; }
  Kernel& kernel() { return search_.kernel(); }

  // A projection is built term by term: `look_up` gives the rows' ranks, and `add` takes them in.
  void start(const NodeRows& rows);
  const std::uint32_t* look_up(std::uint32_t feature);
  void add(const Projection::Term& term);
  // All of that in one call. Returns the sums.
  std::span<const double> project(const NodeRows& rows, Terms terms);

  // The best cut of the sums, told apart to so many keys.
  Cut search(const PreparedNode& node, std::uint32_t key_count, double to_beat);
  // Makes the last search's cut the candidate, unless it only sets the missing values apart.
  bool adopt(Terms terms, const Cut& cut, Candidate& best) const;

  // Keys on which a cut after group 1 divides the rows as the projection does.
  const std::uint32_t* sides(const NodeRows& rows, const Projection& projection);

 private:
  Columns& columns_;
  FeatureSearch& search_;
  NodeRows rows_;
  Buffer<double> sums_;
  Buffer<std::uint32_t> keys_;
};

}  // namespace hornbeam
