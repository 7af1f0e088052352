// With many classes the exponentials cost more than the trees, so they are taken a vector at a time.
#pragma once

#include <cstddef>
#include <span>

namespace hornbeam {

// Both are rows × classes.
void softmax(std::span<const double> raw, std::size_t classes, std::span<double> out);

}  // namespace hornbeam
