#include "render/tree_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "hornbeam/text.h"
#include "model/node_lists.h"

namespace hornbeam {
namespace {

// Few classes get a column each; with more, only the predicted one's share shows.
std::size_t classes_shown(const Outline& outline) {
  constexpr std::size_t kMostClassColumns = 4;
  const std::size_t classes = outline.schema().classes.size();
  return outline.has_classes() && classes <= kMostClassColumns ? classes : 0;
}

void add_node_headings(const Outline& outline, Grid& grid) {
  const bool shares = outline.kind() == ValueKind::shares;
  grid.headings.push_back({outline.counts_rows() ? "rows" : "weight"});
  if (outline.has_exposure()) grid.headings.push_back({"exposure"});
  grid.headings.push_back({outline.value_title(), outline.has_classes() ? Align::left : Align::right});
  for (std::size_t i = 0; i < classes_shown(outline); ++i) grid.headings.push_back({outline.class_name(i)});
  if (shares && classes_shown(outline) == 0) grid.headings.push_back({"share"});
  if (!outline.tree().equations.empty()) grid.headings.push_back({"equation", Align::left});
}

void add_node_cells(const Outline& outline, const Wording& wording, std::uint32_t node,
                    std::vector<std::string>& row) {
  const auto value = outline.value(node);
  row.push_back(outline.size(node));
  if (outline.has_exposure()) row.push_back(format_amount(outline.tree().statistics[node].exposure));
  row.push_back(outline.prediction(node));
  for (std::size_t i = 0; i < classes_shown(outline); ++i)
    row.push_back(outline.has_steps() ? outline.format(value[i]) : format_percent(value[i]));
  if (outline.kind() == ValueKind::shares && classes_shown(outline) == 0) {
    row.push_back(format_percent(value[outline.best_class(node)]));
  }
  if (const Equation* equation = outline.equation(node)) row.push_back(wording.equation(*equation));
}

// `continues` says for each depth whether a later sibling is still to come. Past a depth, a number takes the
// place of further indenting, or a chain-shaped tree's text would grow with the square of its size.
std::string twigs(const Entry& entry, const std::vector<bool>& continues, bool first_line) {
  constexpr std::uint32_t kDeepestIndent = 40;
  std::string text;
  for (std::uint32_t depth = 1; depth < std::min(entry.depth, kDeepestIndent); ++depth) {
    text += continues[depth] ? "│  " : "   ";
  }
  if (entry.depth > kDeepestIndent) text += fmt::format("[depth {}] ", entry.depth);
  if (!first_line) return text + (entry.last_child ? "   " : "│  ") + (entry.tip ? "    " : "│   ");
  return text + (entry.last_child ? "└─ " : "├─ ");
}

// Breaks only after a list's commas.
std::vector<std::string> lines_of(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t comma = text.find(", ");
    const std::string item(text.substr(0, comma == std::string_view::npos ? comma : comma + 1));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    if (!lines.empty() && display_width(lines.back()) + display_width(item) < width) {
      lines.back() += ' ' + item;
    } else {
      lines.push_back(item);
    }
  }
  return lines;
}

bool has_the_most_rows(const Outline& outline, const Entry& entry) {
  const Node& fork = outline.tree().nodes[outline.entries()[entry.parent].node];
  for (const std::uint32_t other : Children{fork}) {
    if (other != entry.node && outline.share(other) >= outline.share(entry.node)) return false;
  }
  return outline.counts_rows();
}

// Brackets keep the "and" of a range, and an "or", apart from the "and" between conditions.
std::string clause(const Condition& condition) {
  return condition.or_missing ? "(" + condition.text() + ")" : condition.text();
}

// A rule leaves nothing out.
std::string outcome(const Outline& outline, const Wording& wording, std::uint32_t node) {
  if (const Equation* equation = outline.equation(node))
    return outline.value_title() + " = " + wording.equation(*equation);
  if (outline.kind() != ValueKind::class_steps)
    return outline.value_title() + " = " + outline.prediction(node);
  std::string steps = "steps in scores =";
  for (std::size_t k = 0; k < outline.value(node).size(); ++k)
    steps += fmt::format("{} {} {}", k == 0 ? "" : ",", outline.class_name(k),
                         outline.format(outline.value(node)[k]));
  return steps;
}

// What an equation does at the edges is part of the rule, since prediction does it.
std::string equation_limits(const Schema& schema, const Equation& equation) {
  std::string text;
  for (const Equation::Term& term : equation.terms) {
    const Feature& feature = schema.features[term.feature];
    text +=
        fmt::format("       with {} held between {} and {}, and {} if missing\n", terminal_safe(feature.name),
                    format_number(term.low), format_number(term.high), format_number(term.if_missing));
  }
  return text;
}

}  // namespace

