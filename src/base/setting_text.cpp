// Settings written out for people, as Python's keywords or as flags.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "hornbeam/settings.h"

namespace hornbeam {
namespace {

struct Speller {
  bool python;

  std::string operator()(std::monostate) const { return python ? "None" : "none"; }
  std::string operator()(bool on) const {
    if (python) return on ? "True" : "False";
    return on ? "true" : "false";
  }
  std::string operator()(std::int64_t whole) const { return fmt::to_string(whole); }
  // The point stays, because 1.0 is a share where 1 is a count.
  std::string operator()(double real) const {
    const std::string text = fmt::to_string(real);
    return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
  }
  std::string operator()(const std::string& text) const { return python ? fmt::format("{:?}", text) : text; }
  std::string operator()(const std::vector<std::string>& names) const {
    std::vector<std::string> items;
    items.reserve(names.size());
    for (const std::string& name : names) items.push_back((*this)(name));
    return python ? fmt::format("[{}]", fmt::join(items, ", ")) : fmt::to_string(fmt::join(items, ","));
  }
  std::string operator()(const std::map<std::string, double>& mapping) const {
    std::vector<std::string> items;
    items.reserve(mapping.size());
    for (const auto& [key, number] : mapping) {
      items.push_back(fmt::format("{}{}{}", (*this)(key), python ? ": " : "=", number));
    }
    return python ? fmt::format("{{{}}}", fmt::join(items, ", ")) : fmt::to_string(fmt::join(items, ","));
  }
};

std::string describe_range(std::string_view noun, const Range& range) {
  // The limits of a 32-bit count guard the field, and would only distract a reader.
  constexpr double kUnspoken = 2e9;
  if (range.low < -kUnspoken) return std::string(noun);
  const std::string low = fmt::format("{} {}", range.low_excluded ? "above" : "of at least", range.low);
  if (range.high > kUnspoken) return fmt::format("{} {}", noun, low);
  if (!range.low_excluded && !range.high_excluded)
    return fmt::format("{} from {} to {}", noun, range.low, range.high);
  return fmt::format("{} {} and {} {}", noun, low, range.high_excluded ? "below" : "at most", range.high);
}

}  // namespace

std::string_view name_of(Learner learner) {
  constexpr std::array<std::string_view, 4> kNames{"tree", "bagging", "forest", "boosting"};
  return kNames.at(static_cast<std::size_t>(learner));
}

std::string_view name_of(Task task) { return task == Task::classification ? "classification" : "regression"; }

std::string spell_name(std::string_view name, Spelling spelling) {
  std::string text(name);
  if (spelling == Spelling::keyword) return text;
  std::ranges::replace(text, '_', '-');
  return "--" + text;
}

std::string spell_value(const Value& value, Spelling spelling) {
  return std::visit(Speller{spelling == Spelling::keyword}, value);
}

std::string spell_setting(std::string_view name, const Value& value, Spelling spelling) {
  return spell_name(name, spelling) + (spelling == Spelling::keyword ? "=" : " ") +
         spell_value(value, spelling);
}

std::string describe(const Domain& domain, Spelling spelling) {
  std::vector<std::string> forms;
  forms.reserve(domain.words.size());
  for (const std::string_view word : domain.words) forms.push_back(spell_value(std::string(word), spelling));
  if (domain.whole) forms.push_back(describe_range("a whole number", *domain.whole));
  if (domain.real) forms.push_back(describe_range(domain.whole ? "a share" : "a number", *domain.real));
  if (domain.mapping) {
    const auto* noun = spelling == Spelling::flag ? "NAME=NUMBER,... with numbers" : "a mapping to numbers";
    forms.push_back(describe_range(noun, *domain.mapping));
  }
  if (domain.boolean) forms.insert(forms.end(), {spell_value(true, spelling), spell_value(false, spelling)});
  if (domain.column) forms.emplace_back("a column");
  if (domain.columns) forms.emplace_back("a list of columns");
  if (domain.none) forms.push_back(spell_value({}, spelling));
  if (forms.size() == 1) return forms.front();
  const bool phrases = domain.whole || domain.real || domain.mapping;
  return fmt::format("{}{} or {}", fmt::join(forms.begin(), forms.end() - 1, ", "), phrases ? "," : "",
                     forms.back());
}

}  // namespace hornbeam
