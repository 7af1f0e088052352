// Finding a row of the parameter table, and admitting values and text to its domain.
#include "hornbeam/settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/fail.h"
#include "base/setting_checks.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

using Mapping = std::map<std::string, double>;
using Names = std::vector<std::string>;

const Setting* find_row(const Parameters& parameters, std::string_view name) {
  for (const Setting& setting : all_settings()) {
    if (setting.name == name && setting.taken_by(parameters.learner, parameters.task)) return &setting;
  }
  return nullptr;
}

[[noreturn]] void refuse_name(const Parameters& parameters, std::string_view name, Spelling spelling) {
  const std::string spelled = spell_name(name, spelling);
  const Task other = parameters.task == Task::regression ? Task::classification : Task::regression;
  if (find_row(Parameters(parameters.learner, other), name) != nullptr) {
    fail(ErrorKind::usage, "{} applies only to {}, and this is {}.", spelled, name_of(other),
         name_of(parameters.task));
  }
  if (std::ranges::count(all_settings(), name, &Setting::name) > 0) {
    fail(ErrorKind::usage, "{} does not apply to the {} learner.", spelled, name_of(parameters.learner));
  }
  Names known;
  for (const Setting* setting : settings_of(parameters.learner, parameters.task)) {
    known.push_back(spell_name(setting->name, spelling));
  }
  fail(ErrorKind::usage, "there is no setting {}.{}", quote(spelled), did_you_mean(spelled, known));
}

const Setting& require_row(const Parameters& parameters, std::string_view name, Spelling spelling) {
  const Setting* setting = find_row(parameters, name);
  if (setting == nullptr) refuse_name(parameters, name, spelling);
  return *setting;
}

bool within(const std::optional<Range>& range, double x) {
  if (!range || !std::isfinite(x)) return false;
  return (range->low_excluded ? x > range->low : x >= range->low) &&
         (range->high_excluded ? x < range->high : x <= range->high);
}

struct Admits {
  const Domain& domain;

  bool operator()(std::monostate) const { return domain.none; }
  bool operator()(bool) const { return domain.boolean; }
  bool operator()(std::int64_t whole) const { return within(domain.whole, static_cast<double>(whole)); }
  bool operator()(double real) const { return within(domain.real, real); }
  bool operator()(const std::string& text) const {
    return domain.column || std::ranges::count(domain.words, text) > 0;
  }
  bool operator()(const Names&) const { return domain.columns; }
  bool operator()(const Mapping& mapping) const {
    return domain.mapping && std::ranges::all_of(mapping, [&](const auto& entry) {
             return within(domain.mapping, entry.second);
           });
  }
};

// Takes 1 for 1.0 where only real numbers apply, and for true, as scikit-learn's users write `verbose=1`.
Value plain_form(const Domain& domain, const Value& value) {
  const auto* whole = std::get_if<std::int64_t>(&value);
  if (whole == nullptr || domain.whole) return value;
  if (domain.real) return static_cast<double>(*whole);
  if (domain.boolean && *whole >= 0) return *whole > 0;
  return value;
}

Value admit(const Parameters& parameters, const Setting& setting, const Value& given, Spelling spelling) {
  Value value = plain_form(setting.domain, given);
  if (std::visit(Admits{setting.domain}, value)) return value;
  const auto* word = std::get_if<std::string>(&given);
  const Names words(setting.domain.words.begin(), setting.domain.words.end());
  const Task other = parameters.task == Task::regression ? Task::classification : Task::regression;
  const bool by_task = !setting.taken_by(parameters.learner, other);
  fail(ErrorKind::usage, "{} is not allowed{}: it must be {}.{}",
       terminal_safe(spell_setting(setting.name, given, spelling)),
       by_task ? fmt::format(" for {}", name_of(parameters.task)) : "", describe(setting.domain, spelling),
       word != nullptr ? did_you_mean(*word, words) : "");
}

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const char* end = std::to_address(text.end());
  const auto result = std::from_chars(std::to_address(text.begin()), end, number);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return number;
}

Names split_at_commas(std::string_view text) {
  Names pieces(1);
  for (const char c : text) {
    if (c == ',') {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  return pieces;
}

// An entry ends at the first comma after "=number", so a key may hold commas and equals signs: "<=50K=2".
std::optional<Mapping> parse_mapping(std::string_view text) {
  Mapping mapping;
  std::string entry;
  for (const std::string& piece : split_at_commas(text)) {
    entry += piece;
    const std::size_t equals = entry.rfind('=');
    const auto number =
        equals == std::string::npos ? std::nullopt : parse_number<double>(entry.substr(equals + 1));
    if (!number) {
      entry += ',';
      continue;
    }
    if (!mapping.emplace(trim(std::string_view(entry).substr(0, equals)), *number).second)
      return std::nullopt;
    entry.clear();
  }
  return entry.empty() ? std::optional(mapping) : std::nullopt;
}

// Text that fits no form comes back as it is, for `admit` to refuse.
Value parse(const Domain& domain, std::string_view text) {
  if (domain.column || std::ranges::count(domain.words, text) > 0) return std::string(text);
  if (domain.columns) return split_at_commas(text);
  const std::string word = level_key(text);
  if (word == "none" && domain.none) return {};
  if ((word == "true" || word == "false") && domain.boolean) return word == "true";
  if (const auto whole = parse_number<std::int64_t>(text)) return *whole;
  if (const auto real = parse_number<double>(text)) return *real;
  if (auto mapping = parse_mapping(text)) return *std::move(mapping);
  return std::string(text);
}

}  // namespace

std::vector<const Setting*> settings_of(Learner learner, Task task) {
  std::vector<const Setting*> rows;
  for (const Setting& setting : all_settings()) {
    if (setting.taken_by(learner, task)) rows.push_back(&setting);
  }
  return rows;
}

Value get(const Parameters& parameters, std::string_view name) {
  return require_row(parameters, name, Spelling::keyword).get(parameters);
}

void set(Parameters& parameters, std::string_view name, const Value& value) {
  const Setting& setting = require_row(parameters, name, Spelling::keyword);
  setting.put(parameters, admit(parameters, setting, value, Spelling::keyword));
}

void set_from_text(Parameters& parameters, std::string_view name, std::string_view text) {
  const Setting& setting = require_row(parameters, name, Spelling::flag);
  setting.put(parameters, admit(parameters, setting, parse(setting.domain, text), Spelling::flag));
}

std::vector<const Setting*> changed_settings(const Parameters& parameters) {
  const Parameters defaults(parameters.learner, parameters.task);
  std::vector<const Setting*> rows = settings_of(parameters.learner, parameters.task);
  std::erase_if(
      rows, [&](const Setting* row) { return !row->saved || row->get(parameters) == row->get(defaults); });
  return rows;
}

void check_domains(const Parameters& parameters, Spelling spelling) {
  const Parameters defaults(parameters.learner, parameters.task);
  for (const Setting& setting : all_settings()) {
    const Value value = setting.get(parameters);
    if (value == setting.get(defaults)) continue;
    admit(parameters, require_row(parameters, setting.name, spelling), value, spelling);
  }
}

}  // namespace hornbeam
