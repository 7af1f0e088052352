// Picks the command, and turns each way of failing into one message and an exit status.
#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "console.h"
#include "help.h"
#include "hornbeam/error.h"
#include "hornbeam/text.h"
#include "session.h"

namespace hornbeam::cli {
namespace {

enum Status : std::uint8_t { kDone = 0, kBadInput = 1, kBadUsage = 2, kInterrupted = 130 };

const Command& find_command(const std::string& name) {
  const auto found = std::ranges::find(commands(), name, &Command::name);
  if (found != commands().end()) return *found;
  std::vector<std::string> names;
  for (const Command& command : commands()) names.push_back(command.name);
  const std::string hint = did_you_mean(name, names);
  usage_error(fmt::format("there is no command {}.{}", quote(name),
                          hint.empty() ? " 'hornbeam --help' lists them." : hint));
}

void run(const Command& command, std::span<const std::string> words) {
  const Options options = command.options();
  std::optional<Arguments> arguments = parse_arguments(command, options, words);
  if (!arguments) {
    write_stdout(command_help(command));
    return;
  }
  Session session(options, *std::move(arguments));
  command.run(session);
  session.commit();
}

Status dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    print_remarks(program_help());
    return kBadUsage;
  }
  const std::string& first = words.front();
  if (first == "--version") {
    write_stdout("hornbeam " HORNBEAM_VERSION "\n");
  } else if (first == "--help" || first == "-h" || first == "help") {
    write_stdout(words.size() > 1 ? command_help(find_command(words[1])) : program_help());
  } else {
    run(find_command(first), std::span(words).subspan(1));
  }
  return kDone;
}

Status run_program(const std::vector<std::string>& words) {
  try {
    return dispatch(words);
  } catch (const ReaderGone&) {
    return kDone;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) return kInterrupted;
    print_error(error.what());
    return error.kind() == ErrorKind::usage ? kBadUsage : kBadInput;
  } catch (const std::bad_alloc&) {
    print_error("out of memory. Fewer rows, columns, trees or threads (--n-jobs) need less.");
  } catch (const std::system_error& error) {
    print_error(fmt::format("the system is short of memory, threads or files: {}.", error.what()));
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return kBadInput;
}

}  // namespace
}  // namespace hornbeam::cli

int main(int count, char** words) {
  hornbeam::cli::prepare_process();
  return hornbeam::cli::run_program({words + 1, words + count});
}
