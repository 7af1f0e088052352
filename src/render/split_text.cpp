#include "hornbeam/split_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "hornbeam/grid.h"
#include "hornbeam/render.h"
#include "hornbeam/text.h"
#include "model/node_lists.h"
#include "render/wording.h"

namespace hornbeam {
namespace {

constexpr std::size_t kMostBranches = 12;
constexpr std::size_t kMostLevels = 6;

const char* name_of_impurity(const Parameters& parameters) {
  switch (parameters.effective_criterion()) {
    case Criterion::gini:
      return "Gini";
    case Criterion::entropy:
    case Criterion::gain_ratio:
      return "entropy";
    case Criterion::misclassification:
      return "error";
    case Criterion::absolute_error:
      return "absolute error";
    case Criterion::poisson:
      return "deviance";
    case Criterion::squared_error:
      break;
  }
  return "variance";
}

const char* name_of_value(const Parameters& parameters) {
  if (parameters.effective_criterion() == Criterion::poisson) return "rate";
  return parameters.criterion == Criterion::absolute_error ? "median" : "mean";
}

class SplitText {
 public:
  explicit SplitText(const SplitTable& table)
      : table_(table),
        has_classes_(!table.counts.empty()),
        impurity_(name_of_impurity(table.parameters)),
        shows_information_(has_classes_ && impurity_ != "entropy") {}

  std::string node() const {
    std::string text = counted(table_.rows, "row");
    if (table_.weight != static_cast<double>(table_.rows))
      text += " of weight " + format_amount(table_.weight);
    if (!has_classes_) {
      return fmt::format("{}: {} {}, {} {}\n", text, name_of_value(table_.parameters),
                         format_figure(table_.value), impurity_, figure(table_.impurity));
    }
    std::vector<std::string> counts;
    counts.reserve(table_.counts.size());
    for (std::size_t k = 0; k < table_.counts.size(); ++k)
      counts.push_back(terminal_safe(table_.schema.classes[k]) + " " + format_amount(table_.counts[k]));
    return fmt::format("{}: {}\nEntropy {} bits, Gini index {}, misclassification error {}\n", text,
                       fmt::join(counts, ", "), figure(table_.entropy), figure(table_.gini),
                       figure(table_.misclassification));
  }

  Grid features() const {
    Grid grid{.headings = {{"feature", Align::left}, {impurity_ + " after"}, {"gain"}}};
    if (shows_information_) grid.headings.push_back({"information gain"});
    if (has_classes_) grid.headings.insert(grid.headings.end(), {{"split information"}, {"gain ratio"}});
    grid.headings.push_back({"", Align::left});
    for (const SplitTable::Split& split : table_.splits) {
      std::vector<std::string>& row = grid.rows.emplace_back();
      row = {split.feature ? terminal_safe(table_.schema.features[*split.feature].name) : "(oblique)",
             figure(split.impurity_after), figure(split.gain)};
      if (shows_information_) row.push_back(figure(split.information_gain));
      if (has_classes_) row.insert(row.end(), {figure(split.split_information), figure(split.gain_ratio)});
      if (split.chosen) row.emplace_back("<- chosen");
      if (std::isnan(split.gain)) row.emplace_back("no split");
    }
    return grid;
  }

  Grid branches() const {
    Grid grid{.headings = {{"branch", Align::left}, {"rows"}}};
    for (const std::string& label : table_.schema.classes) grid.headings.push_back({terminal_safe(label)});
    if (!has_classes_) grid.headings.push_back({name_of_value(table_.parameters)});
    grid.headings.push_back({impurity_});
    for (const SplitTable::Split& split : table_.splits) {
      const Tree& stump = split.stump;
      const Wording wording(table_.schema, stump, {.most_levels = kMostLevels});
      for (std::uint32_t child = 1; child < std::min(stump.nodes.size(), kMostBranches + 1); ++child) {
        std::vector<std::string>& row = grid.rows.emplace_back();
        row = {wording.branch(child).text(), format_amount(stump.statistics[child].rows)};
        for (const double count : split.counts[child - 1]) row.push_back(format_amount(count));
        if (!has_classes_) row.push_back(format_figure(stump.values[child]));
        row.push_back(figure(stump.statistics[child].impurity));
      }
      if (stump.nodes.size() > kMostBranches + 1)
        grid.rows.push_back({fmt::format("... and {} more", stump.nodes.size() - 1 - kMostBranches)});
    }
    return grid;
  }

 private:
  // The textbooks give three decimals for classes.
  std::string figure(double value) const {
    if (std::isnan(value)) return "";
    return has_classes_ ? fmt::format("{:.3f}", value) : format_figure(value);
  }

  const SplitTable& table_;
  bool has_classes_;
  std::string impurity_;
  bool shows_information_;  // where it is not the gain itself
};

}  // namespace

std::vector<std::string> branch_conditions(const SplitTable& table, const SplitTable::Split& split) {
  const Wording wording(table.schema, split.stump);
  std::vector<std::string> conditions;
  for (const std::uint32_t child : Children{split.stump.nodes[0]})
    conditions.push_back(wording.branch(child).text());
  return conditions;
}

std::string to_text(const SplitTable& table) {
  const SplitText text(table);
  const Grid branches = text.branches();
  if (branches.rows.empty())
    return text.node() + "\nNo split: the node is pure, or no feature can divide it.\n";
  return fmt::format("{}\nThe best split on each feature\n{}\nTheir branches\n{}", text.node(),
                     text.features().to_text(2), branches.to_text(2));
}

std::string describe_node(const Model& tree, std::uint32_t node) {
  const Tree& nodes = tree.trees.front();
  const std::vector<std::string> path = describe_path(tree.schema, nodes, node);
  std::string text =
      node == 0 ? "Node 0, the root\n" : fmt::format("Node {}: {}\n", node, fmt::join(path, " and "));
  const Wording wording(tree.schema, nodes, {.most_levels = kMostLevels});
  for (const std::uint32_t child : Children{nodes.nodes[node]})
    text += fmt::format("  {} leads to node {}\n", wording.branch(child).text(), child);
  return text;
}

}  // namespace hornbeam
