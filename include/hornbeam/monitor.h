// How a long job talks to its caller.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace hornbeam {

struct Progress {
  std::string stage;  // "Growing trees"
  std::size_t done = 0;
  std::size_t total = 0;
  std::string detail;  // "validation log loss 0.312"
};

// Called about ten times a second, on the thread that started the job only, and never in a job's first
// tenth of a second. Returning false stops the job with an error of kind `interrupted`.
using Monitor = std::function<bool(const Progress&)>;

}  // namespace hornbeam
