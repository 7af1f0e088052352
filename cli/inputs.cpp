#include "inputs.h"

#include <fmt/format.h>

#include "hornbeam/recognise.h"
#include "hornbeam/text.h"

namespace hornbeam::cli {
namespace {

std::optional<char> separator_of(const Arguments& arguments) {
  const auto text = arguments.text("--separator");
  if (!text) return std::nullopt;
  if (text == "tab" || text == "\\t") return '\t';
  if (text->size() != 1 || text->find_first_of("\"\r\n") == 0) {
    usage_error(
        fmt::format("--separator needs one character such as ';', or the word tab, not {}.", quote(*text)));
  }
  return text->front();
}

std::optional<DateOrder> date_order_of(const Arguments& arguments) {
  const auto word = arguments.choice("--date-order", {"dmy", "mdy", "ymd"});
  if (!word) return std::nullopt;
  if (word == "ymd") return DateOrder::ymd;
  return word == "dmy" ? DateOrder::dmy : DateOrder::mdy;
}

std::optional<bool> header_of(const Arguments& arguments) {
  if (arguments.has("--header") && arguments.has("--no-header"))
    usage_error("give --header or --no-header, not both.");
  if (arguments.has("--header")) return arguments.is_on("--header");
  if (arguments.has("--no-header")) return !arguments.is_on("--no-header");
  return std::nullopt;
}

}  // namespace

Option data_argument(const std::string& what) {
  return input_argument("DATA",
                        what + ": a CSV or other delimited file, gzipped or not, or - for standard input.");
}

Options reading_options() {
  Options options{
      {"--encoding", "NAME", "The file's encoding, such as windows-1252 or utf-16. [default utf-8]"},
      {"--separator", "CHAR", "The character between fields, or the word tab."},
      {"--decimal", "CHAR", "The decimal mark: a point or a comma."},
      {"--header", "", "The first row holds the columns' names."},
      {"--no-header", "", "The first row is data."},
      {"--skip", "N", "The number of lines above the table."},
      {"--date-order", "WORD", "How to read a date such as 03/04/2025. [dmy, mdy or ymd]"},
      {.name = "--missing",
       .value = "TEXT",
       .help = "A further text that means missing, such as -999. May be repeated.",
       .repeatable = true},
  };
  for (Option& option : options) option.group = "Reading files (needed only where a file leaves it open)";
  return options;
}

CsvOptions csv_options(const Session& session) {
  CsvOptions options;
  options.encoding = session.text("--encoding").value_or("");
  options.separator = separator_of(session);
  if (const auto mark = session.choice("--decimal", {".", ","})) options.decimal = mark->front();
  options.header = header_of(session);
  options.skip = session.whole("--skip");
  options.date_order = date_order_of(session);
  options.missing = session.texts("--missing");
  options.n_jobs = session.n_jobs();
  options.monitor = session.monitor();
  return options;
}

CsvTable read_rows(Session& session, const Schema& schema) {
  return read_csv(*session.text("DATA"), schema, csv_options(session), session.notices());
}

Options labelled_options() {
  return {{"--target", "COLUMN", "The column of true answers. [default: as in training]"},
          {"--weight", "COLUMN", "The column of row weights. [default: as in training]"}};
}

Labelled read_labelled(Session& session, Schema schema, const std::string& path) {
  schema.target = session.text("--target").value_or(schema.target);
  if (schema.target.empty())
    usage_error("the model does not know the name of its target. Give it with --target.");
  if (session.has("--weight")) schema.weight = session.text("--weight");
  const CsvTable file = read_csv(path, schema, csv_options(session), session.notices());
  Roles roles{.target = schema.target, .weight = schema.weight};
  if (roles.weight && !session.has("--weight") && !file.table.try_find(*roles.weight)) {
    session.notices().push_back(
        fmt::format("Training was weighted by {}, which {} lacks, so its rows count equally.",
                    quote(*roles.weight), quote(path)));
    roles.weight.reset();
  }
  return {make_dataset(file.table, roles, session.notices()), file.description};
}

Option sample_option() {
  return {"--training", "",
          "Label these as the training rows; --training false as test rows. [default: the model recognises "
          "them]"};
}

std::optional<Sample> stated_sample(const Session& session) {
  if (!session.has("--training")) return std::nullopt;
  return session.is_on("--training") ? Sample::training : Sample::test;
}

Sample sample_of(Session& session, const Predictor& predictor, const Dataset& data) {
  const std::optional<Sample> stated = stated_sample(session);
  return stated ? *stated : recognise_rows(predictor, data, session.predict_options());
}

}  // namespace hornbeam::cli
