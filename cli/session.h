// One run of a command: its arguments, and where its words and its product go.
//
// The product is what `-o` names (a model, scores, a picture), or standard output in its absence. The report
// is what a person reads about it: text on standard output, or with `--json` one object. Notices and
// progress go to standard error.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "arguments.h"
#include "hornbeam/model.h"
#include "hornbeam/monitor.h"
#include "hornbeam/output_file.h"
#include "hornbeam/predict.h"
#include "json.h"

namespace hornbeam::cli {

// Thrown when the product's reader has gone, as `head` does. The program then ends quietly.
struct ReaderGone {};

// --n-jobs and --verbose, for a command that takes no other settings.
Options running_options();

class Session : public Arguments {
 public:
  // Refuses an output that is also an input, or that cannot be written.
  Session(const Options& options, Arguments arguments);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  std::optional<std::int32_t> n_jobs() const { return n_jobs_; }
  Monitor monitor() const;  // draws the progress bar
  PredictOptions predict_options() { return {n_jobs_, monitor(), &notices_}; }

  // Library calls append here. Each is printed once, before the next output or error.
  Notices& notices() { return notices_; }
  void print_notices();

  bool wants_json() const { return is_on("--json"); }
  // Text for the report, with its line ends; the caller passes users' text through `terminal_safe`. It is
  // dropped under `--json`, and goes to standard error under `-o -`.
  void report(std::string_view text);
  // Prints the object, with the notices added, under `--json` only.
  void report_json(Json object);

  // The path after `-o`, unless the product goes to standard output.
  const std::optional<std::string>& output_path() const { return output_path_; }
  std::string output_ending() const { return ending_of(output_path_.value_or("")); }
  void check_output_ending(std::string_view ending) const { check_ending(output_path_.value_or(""), ending); }
  bool writes_to_terminal() const;
  // Adds to the product. The file takes its place on `commit`, which the frame calls after the command.
  void write(std::string_view bytes);
  void commit();
  // Writes the model as the product, and commits it.
  void save(const Model& model);

 private:
  std::optional<std::int32_t> n_jobs_;
  bool shows_progress_ = false;
  Notices notices_;
  std::size_t printed_notices_ = 0;
  std::optional<std::string> output_path_;
  bool output_is_stdout_ = false;  // by `-o -`, not by default
  std::optional<OutputFile> file_;
};

// The model that this argument or flag names.
std::shared_ptr<const Model> read_model(const Session& session, std::string_view name = "MODEL");

}  // namespace hornbeam::cli
