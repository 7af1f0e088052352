#include "render/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>

#include "hornbeam/render.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

using Levels = std::vector<std::uint32_t>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Bound {
  double threshold = 0;
  double margin = 0;
};

Levels difference(const Levels& levels, const Levels& unwanted) {
  Levels rest;
  std::ranges::set_difference(levels, unwanted, std::back_inserter(rest));
  return rest;
}

bool same_subject(const Node& a, const Node& b) {
  if (a.kind() == NodeKind::oblique || b.kind() == NodeKind::oblique) return &a == &b;
  return a.feature() == b.feature();
}

// Quotes keep a level from reading as two, or as no level at all.
std::string level_name(const std::string& level) {
  const bool plain = !level.empty() && level.find_first_of(",{}") == std::string::npos &&
                     trim(level) == level && level.find("missing") == std::string::npos;
  return plain ? terminal_safe(level) : '"' + terminal_safe(level) + '"';
}

}  // namespace

// What some branches require of one feature or sum.
struct Wording::Constraint {
  bool missing = true;  // missing values pass
  std::optional<Bound> above;
  std::optional<Bound> at_most;
  // Unlisted levels always travel with missing values. So while those pass, these are the levels that fail;
  // afterwards, the levels that pass.
  Levels levels;

  void narrow_range(Bound bound, bool left) {
    if (left && (!at_most || bound.threshold < at_most->threshold)) at_most = bound;
    if (!left && (!above || bound.threshold > above->threshold)) above = bound;
  }

  void keep_levels(const Levels& kept) {
    levels = missing ? difference(kept, levels) : difference(levels, difference(levels, kept));
  }

  void drop_levels(const Levels& dropped) {
    if (!missing) {
      levels = difference(levels, dropped);
      return;
    }
    Levels failing;
    std::ranges::set_union(levels, dropped, std::back_inserter(failing));
    levels = std::move(failing);
  }

  bool no_number_passes() const {
    return above && above->threshold >= (at_most ? at_most->threshold : kInfinity);
  }
};

Wording::Wording(const Schema& schema, const Tree& tree, WordingStyle style)
    : schema_(&schema), tree_(&tree), style_(style), parents_(tree.parents()) {}

std::vector<std::uint32_t> Wording::path(std::uint32_t node) const {
  std::vector<std::uint32_t> nodes;
  for (; node != 0; node = parents_[node]) nodes.push_back(node);
  std::ranges::reverse(nodes);
  return nodes;
}

void Wording::narrow(Constraint& constraint, std::uint32_t node) const {
  const Node& split = split_above(node);
  const std::uint32_t child = node - split.first_child();
  const bool takes_missing = child == split.missing_child();
  if (split.kind() == NodeKind::threshold || split.kind() == NodeKind::oblique) {
    const double threshold =
        split.kind() == NodeKind::oblique ? tree_->projections[split.index()].threshold : split.threshold();
    const double margin = tree_->statistics.empty() ? std::nan("") : tree_->statistics[parents_[node]].margin;
    constraint.narrow_range({threshold, margin}, child == 0);
  } else {
    const auto listed = tree_->levels_of(split);
    const bool multiway = split.kind() == NodeKind::multiway;
    if (takes_missing) {
      Levels others(listed.begin(), listed.end());
      if (multiway) others.erase(others.begin() + child);
      constraint.drop_levels(others);
    } else {
      constraint.keep_levels(multiway ? Levels{listed[child]} : Levels(listed.begin(), listed.end()));
    }
  }
  constraint.missing = constraint.missing && takes_missing;
}

Condition Wording::branch(std::uint32_t node) const {
  const Node& split = split_above(node);
  Constraint constraint;
  for (const std::uint32_t step : path(parents_[node])) {
    if (same_subject(split_above(step), split)) narrow(constraint, step);
  }
  // The reader has just seen the earlier bounds.
  constraint.above = constraint.at_most = std::nullopt;
  narrow(constraint, node);
  return word(constraint, split);
}

std::vector<Condition> Wording::rule(std::uint32_t node) const {
  std::vector<std::pair<const Node*, Constraint>> merged;
  for (const std::uint32_t step : path(node)) {
    const Node& split = split_above(step);
    auto known =
        std::ranges::find_if(merged, [&](const auto& one) { return same_subject(*one.first, split); });
    if (known == merged.end()) known = merged.emplace(merged.end(), &split, Constraint{});
    narrow(known->second, step);
  }
  std::vector<Condition> conditions;
  conditions.reserve(merged.size());
  for (const auto& [split, constraint] : merged) conditions.push_back(word(constraint, *split));
  return conditions;
}

