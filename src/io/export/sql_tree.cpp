#include "io/export/sql_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace hornbeam {
namespace {

class TreeWriter {
 public:
  TreeWriter(const Tree& tree, std::uint32_t position, const SqlDialect& dialect, SqlInputs& inputs)
      : tree_(tree), position_(position), dialect_(dialect), inputs_(inputs), branches_(tree.nodes.size()) {
    for (auto at = static_cast<std::uint32_t>(tree.nodes.size()); at-- > 0;) branches_[at] = measure(at);
  }

  std::string write() {
    if (branches_[0].nesting == 0) return value(0);
    open_case(0);
    while (!pending_.empty()) {
      const Step step = std::move(pending_.back());
      pending_.pop_back();
      take(step);
    }
    return std::move(out_);
  }

 private:
  static constexpr std::uint32_t kMaxNesting = 7;
  static constexpr std::uint32_t kEndOfCase = ~0U;

  // A branch whose leaves all agree needs no CASE. That is most of a forest's tree, seen from one class.
  struct Branch {
    std::uint32_t nesting = 0;
    std::uint32_t leaf = 0;        // one of its leaves
    std::uint32_t last_child = 0;  // the one that carries on in the same CASE, counted from the first
  };

  // Writes the WHENs of `node` for the rows that pass `guard` and no earlier WHEN. No guard passes all rows.
  struct Step {
    std::uint32_t node = 0;
    std::string guard;
    bool may_nest = false;
  };

  Branch measure(std::uint32_t at) const {
    const Node& node = tree_.nodes[at];
    if (node.is_leaf()) return {.leaf = at};
    const auto children = std::span(branches_).subspan(node.first_child(), node.child_count());
    // Among equals the missing child goes last, where it needs no test for NULL.
    Branch branch{.leaf = children[0].leaf, .last_child = node.missing_child()};
    for (std::uint32_t child = 0; child < children.size(); ++child) {
      if (children[child].nesting > children[branch.last_child].nesting) branch.last_child = child;
    }
    const bool constant = tree_.equations.empty() && std::ranges::all_of(children, [&](const Branch& child) {
                            return child.nesting == 0 && number(child.leaf) == number(branch.leaf);
                          });
    for (std::uint32_t child = 0; child < children.size() && !constant; ++child) {
      branch.nesting =
          std::max(branch.nesting, children[child].nesting + (child == branch.last_child ? 0 : 1));
    }
    return branch;
  }

  void open_case(std::uint32_t at) {
    out_ += "CASE";
    ++open_cases_;
    pending_.push_back({kEndOfCase});
    pending_.push_back({at});
  }

  void take(const Step& step) {
    if (step.node == kEndOfCase) {
      out_ += " END";
      --open_cases_;
      return;
    }
    const std::uint32_t nesting = branches_[step.node].nesting;
    if (nesting > 0 && !(step.may_nest && nesting < kMaxNesting)) {
      push_children(step);
      return;
    }
    out_ += '\n';
    out_.append(4 + 2 * open_cases_, ' ');
    out_ += step.guard.empty() ? "ELSE " : "WHEN " + step.guard + " THEN ";
    if (nesting > 0) {
      open_case(step.node);
    } else {
      out_ += value(step.node);
    }
  }

  void push_children(const Step& step) {
    const Node& node = tree_.nodes[step.node];
    const std::uint32_t last = branches_[step.node].last_child;
    pending_.push_back({node.first_child() + last, step.guard, !step.guard.empty()});
    const std::string so_far = step.guard.empty() ? "" : step.guard + " AND ";
    for (std::uint32_t child = node.child_count(); child-- > 0;) {
      if (child != last)
        pending_.push_back({node.first_child() + child, so_far + condition(node, child), true});
    }
  }

  // True for just the rows that go to this child.
  std::string condition(const Node& node, std::uint32_t child) {
    const bool takes_missing = child == node.missing_child();
    if (node.kind() == NodeKind::subset || node.kind() == NodeKind::multiway) {
      const auto listed = tree_.levels_of(node);
      std::vector<std::uint32_t> levels;
      if (node.kind() == NodeKind::multiway && !takes_missing) {
        levels = {listed[child]};
      } else {
        levels.assign(listed.begin(), listed.end());
        if (node.kind() == NodeKind::multiway) levels.erase(levels.begin() + child);
      }
      const std::string test = inputs_.is_among(node.feature(), levels);
      return takes_missing ? "(" + test + ") IS NOT TRUE" : test;
    }
    const Projection* projection =
        node.kind() == NodeKind::oblique ? &tree_.projections[node.index()] : nullptr;
    const std::string x = projection != nullptr ? project(*projection) : inputs_.use(node.feature());
    const std::string test =
        fmt::format("{} {} {}", x, child == 0 ? "<=" : ">",
                    dialect_.real(projection != nullptr ? projection->threshold : node.threshold()));
    return takes_missing ? "(" + test + ") IS NOT FALSE" : test;
  }

  std::string project(const Projection& projection) {
    std::string sum;
    for (const Projection::Term& term : projection.terms) {
      sum += fmt::format("{}{} * {}", sum.empty() ? "" : " + ", dialect_.real(term.weight),
                         inputs_.use(term.feature));
    }
    return dialect_.nan_as_null(sum);
  }

  double number(std::uint32_t leaf) const { return tree_.value(leaf)[position_]; }

  std::string value(std::uint32_t at) {
    if (tree_.equations.empty()) return dialect_.real(number(branches_[at].leaf));
    std::string sum = dialect_.real(tree_.equations[at].intercept);
    for (const Equation::Term& term : tree_.equations[at].terms) {
      sum += fmt::format(
          " + {0} * CASE WHEN {1} < {2} THEN {2} WHEN {1} > {3} THEN {3} ELSE coalesce({1}, {4}) END",
          dialect_.real(term.coefficient), inputs_.use(term.feature), dialect_.real(term.low),
          dialect_.real(term.high), dialect_.real(term.if_missing));
    }
    return sum;
  }

  const Tree& tree_;
  std::uint32_t position_;
  const SqlDialect& dialect_;
  SqlInputs& inputs_;
  std::vector<Branch> branches_;
  std::vector<Step> pending_;
  std::size_t open_cases_ = 0;
  std::string out_;
};

}  // namespace

std::string sql_of_tree(const Tree& tree, std::uint32_t position, const SqlDialect& dialect,
                        SqlInputs& inputs) {
  return TreeWriter(tree, position, dialect, inputs).write();
}

}  // namespace hornbeam
