#include "session.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "console.h"
#include "hornbeam/model_file.h"
#include "hornbeam/text.h"
#include "setting_flags.h"

namespace hornbeam::cli {
namespace {

std::vector<std::string> paths_of(PathUse use, const Options& options, const Arguments& arguments) {
  std::vector<std::string> paths;
  for (const Option& option : options) {
    if (option.path != use) continue;
    for (const std::string& path : arguments.texts(option.name)) paths.push_back(path);
  }
  return paths;
}

// Files are compared by identity, which sees through links and through the shell's redirections.
void refuse_overwriting(const std::vector<std::string>& inputs, const std::string& output) {
  const std::filesystem::path target = output == "-" ? "/dev/stdout" : output;
  std::error_code absent;
  if (!std::filesystem::is_regular_file(target, absent)) return;
  for (const std::string& input : inputs) {
    if (!std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, target, absent)) continue;
    usage_error(fmt::format("the output would overwrite the input {}. Write to another file.", quote(input)));
  }
}

}  // namespace

Options running_options() { return setting_options(Learner::tree, {"n_jobs", "verbose"}); }

Session::Session(const Options& options, Arguments arguments) : Arguments(std::move(arguments)) {
  const Parameters running = parameters_from(*this, Learner::tree, Task::regression, {"n_jobs", "verbose"});
  n_jobs_ = running.n_jobs;
  shows_progress_ = running.verbose.value_or(stderr_is_terminal());

  const std::vector<std::string> inputs = paths_of(PathUse::input, options, *this);
  if (std::ranges::count(inputs, "-") > 1) usage_error("only one input can be '-', standard input.");
  refuse_overwriting(inputs, "-");
  for (const std::string& output : paths_of(PathUse::output, options, *this))
    refuse_overwriting(inputs, output);

  output_path_ = text("--output");
  output_is_stdout_ = output_path_ == "-" || output_path_ == "/dev/stdout";
  if (output_is_stdout_) output_path_.reset();
  if (output_is_stdout_ && wants_json()) usage_error("--json and '-o -' cannot share standard output.");
  if (output_path_) remove_on_signal(file_.emplace(*output_path_).draft().string());
}

Session::~Session() {
  erase_progress();
  print_notices();
}

Monitor Session::monitor() const {
  if (!shows_progress_) return {};
  return [](const Progress& progress) {
    show_progress(progress);
    return true;
  };
}

void Session::print_notices() {
  while (printed_notices_ < notices_.size()) {
    const auto next = notices_.begin() + static_cast<std::ptrdiff_t>(printed_notices_);
    if (std::find(notices_.begin(), next, *next) != next) {
      notices_.erase(next);
    } else {
      print_notice(*next);
      ++printed_notices_;
    }
  }
}

void Session::report(std::string_view text) {
  print_notices();
  if (wants_json()) return;
  if (output_is_stdout_) {
    print_remarks(text);
  } else {
    write_stdout(text);
  }
}

void Session::report_json(Json object) {
  if (!wants_json()) return;
  print_notices();
  object.set("notices", notices_);
  write_stdout(object.dump(stdout_is_terminal()) + '\n');
}

bool Session::writes_to_terminal() const { return !output_path_ && stdout_is_terminal(); }

void Session::write(std::string_view bytes) {
  if (file_) {
    file_->write(bytes);
  } else if (!write_stdout(bytes)) {
    throw ReaderGone{};
  }
}

void Session::commit() {
  if (file_) file_->commit();
  file_.reset();
}

void Session::save(const Model& model) {
  if (file_) {
    write_model(model, *file_, monitor());
  } else {
    write(to_bytes(model, monitor()));
  }
  commit();
}

std::shared_ptr<const Model> read_model(const Session& session, std::string_view name) {
  const std::string path = *session.text(name);
  return std::make_shared<const Model>(load_model(path == "-" ? "/dev/stdin" : path, session.monitor()));
}

}  // namespace hornbeam::cli
