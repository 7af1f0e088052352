// The only file that includes CLI11, which is slow to compile. It sorts the words into options; the checks
// are made here, so that their messages read like all others.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "arguments.h"
#include "help.h"
#include "hornbeam/text.h"

namespace hornbeam::cli {
namespace {

CLI::Option* declare(CLI::App& app, const Option& option) {
  if (option.is_switch()) return app.add_flag(option.name);
  if (option.positional()) return app.add_option(option.name);
  return app.add_option(option.name == "--output" ? "-o,--output" : option.name)->take_all();
}

// CLI11 takes its words last first. A switch may be followed by its value, as every other flag is.
std::vector<std::string> reversed_words(const Options& options, std::span<const std::string> words) {
  std::vector<std::string> joined;
  for (const std::string& word : words) {
    const std::string key = level_key(word);
    const bool is_value = !joined.empty() && (key == "true" || key == "false" || key == "1" || key == "0") &&
                          std::ranges::any_of(options, [&](const Option& option) {
                            return option.is_switch() && option.name == joined.back();
                          });
    if (is_value) {
      joined.back() += "=" + key;
    } else {
      joined.push_back(word);
    }
  }
  std::ranges::reverse(joined);
  return joined;
}

// By spelling, or by the word that other programs use.
std::string nearest_flag(const std::string& flag, const Options& options) {
  static const std::map<std::string, std::string> kElsewhere{
      {"--depth", "--max-depth"},   {"--mtry", "--max-features"}, {"--ntree", "--n-estimators"},
      {"--seed", "--random-state"}, {"--threads", "--n-jobs"},    {"--trees", "--n-estimators"}};
  std::vector<std::string> names;
  for (const Option& option : options) names.push_back(option.name);
  const auto known = kElsewhere.find(flag);
  const bool is_ours = known != kElsewhere.end() && std::ranges::count(names, known->second) > 0;
  return is_ours ? fmt::format(" Did you mean {}?", quote(known->second)) : did_you_mean(flag, names);
}

std::string hint_for_flag(const std::string& flag, const Command& command, const Options& options) {
  std::string nearest = nearest_flag(flag, options);
  if (!nearest.empty()) return nearest;
  std::vector<std::string> takers;
  for (const Command& other : commands()) {
    if (std::ranges::count(other.options(), flag, &Option::name) > 0) takers.push_back(other.name);
  }
  if (!takers.empty()) return fmt::format(" It belongs to {}.", quote_list(takers));
  return fmt::format(" 'hornbeam {} --help' lists its flags.", command.name);
}

void refuse_extras(const Command& command, const Options& options, std::vector<std::string> extras) {
  std::erase(extras, "--");
  for (const std::string& word : extras) {
    if (word.size() < 2 || !word.starts_with('-')) continue;
    const std::string flag = word.substr(0, word.find('='));
    usage_error(fmt::format("'{}' has no flag {}.{}", command.name, quote(flag),
                            hint_for_flag(flag, command, options)));
  }
  if (extras.empty()) return;
  usage_error(
      fmt::format("{} is one argument too many for '{}'. Join a list with commas, and put quotes around a "
                  "name with spaces.",
                  quote(extras.front()), synopsis(command, options)));
}

void collect(const Option& option, const CLI::Option& parsed, Arguments& arguments) {
  if (parsed.count() == 0) {
    if (option.required) usage_error(fmt::format("{} is missing. {}", option.name, option.help));
    return;
  }
  if (option.is_switch()) {
    arguments.add(option.name, {parsed.as<bool>() ? "true" : "false"});
    return;
  }
  if (parsed.count() > 1 && !option.repeatable)
    usage_error(fmt::format("{} is given more than once.", option.name));
  const std::string& first = parsed.results().front();
  if (!option.positional() && first.starts_with("--") && first.size() > 2 &&
      std::isalpha(static_cast<unsigned char>(first[2])) != 0) {
    usage_error(fmt::format("{} needs a value before {}.", option.name, quote(first)));
  }
  arguments.add(option.name, parsed.results());
}

}  // namespace

std::optional<Arguments> parse_arguments(const Command& command, const Options& options,
                                         std::span<const std::string> words) {
  CLI::App app;
  app.allow_extras();
  std::vector<CLI::Option*> parsed;
  for (const Option& option : options) parsed.push_back(declare(app, option));
  try {
    app.parse(reversed_words(options, words));
    refuse_extras(command, options, app.remaining());
    Arguments arguments;
    for (std::size_t i = 0; i < options.size(); ++i) collect(options[i], *parsed[i], arguments);
    return arguments;
  } catch (const CLI::CallForHelp&) {
    return std::nullopt;
  } catch (const CLI::ArgumentMismatch&) {
    usage_error(fmt::format("{} needs a value.", quote(words.back())));
  } catch (const CLI::Error& error) {
    usage_error(error.what());
  }
}

}  // namespace hornbeam::cli
