// Which of a model's numbers explanations speak of.
#pragma once

#include <cstddef>

#include "hornbeam/explain.h"

namespace hornbeam {

// Of `width` scores or predictions, the last `explained_width` are explained: of two classes, the second.
inline std::size_t first_explained(const Model& model, std::size_t width) {
  return width - explained_width(model);
}

}  // namespace hornbeam
