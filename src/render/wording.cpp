#include "render/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "hornbeam/render.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool no_number_passes(const Constraint& it) {
  return it.above && it.above->threshold >= (it.at_most ? it.at_most->threshold : kInfinity);
}

// Quotes keep a level from reading as two, as no level at all, or after "=" as a comparison.
std::string level_name(const std::string& level, bool alone) {
  const bool plain = !level.empty() && level.find_first_of(",{}") == std::string::npos &&
                     trim(level) == level && level.find("missing") == std::string::npos &&
                     !(alone && level.find_first_of("<>=") == 0);
  return plain ? terminal_safe(level) : '"' + terminal_safe(level) + '"';
}

}  // namespace

Wording::Wording(const Schema& schema, const Tree& tree, WordingStyle style)
    : schema_(&schema), tree_(&tree), style_(style), trail_(tree) {}

// The reader has just seen the earlier bounds, so they are not repeated.
Condition Wording::branch(std::uint32_t node) const { return word(trail_.of_branch(node)); }

std::vector<Condition> Wording::rule(std::uint32_t node) const {
  std::vector<Condition> conditions;
  for (const Constraint* constraint : trail_.of_path(node)) conditions.push_back(word(*constraint));
  return conditions;
}

Condition Wording::word(const Constraint& constraint) const {
  const Node& split = *constraint.split;
  const Feature* feature = split.kind() == NodeKind::oblique ? nullptr : &schema_->features[split.feature()];
  std::string test;
  if (split.kind() == NodeKind::subset || split.kind() == NodeKind::multiway) {
    test = level_test(constraint, schema_->features[split.feature()]);
  } else if (!no_number_passes(constraint)) {
    test = range_test(constraint, feature != nullptr && feature->kind == ColumnKind::date);
  }
  if (test.empty()) return {subject(split), constraint.missing ? "is missing" : "has no possible value"};
  return {subject(split), test, constraint.missing};
}

std::string Wording::range_test(const Constraint& constraint, bool is_date) const {
  const auto print = [&](const Bound& bound) {
    return (is_date ? print_date_threshold : print_threshold)(bound, style_.rounding);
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
    passing = without(all, failing);
  }
  if (passing.empty()) return {};
  if (passing.size() > 1 && passing.size() == feature.levels.size()) return "is present";
  return (passing.size() == 1 ? "= " : "in ") + level_list(passing, feature);
}

std::string Wording::level_list(const Levels& levels, const Feature& feature) const {
  if (levels.size() == 1) return level_name(feature.levels[levels.front()], true);
  // "And 1 more" would save nothing.
  const std::size_t shown = levels.size() - 1 > style_.most_levels ? style_.most_levels : levels.size();
  std::string list = "{";
  for (std::size_t i = 0; i < shown; ++i)
    list += (i == 0 ? "" : ", ") + level_name(feature.levels[levels[i]], false);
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
    // Rounding a weight could move a row across the boundary.
    add_term(sum, term.weight, style_.rounding == Rounding::exact ? format_number(size) : first_digits(size),
             term.feature);
  }
  return sum;
}

std::string Wording::equation(const Equation& equation) const {
  const auto print = [&](double number) {
    return style_.rounding == Rounding::exact ? format_number(number) : format_figure(number);
  };
  std::string sum = print(equation.intercept);
  if (style_.typeset && sum.front() == '-') sum.replace(0, 1, "−");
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
