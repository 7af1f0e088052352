#include "help.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "hornbeam/text.h"

namespace hornbeam::cli {
namespace {

constexpr std::size_t kWidth = 80;
constexpr std::size_t kHelpColumn = 28;

// Continues a line that already reaches `margin`. Each line of `text` starts a new one.
std::string wrapped(const std::string& text, std::size_t margin) {
  std::string out;
  std::istringstream paragraphs(text);
  for (std::string paragraph; std::getline(paragraphs, paragraph);) {
    if (!out.empty()) out.append(margin, ' ');
    std::size_t column = margin;
    std::istringstream words(paragraph);
    for (std::string word; words >> word;) {
      if (std::string value; word.ends_with("default") && word.starts_with('[') && words >> value)
        word += ' ' + value;
      if (column > margin) {
        const bool fits = column + 1 + display_width(word) <= kWidth;
        out += fits ? " " : "\n" + std::string(margin, ' ');
        column = fits ? column + 1 : margin;
      }
      out += word;
      column += display_width(word);
    }
    out += '\n';
  }
  return out;
}

std::string option_help(const Option& option) {
  std::string label =
      fmt::format("  {}{} {}", option.name == "--output" ? "-o, " : "", option.name, option.value);
  if (label.size() + 2 > kHelpColumn) {
    label += "\n" + std::string(kHelpColumn, ' ');
  } else {
    label.resize(kHelpColumn, ' ');
  }
  return label + wrapped(option.help, kHelpColumn);
}

}  // namespace

std::string synopsis(const Command& command, const Options& options) {
  std::string line = "hornbeam " + command.name;
  for (const Option& option : options) {
    if (option.positional()) line += option.required ? " " + option.name : " [" + option.name + "]";
  }
  for (const Option& option : options) {
    if (!option.positional() && option.required) line += " " + option.name + " " + option.value;
  }
  return line;
}

std::string program_help() {
  std::string text =
      "Hornbeam fits, explains and scores decision trees, forests and boosting.\n\n"
      "Usage: hornbeam COMMAND ...\n\nCommands:\n";
  for (const Command& command : commands())
    text += fmt::format("  {:<12}{}\n", command.name, command.summary);
  return text +
         "\nExamples:\n"
         "  hornbeam tree loans.csv --target Status -o tree.hb\n"
         "  hornbeam predict tree.hb new.csv --keep id -o scored.csv\n"
         "  hornbeam show tree.hb -o tree.svg\n\n"
         "'hornbeam COMMAND --help' describes a command; --version prints the version.\n"
         "Exit status: 0 done, 1 bad data or file, 2 bad usage, 130 interrupted.\n";
}

std::string command_help(const Command& command) {
  const Options options = command.options();
  std::string text = command.summary + ".\n\nUsage: " + synopsis(command, options) + " [options]\n";
  if (!command.details.empty()) text += "\n" + wrapped(command.details, 0);
  if (!command.examples.empty()) text += "\nExamples:\n";
  for (const std::string& example : command.examples) text += "  hornbeam " + example + "\n";
  std::vector<std::string> groups;
  for (const Option& option : options) {
    if (std::ranges::count(groups, option.group) == 0) groups.push_back(option.group);
  }
  for (const std::string& group : groups) {
    text += "\n" + group + ":\n";
    for (const Option& option : options) {
      if (option.group == group) text += option_help(option);
    }
  }
  return text;
}

}  // namespace hornbeam::cli
