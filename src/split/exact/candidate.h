// The best split that a search has found so far.
#pragma once

#include <cstdint>
#include <vector>

#include "hornbeam/tree.h"
#include "split/cut.h"

namespace hornbeam {

struct Candidate {
  enum class Form : std::uint8_t { binary, multiway, oblique };

  // Its gain is in the node's unit. Its `group` is a numeric feature's highest rank on the left or, in a
  // multiway split, the branch that takes the missing values.
  Cut cut;
  Form form = Form::binary;
  std::uint32_t feature = 0;
  // A categorical feature's ranks, ascending: those that do not go with the missing values or, in a multiway
  // split, one for each branch.
  std::vector<std::uint32_t> listed;
  Projection projection;  // of an oblique split
  double margin = 0;      // from the projection's threshold to the nearest row

  std::uint32_t branches() const {
    if (!cut.found()) return 0;
    return form == Form::multiway ? static_cast<std::uint32_t>(listed.size()) : 2;
  }
};

}  // namespace hornbeam
