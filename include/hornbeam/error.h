// The one exception type. Its message names the item, the value and what is allowed; the command line
// and Python each translate it once.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace hornbeam {

enum class ErrorKind : std::uint8_t {
  data,         // a table's or a model's contents
  file,         // a path that cannot be read or written
  usage,        // a setting or a call that cannot apply
  interrupted,  // the monitor asked to stop
};

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace hornbeam
