// What a command declares. Each file in commands/ defines a `Registration`, so adding a command edits no
// other file. From the declaration the frame builds the parser and the help, and it checks and opens the
// output before the command runs.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

namespace hornbeam::cli {

class Session;

// An input is never overwritten, and an output is known to be writable before the command runs.
enum class PathUse : std::uint8_t { none, input, output };

struct Option {
  std::string name;   // "--keep", or "MODEL" for an argument that goes by position
  std::string value;  // what help calls the value, such as "FILE"; empty for a switch or a position
  std::string help;
  std::string group = "Options";  // the heading in help
  bool required = false;
  bool repeatable = false;
  PathUse path = PathUse::none;

  bool positional() const { return !name.starts_with('-'); }
  bool is_switch() const { return !positional() && value.empty(); }
};

using Options = std::vector<Option>;

Options join(std::initializer_list<Options> groups);

Option input_argument(std::string name, std::string help);  // required, by position
Option model_argument();                                    // MODEL
Option output_option(std::string help);                     // -o, --output
Option json_option();                                       // --json

struct Command {
  std::string name;
  int order = 0;        // its place in the list: 10s fit, 20s score, 30s look into a model, 40s the rest
  std::string summary;  // one short line, without a full stop
  std::string details;  // paragraphs, one to a line
  std::vector<std::string> examples;  // each without the leading "hornbeam "
  std::function<Options()> options;
  std::function<void(Session&)> run;  // reports failure by throwing an `Error`
};

struct Registration {
  explicit Registration(Command command);
};

// In order.
const std::vector<Command>& commands();

}  // namespace hornbeam::cli
