// What the user typed for a command, by the names of its options. An option that the command does not
// declare is simply absent. A value of the wrong form is a usage error that names the flag.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "command.h"

namespace hornbeam::cli {

[[noreturn]] void usage_error(const std::string& message);

class Arguments {
 public:
  void add(const std::string& name, std::vector<std::string> values) { given_[name] = std::move(values); }

  bool has(std::string_view name) const { return given_.contains(name); }
  // Whether a switch is given, and not as `--switch false`.
  bool is_on(std::string_view name) const { return text(name) == "true"; }
  std::optional<std::string> text(std::string_view name) const;
  // Each value of a repeatable option, as typed.
  std::vector<std::string> texts(std::string_view name) const;
  // The items of values such as "a,b", trimmed.
  std::vector<std::string> items(std::string_view name) const;
  std::optional<std::uint32_t> whole(std::string_view name, std::uint32_t least = 0) const;
  std::optional<double> real(std::string_view name) const;
  std::vector<double> reals(std::string_view name) const;
  std::optional<std::string> choice(std::string_view name, const std::vector<std::string>& words) const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> given_;
};

// `words` are those after the command's name. Returns nothing where they ask for help.
std::optional<Arguments> parse_arguments(const Command& command, const Options& options,
                                         std::span<const std::string> words);

}  // namespace hornbeam::cli
