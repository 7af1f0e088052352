// The parameter table. A setting is a field of `Parameters` seen by name: which estimators take it, what it
// accepts and what it is for. Flags, `--help`, Python's constructors, the model file and the reference page
// all read this table, and values cross each of those borders as a `Value`.
//
// A name has several rows where estimators accept different values for it, but never two for one estimator.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "hornbeam/parameters.h"

namespace hornbeam {

// None, true or false, a whole number, a real number, a word or a column's name, column names, a mapping.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<std::string>,
                           std::map<std::string, double>>;

struct Range {
  double low = 0;
  double high = std::numeric_limits<double>::infinity();  // infinity itself is never in range
  bool low_excluded = false;
  bool high_excluded = false;
};

// The values that a setting accepts: the union of these forms.
struct Domain {
  std::vector<std::string_view> words;
  std::optional<Range> whole;
  std::optional<Range> real;     // takes whole numbers too, unless `whole` gives them another meaning
  std::optional<Range> mapping;  // from a label or a column to a number in this range
  bool boolean = false;
  bool column = false;
  bool columns = false;
  bool none = false;
};

// A set of the eight estimators.
using Estimators = std::uint8_t;
constexpr Estimators estimator_bit(Learner learner, Task task) {
  return static_cast<Estimators>(1U << (2 * static_cast<unsigned>(learner) + static_cast<unsigned>(task)));
}

struct Setting {
  std::string_view name;
  Estimators estimators = 0;
  Domain domain;
  std::string_view help;  // whole sentences, which say what None means where it is accepted
  Value (*get)(const Parameters&) = nullptr;
  void (*put)(Parameters&, const Value&) = nullptr;  // unchecked: see `set`
  bool saved = true;                                 // false where it cannot change the model

  bool taken_by(Learner learner, Task task) const { return (estimators & estimator_bit(learner, task)) != 0; }
};

std::span<const Setting> all_settings();
// The rows of one estimator, in the order in which to present them.
std::vector<const Setting*> settings_of(Learner learner, Task task);

// Each throws a usage error for a name that the estimator does not take or a value outside the domain, and
// suggests the nearest. Conflicts between settings are left to `Parameters::validate`.
Value get(const Parameters& parameters, std::string_view name);
void set(Parameters& parameters, std::string_view name, const Value& value);
// Takes what follows a flag: `none`, `true`, `3`, `0.5`, `sqrt`, `a,b` or `a=1,b=-1`.
void set_from_text(Parameters& parameters, std::string_view name, std::string_view text);

// The saved settings that differ from the estimator's defaults.
std::vector<const Setting*> changed_settings(const Parameters& parameters);

std::string_view name_of(Learner learner);  // "tree", "bagging", "forest", "boosting"
std::string_view name_of(Task task);        // "classification", "regression"

// `max_depth` or `--max-depth`.
std::string spell_name(std::string_view name, Spelling spelling);
// A Python literal, or the text that `set_from_text` reads back.
std::string spell_value(const Value& value, Spelling spelling);
// `prune="none"` or `--prune none`.
std::string spell_setting(std::string_view name, const Value& value, Spelling spelling);
// "a whole number of at least 1, or None".
std::string describe(const Domain& domain, Spelling spelling);

}  // namespace hornbeam
