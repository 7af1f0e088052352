// A forest's oblique splits: sparse random projections (Breiman, 2001; Tomita and others, 2020).
//
// A node tries about as many projections as it draws features. Each adds or subtracts two or three random
// numeric features, divided by their spread in the node so that their units do not matter. The best single
// feature is a term of every other one, which spends the tries where there is something to find.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/random.h"
#include "split/oblique/projector.h"

namespace hornbeam {

class RandomProjections {
 public:
  explicit RandomProjections(Projector& projector) : projector_(projector) {}

  // Replaces `best` by any projection of these numeric features that beats it.
  void improve(const PreparedNode& node, std::span<const std::uint32_t> features, std::size_t tries,
               Random random, Candidate& best);

 private:
  void add_term(std::uint32_t feature, std::size_t rows, Random& random);

  Projector& projector_;
  std::vector<Projection::Term> terms_;
};

}  // namespace hornbeam