Condition Wording::word(const Constraint& constraint, const Node& split) const {
  const Feature* feature = split.kind() == NodeKind::oblique ? nullptr : &schema_->features[split.feature()];
  std::string test;
  if (split.kind() == NodeKind::subset || split.kind() == NodeKind::multiway) {
    test = level_test(constraint, schema_->features[split.feature()]);
  } else if (!constraint.no_number_passes()) {
    test = range_test(constraint, feature != nullptr && feature->kind == ColumnKind::date);
  }
  if (test.empty()) return {subject(split), constraint.missing ? "is missing" : "has no possible value"};
  return {subject(split), test, constraint.missing};
}

std::string Wording::range_test(const Constraint& constraint, bool is_date) const {
  const auto print = [&](const Bound& bound) {
    return (is_date ? print_date_threshold : print_threshold)(bound.threshold, bound.margin, style_.rounding);
  };
  std::string test;
  if (constraint.above) {
    const PrintedThreshold low = print(*constraint.above);
    const char* at_least = style_.typeset ? "≥ " : ">= ";
    test = (low.strict ? at_least : "> ") + low.text;
  }
  if (constraint.at_most && constraint.at_most->threshold < kInfinity) {
    const PrintedThreshold high = print(*constraint.at_most);
    const char* at_most = style_.typeset ? "≤ " : "<= ";
    if (!test.empty()) test += " and ";
    test += (high.strict ? "< " : at_most) + high.text;
  }
  return test.empty() ? "is present" : test;
}

// Empty if no level passes.
std::string Wording::level_test(const Constraint& constraint, const Feature& feature) const {
  constexpr std::size_t kAlwaysListed = 6;
  Levels passing = constraint.levels;
  if (constraint.missing) {
    const Levels& failing = constraint.levels;
    if (feature.levels.size() > failing.size() + std::max(failing.size(), kAlwaysListed)) {
      const char* other = style_.typeset ? "≠ " : "!= ";
      return (failing.size() == 1 ? other : "not in ") + level_list(failing, feature);
    }
    Levels all(feature.levels.size());
    std::iota(all.begin(), all.end(), 0U);
    passing = difference(all, failing);
  }
  if (passing.empty()) return {};
  if (passing.size() > 1 && passing.size() == feature.levels.size()) return "is present";
  return (passing.size() == 1 ? "= " : "in ") + level_list(passing, feature);
}

std::string Wording::level_list(const Levels& levels, const Feature& feature) const {
  if (levels.size() == 1) return level_name(feature.levels[levels.front()]);
  // "And 1 more" would save nothing.
  const std::size_t shown = levels.size() - 1 > style_.most_levels ? style_.most_levels : levels.size();
  std::string list = "{";
  for (std::size_t i = 0; i < shown; ++i)
    list += (i == 0 ? "" : ", ") + level_name(feature.levels[levels[i]]);
  if (shown < levels.size()) list += fmt::format(" and {} more", levels.size() - shown);
  return list + "}";
}

void Wording::add_term(std::string& sum, double factor, const std::string& size,
                       std::uint32_t feature) const {
  const std::string minus = style_.typeset ? "−" : "-";
  if (!sum.empty()) {
    sum += factor < 0 ? " " + minus + " " : " + ";
  } else if (factor < 0) {
    sum = minus;
  }
  if (size != "1") sum += size + (style_.typeset ? " × " : " * ");
  sum += terminal_safe(schema_->features[feature].name);
}

std::string Wording::subject(const Node& split) const {
  if (split.kind() != NodeKind::oblique) return terminal_safe(schema_->features[split.feature()].name);
  std::string sum;
  for (const Projection::Term& term : tree_->projections[split.index()].terms) {
    const double size = std::abs(term.weight);
    // Rounding a weight could move a row across the boundary, so a learner that wants short ones makes them.
    add_term(sum, term.weight, format_number(size), term.feature);
  }
  return sum;
}

std::string Wording::equation(const Equation& equation) const {
  const auto print = [&](double number) {
    return style_.rounding == Rounding::exact ? format_number(number) : format_figure(number);
  };
  std::string sum = print(equation.intercept);
  for (const Equation::Term& term : equation.terms) {
    add_term(sum, term.coefficient, print(std::abs(term.coefficient)), term.feature);
  }
  return sum;
}

std::vector<std::string> describe_path(const Schema& schema, const Tree& tree, std::uint32_t node) {
  const Wording wording(schema, tree);
  std::vector<std::string> conditions;
  for (const std::uint32_t step : wording.path(node)) conditions.push_back(wording.branch(step).text());
  return conditions;
}

}  // namespace hornbeam
