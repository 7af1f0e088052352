// A tree in Graphviz's language, with the picture's colours and widths.
#include <fmt/format.h>

#include "hornbeam/render.h"
#include "render/shading.h"
#include "render/tree_text.h"

namespace hornbeam {
namespace {

// Graphviz gives backslashes and HTML entities a meaning even inside quotes.
std::string in_quotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
    quoted += c == '\n' ? 'n' : c;
    if (c == '&') quoted += "amp;";
  }
  return quoted + '"';
}

std::string node_label(const Outline& outline, const Wording& wording, const Entry& entry) {
  const Equation* equation = outline.equation(entry.node);
  const std::string number =
      entry.tip ? fmt::format("{} {}\n", entry.folded() ? "leaves" : "leaf", entry.leaf_label()) : "";
  return fmt::format("{}{} = {}\n{}", number, outline.value_title(),
                     equation != nullptr ? wording.equation(*equation) : outline.prediction(entry.node),
                     describe_node(outline, entry.node));
}

}  // namespace

std::string to_dot(const Model& model, const TreeView& view) {
  const Outline outline(model, view);
  const Wording wording(model.schema, outline.tree());
  const Shading shading(outline);
  std::string text =
      "digraph tree {\n"
      "  graph [ordering=out];\n"
      "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11];\n"
      "  edge [arrowhead=none, fontname=Helvetica, fontsize=11];\n";
  for (const Entry& entry : outline.entries()) {
    const Colour colour = shading.of(entry.node);
    const std::string outline_colour = (entry.highlighted ? kInk : colour).hex();
    text += fmt::format("  n{} [label={}, color=\"{}\", fillcolor=\"{}\"];\n", entry.node,
                        in_quotes(node_label(outline, wording, entry)), outline_colour,
                        mix(colour, kPaper, entry.tip ? 0.65 : 1).hex());
    if (entry.node == 0) continue;
    text += fmt::format("  n{} -> n{} [label={}, color=\"{}\", penwidth={:.1f}];\n",
                        outline.entries()[entry.parent].node, entry.node,
                        in_quotes(" " + wording.branch(entry.node).text()), outline_colour,
                        1 + 8 * outline.share(entry.node));
  }
  return text + "}\n";
}

}  // namespace hornbeam
