#include <fmt/format.h>

#include <array>

#include "hornbeam/export.h"
#include "hornbeam/render.h"
#include "hornbeam/text.h"
#include "inputs.h"

namespace hornbeam::cli {
namespace {

Options options() {
  Option data = data_argument("With --row");
  data.required = false;
  const Options own{
      model_argument(),
      data,
      {"--format", "WORD",
       "text, summary, rules, svg, dot or json. [default: by the output's name; else a tree's text, or "
       "an ensemble's summary]"},
      {"--tree", "N", "Which tree of an ensemble, counting from 0."},
      {"--max-depth", "N", "Fold the branches below this depth."},
      {"--highlight-leaf", "N", "Mark the path to this leaf."},
      {"--row", "N", "Mark the path of this row of DATA. The first row below the header is 1."},
      output_option("Where to write it. [default: standard output]"),
      {"--json", "", "The whole model as JSON, as --format json gives it."}};
  return join({own, reading_options()});
}

// Nothing where neither the flags nor the output's name choose one.
std::optional<std::string> chosen_format(const Session& session) {
  auto format = session.choice("--format", {"text", "summary", "rules", "svg", "dot", "json"});
  if (session.wants_json()) {
    if (format && format != "json")
      usage_error(fmt::format("--json cannot apply with --format {}.", *format));
    return "json";
  }
  if (format || !session.output_path()) return format;
  const std::string ending = session.output_ending();
  if (ending == ".svg" || ending == ".dot" || ending == ".json") return ending.substr(1);
  if (ending == ".gv") return "dot";
  if (ending.empty() || ending == ".txt") return std::nullopt;
  usage_error(fmt::format("no format goes by the ending {}. Use .svg, .dot, .json or .txt, or give --format.",
                          quote(ending)));
}

std::string whole_model(const Session& session, const Model& model, const std::string& format) {
  for (const char* flag : {"--tree", "--max-depth", "--highlight-leaf", "--row"}) {
    if (session.has(flag))
      usage_error(
          fmt::format("{} cannot apply to the {} format, which covers the whole model.", flag, format));
  }
  return format == "json" ? to_json(model) : summary(model);
}

std::uint32_t leaf_of_row(Session& session, const Predictor& predictor, std::size_t tree, std::uint32_t row) {
  const Table table = read_rows(session, predictor.model().schema).table;
  if (row > table.rows())
    usage_error(fmt::format("--row is {}, but the file has only {}.", row, counted(table.rows(), "row")));
  std::vector<std::int32_t> leaves(predictor.model().trees.size());
  predictor.apply(take_rows(table, std::array{row - 1}), leaves, session.predict_options());
  return static_cast<std::uint32_t>(leaves[tree]);
}

std::string one_tree(Session& session, const Predictor& predictor, TreeView view, const std::string& format) {
  const Model& model = predictor.model();
  const std::size_t trees = model.trees.size();
  if (!view.tree && trees > 1) {
    usage_error(fmt::format("the model has {}. Choose one with --tree, from 0 to {}.", counted(trees, "tree"),
                            trees - 1));
  }
  // A tree that does not exist is left for the view to refuse.
  if (const auto row = session.whole("--row", 1); row && view.tree.value_or(0) < trees)
    view.highlight_leaf = leaf_of_row(session, predictor, view.tree.value_or(0), *row);
  if (format == "rules") return to_rules(model, view);
  if (format == "svg") return to_svg(model, view);
  return format == "dot" ? to_dot(model, view) : to_text(model, view);
}

void run(Session& session) {
  const std::optional<std::string> chosen = chosen_format(session);
  const bool is_text = chosen != "svg" && chosen != "dot" && chosen != "json";
  session.check_output_ending(is_text ? ".txt" : "." + chosen.value_or(""));
  const TreeView view{session.whole("--tree"), session.whole("--max-depth"),
                      session.whole("--highlight-leaf", 1)};
  if (session.has("DATA") != session.has("--row"))
    usage_error("DATA and --row go together: the row whose path to mark.");
  if (session.has("--row") && view.highlight_leaf) usage_error("--highlight-leaf cannot apply with --row.");
  const auto model = read_model(session);
  const bool of_a_tree =
      model->trees.size() == 1 || view.tree || view.max_depth || view.highlight_leaf || session.has("--row");
  const std::string format = chosen.value_or(of_a_tree ? "text" : "summary");
  const bool whole = format == "summary" || format == "json";
  session.write(whole ? whole_model(session, *model, format)
                      : one_tree(session, Predictor(model), view, format));
}

const Registration kShow({
    .name = "show",
    .order = 30,
    .summary = "Print or draw a saved model",
    .details = "Leaves carry the same numbers in every format, and in 'hornbeam predict --leaf'.",
    .examples = {"show tree.hb", "show tree.hb -o tree.svg", "show tree.hb --format rules",
                 "show tree.hb new.csv --row 3 -o path.svg", "show forest.hb --tree 0 --max-depth 3"},
    .options = options,
    .run = run,
});

}  // namespace
}  // namespace hornbeam::cli
