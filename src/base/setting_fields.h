// Each type of field in `Parameters`, to and from a `Value`. `assign` is given only values that the
// setting's domain has accepted and put in their plain form, such as a double for any real number.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <type_traits>

#include "hornbeam/settings.h"

namespace hornbeam::fields {

template <class... Words>
constexpr auto words(Words... each) {
  return std::array<std::string_view, sizeof...(Words)>{each...};
}

// In the order of each enumeration.
constexpr auto words_of(Criterion) {
  return words("gini", "entropy", "misclassification", "gain_ratio", "squared_error", "absolute_error",
               "poisson");
}
constexpr auto words_of(Splits) { return words("binary", "multiway", "oblique"); }
constexpr auto words_of(Leaves) { return words("constant", "linear"); }
constexpr auto words_of(Prune) { return words("cv", "none", "reduced_error", "pessimistic", "early_stop"); }
constexpr auto words_of(Select) { return words("min", "1se"); }
constexpr auto words_of(PruneLoss) { return words("brier", "error", "deviance"); }
constexpr auto words_of(Voting) { return words("soft", "hard"); }
constexpr auto words_of(Init) { return words("best", "zero"); }
constexpr auto words_of(Step) { return words("newton", "gradient"); }
constexpr auto words_of(Loss) {
  return words("log_loss", "squared_error", "absolute_error", "huber", "quantile", "poisson", "gamma",
               "tweedie");
}

template <class T>
Value value_of(const T& field) {
  if constexpr (std::is_enum_v<T>) {
    return std::string(words_of(field).at(static_cast<std::size_t>(field)));
  } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
    return static_cast<std::int64_t>(field);
  } else {
    return field;
  }
}

template <class T>
void assign(T& field, const Value& value) {
  if constexpr (std::is_enum_v<T>) {
    const auto all = words_of(field);
    field = static_cast<T>(std::ranges::find(all, std::get<std::string>(value)) - all.begin());
  } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
    field = static_cast<T>(std::get<std::int64_t>(value));
  } else {
    const T* given = std::get_if<T>(&value);
    field = given != nullptr ? *given : T{};
  }
}

template <class T>
Value value_of(const std::optional<T>& field) {
  return field ? value_of(*field) : Value{};
}

template <class T>
void assign(std::optional<T>& field, const Value& value) {
  field.reset();
  if (!std::holds_alternative<std::monostate>(value)) assign(field.emplace(), value);
}

inline Value value_of(const std::vector<std::string>& names) { return names.empty() ? Value{} : names; }

inline Value value_of(const std::map<std::string, double>& mapping) {
  return mapping.empty() ? Value{} : mapping;
}

inline Value value_of(const ClassWeight& weight) {
  return weight.balanced ? std::string("balanced") : value_of(weight.by_label);
}

inline void assign(ClassWeight& weight, const Value& value) {
  weight.balanced = std::holds_alternative<std::string>(value);
  assign(weight.by_label, value);
}

inline Value value_of(const TreeCount& trees) {
  if (trees.rule == TreeCount::Rule::fixed) return value_of(trees.count);
  return std::string(trees.rule == TreeCount::Rule::cv ? "cv" : "auto");
}

inline void assign(TreeCount& trees, const Value& value) {
  trees = {};
  if (const auto* word = std::get_if<std::string>(&value)) {
    trees.rule = *word == "cv" ? TreeCount::Rule::cv : TreeCount::Rule::automatic;
  } else {
    assign(trees.count, value);
  }
}

// Features and rows differ in what they call the automatic amount, and so in what None means.
inline Value value_of(const Amount& amount, const Value& automatic) {
  switch (amount.rule) {
    case Amount::Rule::count:
      return static_cast<std::int64_t>(amount.value);
    case Amount::Rule::share:
      return amount.value;
    case Amount::Rule::sqrt:
      return std::string("sqrt");
    case Amount::Rule::log2:
      return std::string("log2");
    case Amount::Rule::automatic:
      break;
  }
  return automatic;
}

inline Amount amount_of(const Value& value, const Value& automatic) {
  if (value == automatic) return {};
  if (const auto* count = std::get_if<std::int64_t>(&value))
    return {Amount::Rule::count, static_cast<double>(*count)};
  if (const auto* share = std::get_if<double>(&value)) return {Amount::Rule::share, *share};
  if (const auto* word = std::get_if<std::string>(&value)) {
    return {*word == "sqrt" ? Amount::Rule::sqrt : Amount::Rule::log2};
  }
  return {Amount::Rule::share, 1};
}

}  // namespace hornbeam::fields