Grid tree_grid(const Outline& outline, const Wording& wording, bool terse) {
  constexpr std::size_t kTerseWidth = 48;
  Grid grid{.headings = {{"", Align::left}, {"leaf"}}};
  add_node_headings(outline, grid);
  std::vector<bool> continues;
  for (const Entry& entry : outline.entries()) {
    continues.resize(entry.depth + 1);
    continues[entry.depth] = !entry.last_child;
    std::vector<std::string> lines{"all rows"};
    if (entry.node != 0) {
      Condition condition = wording.branch(entry.node);
      if (terse && condition.or_missing && has_the_most_rows(outline, entry)) condition.or_missing = false;
      lines = terse ? lines_of(condition.text(), kTerseWidth) : std::vector{condition.text()};
      for (std::size_t i = 0; i < lines.size(); ++i) lines[i].insert(0, twigs(entry, continues, i == 0));
    }
    if (entry.folded()) lines.back() += " ...";
    if (entry.highlighted && entry.node != 0) lines.back() += "  <--";
    std::vector<std::string> row{std::move(lines.front()), entry.tip ? entry.leaf_label() : ""};
    add_node_cells(outline, wording, entry.node, row);
    grid.rows.push_back(std::move(row));
    for (std::size_t i = 1; i < lines.size(); ++i) grid.rows.push_back({std::move(lines[i])});
  }
  return grid;
}

Grid leaf_grid(const Outline& outline, const Wording& wording) {
  Grid grid{.headings = {{"leaf"}, {"rule", Align::left}}};
  add_node_headings(outline, grid);
  for (const Entry& entry : outline.entries()) {
    if (!entry.tip) continue;
    std::string rule;
    for (const Condition& condition : wording.rule(entry.node)) {
      rule += (rule.empty() ? "" : ", and\n") + condition.text();
    }
    std::vector<std::string> row{entry.leaf_label("–"), rule.empty() ? "all rows" : rule};
    add_node_cells(outline, wording, entry.node, row);
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

std::string describe_node(const Outline& outline, std::uint32_t node) {
  std::string text = outline.size_in_words(node);
  if (outline.has_exposure()) text += ", exposure " + format_amount(outline.tree().statistics[node].exposure);
  if (outline.kind() != ValueKind::shares) return text;
  const std::size_t best = outline.best_class(node);
  return fmt::format("{}, {} {}", text, format_percent(outline.value(node)[best]), outline.class_name(best));
}

std::string to_text(const Model& model, const TreeView& view) {
  const Outline outline(model, view);
  return tree_grid(outline, Wording(model.schema, outline.tree())).to_text();
}

std::string to_rules(const Model& model, const TreeView& view) {
  const Outline outline(model, view);
  const Wording wording(model.schema, outline.tree(), {.rounding = Rounding::exact});
  std::string text;
  for (const Entry& entry : outline.entries()) {
    if (!entry.tip) continue;
    text +=
        fmt::format("{}{} {} ({}){}\n", text.empty() ? "" : "\n", entry.folded() ? "Leaves" : "Leaf",
                    entry.leaf_label(), describe_node(outline, entry.node), entry.highlighted ? "  <--" : "");
    const char* joint = "if";
    for (const Condition& condition : wording.rule(entry.node)) {
      text += fmt::format("  {:<4} {}\n", joint, clause(condition));
      joint = "and";
    }
    text +=
        fmt::format("  {} {}\n", entry.node == 0 ? "always" : "then", outcome(outline, wording, entry.node));
    if (const Equation* equation = outline.equation(entry.node))
      text += equation_limits(model.schema, *equation);
  }
  return text;
}

}  // namespace hornbeam
