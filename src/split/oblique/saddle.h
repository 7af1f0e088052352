// Where to look for an exclusive or. Its response is high in two opposite corners and low in the other two,
// so no single split gains much; but it rises with the product of two linear forms, a saddle.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "split/oblique/soft_step.h"

namespace hornbeam {

// The two lines through the deepest saddle in any two columns, if it explains `least_share` of the response.
std::optional<std::array<std::vector<SoftStep::Term>, 2>> find_saddle(const NodeSample& sample,
                                                                      double least_share);

}  // namespace hornbeam
