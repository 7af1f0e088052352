#include "command.h"

#include <algorithm>

namespace hornbeam::cli {
namespace {

std::vector<Command>& registry() {
  static std::vector<Command> all;
  return all;
}

}  // namespace

Options join(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Option input_argument(std::string name, std::string help) {
  return {.name = std::move(name),
          .help = std::move(help),
          .group = "Arguments",
          .required = true,
          .path = PathUse::input};
}

Option model_argument() { return input_argument("MODEL", "A saved model."); }

Option output_option(std::string help) {
  return {.name = "--output", .value = "FILE", .help = std::move(help), .path = PathUse::output};
}

Option json_option() { return {.name = "--json", .help = "Print the result as JSON, for programs."}; }

Registration::Registration(Command command) {
  const auto place = std::ranges::upper_bound(registry(), command.order, {}, &Command::order);
  registry().insert(place, std::move(command));
}

const std::vector<Command>& commands() { return registry(); }

}  // namespace hornbeam::cli
