// Throwing an `Error` with a formatted message.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "hornbeam/error.h"

namespace hornbeam {

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(kind, fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace hornbeam
