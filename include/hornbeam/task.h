// What a model predicts: a class or a number.
#pragma once

#include <cstdint>

namespace hornbeam {

enum class Task : std::uint8_t { classification, regression };

}  // namespace hornbeam
