// The largest tables that are accepted. docs/limits.md lists them for users.
#pragma once

#include <cstddef>

namespace hornbeam {

inline constexpr std::size_t kMaxRows = 2'000'000'000;  // row numbers fit a signed 32-bit integer
inline constexpr std::size_t kMaxColumns = 1'000'000;
inline constexpr std::size_t kMaxClasses = 1'000;  // every leaf holds a value for each
inline constexpr std::size_t kMaxLevels = 1'000'000;
inline constexpr std::size_t kMaxFieldBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxRecordBytes = std::size_t{64} << 20;

}  // namespace hornbeam
