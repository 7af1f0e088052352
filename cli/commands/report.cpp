// The two commands that draw a saved model against rows: one chart, or the whole report.
#include "hornbeam/report.h"

#include <fmt/format.h>

#include "hornbeam/chart.h"
#include "hornbeam/text.h"
#include "inputs.h"

namespace hornbeam::cli {
namespace {

Options row_options() {
  return join({labelled_options(), {sample_option()}, running_options(), reading_options()});
}

void need_a_file(const Session& session, std::string_view ending) {
  session.check_output_ending(ending);
  if (session.writes_to_terminal())
    usage_error(fmt::format("Name a file to write, such as -o out{}.", ending));
}

void say_where(Session& session) {
  session.commit();
  if (const auto& path = session.output_path())
    session.report(fmt::format("Wrote {}.\n", terminal_safe(*path)));
}

void run_report(Session& session) {
  need_a_file(session, ".html");
  const Predictor predictor(read_model(session));
  const Labelled rows = read_labelled(session, predictor.model().schema, *session.text("DATA"));
  const Source source{rows.description, session.notices()};
  session.write(report(predictor, rows.data, stated_sample(session), source, session.predict_options()));
  say_where(session);
}

Options chart_options() {
  Option data = data_argument("Rows with known answers, for the kinds that need them");
  data.required = false;
  return join(
      {{model_argument(),
        data,
        {.name = "--kind", .value = "WORD", .help = "Which chart, from those above.", .required = true},
        {.name = "--features",
         .value = "COLUMNS",
         .help = "One or two, joined by a comma. [default: the most important]",
         .repeatable = true},
        output_option("Where to write the SVG. [default: standard output]")},
       row_options()});
}

std::string chart_details() {
  std::string text;
  for (const bool rows : {false, true}) {
    text += rows ? "\nWith DATA:" : "From the model alone:";
    for (const ChartKind& kind : chart_kinds()) {
      if (kind.needs_rows == rows) text += fmt::format(" {} ({}),", kind.name, kind.help);
    }
    text.back() = '.';
  }
  return text;
}

void run_chart(Session& session) {
  need_a_file(session, ".svg");
  const Predictor predictor(read_model(session));
  ChartRequest request{.kind = *session.text("--kind"), .sample = stated_sample(session)};
  std::optional<Labelled> rows;
  if (const auto path = session.text("DATA")) {
    rows = read_labelled(session, predictor.model().schema, *path);
    request.data = &rows->data;
    for (const std::size_t column : rows->data.features.find_all(session.texts("--features"))) {
      request.features.push_back(rows->data.features.columns[column].name);
    }
  } else {
    request.features = session.texts("--features");
  }
  session.write(draw_chart(predictor, request, session.predict_options()));
  say_where(session);
}

const Registration kReport({
    .name = "report",
    .order = 33,
    .summary = "Write an HTML report on a saved model",
    .details =
        "One self-contained page: the tree and why it has its size, what drives the prediction, and how "
        "well the model predicts these rows.",
    .examples = {"report tree.hb test.csv -o report.html"},
    .options =
        [] {
          return join({{model_argument(), data_argument("Rows with known answers"),
                        output_option("Where to write the page. [default: standard output]")},
                       row_options()});
        },
    .run = run_report,
});

const Registration kChart({
    .name = "chart",
    .order = 34,
    .summary = "Draw one chart of a saved model",
    .details = chart_details(),
    .examples = {"chart tree.hb --kind pruning -o size.svg", "chart boost.hb test.csv --kind roc -o roc.svg",
                 "chart tree.hb loans.csv --kind boundary --features Income,CreditScore -o boundary.svg"},
    .options = chart_options,
    .run = run_chart,
});

}  // namespace
}  // namespace hornbeam::cli
