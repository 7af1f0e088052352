// `check_model` in its two halves, so that trees can be checked one by one, on many threads, while they are
// still in the cache. Each throws an error of kind `data` that says which invariant is broken.
#pragma once

#include <cstddef>

#include "hornbeam/model.h"

namespace hornbeam {

// Everything but the contents of `model.trees`, which must already have its size.
void check_frame(const Model& model);
// Relies on the frame.
void check_tree(const Model& model, std::size_t tree);

}  // namespace hornbeam
