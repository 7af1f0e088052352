#include "hornbeam/export.h"

#include <fmt/format.h>

#include "hornbeam/text.h"
#include "inputs.h"

namespace hornbeam::cli {
namespace {

Options options() {
  return {model_argument(),
          {"--to", "WORD", "sql, c, onnx or json. [default: by the output's name]"},
          output_option("Where to write it. [default: standard output]"),
          {"--table", "NAME", "The table that the query reads. [default: data]", "SQL"},
          {"--schema", "NAME", "The table's schema, if not the default one.", "SQL"},
          {"--dialect", "WORD", "sqlite, postgresql or duckdb. [default: sqlite]", "SQL"},
          {.name = "--keep",
           .value = "COLUMNS",
           .help = "Columns to put before the answers, such as the key, joined by commas.",
           .group = "SQL",
           .repeatable = true},
          {"--prefix", "NAME", "What the public names start with. [default: model]", "C"}};
}

std::string chosen_format(const Session& session) {
  if (auto format = session.choice("--to", {"sql", "c", "onnx", "json"})) return *format;
  const std::string ending = session.output_ending();
  if (ending == ".sql" || ending == ".c" || ending == ".onnx" || ending == ".json") return ending.substr(1);
  usage_error("Say what to export to: --to sql, c, onnx or json.");
}

void refuse_other_flags(const Session& session, const std::string& format) {
  for (const Option& option : options()) {
    if ((option.group == "SQL" || option.group == "C") && level_key(option.group) != format &&
        session.has(option.name)) {
      usage_error(fmt::format("{} applies to {}, not with --to {}.", option.name, option.group, format));
    }
  }
}

SqlOptions sql_options(const Session& session) {
  const SqlOptions defaults;
  return {.table = session.text("--table").value_or(defaults.table),
          .dialect = session.text("--dialect").value_or(defaults.dialect),
          .schema = session.text("--schema").value_or(defaults.schema),
          .keep = session.items("--keep")};
}

std::string exported(const Session& session, const Model& model, const std::string& format) {
  const Monitor monitor = session.monitor();
  if (format == "sql") return to_sql(model, sql_options(session), monitor);
  if (format == "c") return to_c(model, session.text("--prefix").value_or("model"), monitor);
  return format == "onnx" ? to_onnx(model, monitor) : to_json(model, monitor);
}

void run(Session& session) {
  const std::string format = chosen_format(session);
  refuse_other_flags(session, format);
  session.check_output_ending("." + format);
  if (format == "onnx" && session.writes_to_terminal())
    usage_error("ONNX is not text. Give -o model.onnx, or redirect the output.");
  session.write(exported(session, *read_model(session), format));
}

const Registration kExport({
    .name = "export",
    .order = 40,
    .summary = "Write a saved model as SQL, C, ONNX or JSON",
    .details =
        "SQL, C and ONNX give the answers of 'hornbeam predict', missing values and unknown levels included.",
    .examples = {"export tree.hb --to sql --table loans --dialect postgresql --keep id",
                 "export forest.hb -o model.c --prefix risk", "export boost.hb -o model.onnx"},
    .options = options,
    .run = run,
});

}  // namespace
}  // namespace hornbeam::cli
