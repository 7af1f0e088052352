#include "io/export/sql_inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "hornbeam/text.h"
#include "io/export/spelling.h"

namespace hornbeam {
namespace {

// The position makes it unique; what is plain of the user's name makes the query readable.
std::string input_name(std::uint32_t position, const std::string& name) {
  constexpr std::size_t kMaxLength = 40;
  std::string plain = level_key(name).substr(0, kMaxLength);
  for (char& c : plain) c = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') ? c : '_';
  return fmt::format("x{}_{}", position, plain);
}

}  // namespace

SqlInputs::SqlInputs(const Schema& schema, const SqlDialect& dialect)
    : schema_(schema), dialect_(dialect), inputs_(schema.features.size()) {}

SqlInputs::Input SqlInputs::describe(std::uint32_t position) const {
  const Feature& feature = schema_.features[position];
  const std::string column = source(feature.name);
  Input input{.name = input_name(position, feature.name)};
  if (feature.kind != ColumnKind::category) {
    input.cleaned =
        feature.kind == ColumnKind::date ? dialect_.as_seconds(column) : dialect_.as_number(column);
    for (const double value : missing_values(schema_, feature))
      input.cleaned = fmt::format("nullif({}, {})", input.cleaned, dialect_.real(value));
    return input;
  }
  input.literals.resize(feature.levels.size());
  // The texts that several levels share, in each form. A cell with one is kept in the next stricter form.
  std::map<TextForm, std::set<std::string>> shared;
  for (const LevelSpelling& spelling : level_spellings(feature)) {
    std::string& literals = input.literals[spelling.level];
    literals += (literals.empty() ? "" : ", ") + dialect_.string(spelling.text);
    const TextForm looser = spelling.form == TextForm::exact ? TextForm::trimmed : TextForm::folded;
    if (spelling.form != looser) shared[looser].insert(dialect_.string(in_form(looser, spelling.text)));
  }
  const std::string text = dialect_.as_text(column);
  const std::array forms{text, dialect_.trimmed(text), dialect_.folded(text)};
  std::string exceptions;
  for (const std::string& missing : missing_spellings(schema_, feature))
    exceptions += fmt::format(" WHEN {} = {} THEN NULL", forms[1], dialect_.string(missing));
  for (const auto& [form, texts] : shared) {
    const auto at = static_cast<std::size_t>(form);
    exceptions +=
        fmt::format(" WHEN {} IN ({}) THEN {}", forms.at(at), fmt::join(texts, ", "), forms.at(at - 1));
  }
  input.cleaned =
      exceptions.empty() ? forms.back() : fmt::format("CASE{} ELSE {} END", exceptions, forms.back());
  return input;
}

const std::string& SqlInputs::use(std::uint32_t feature) {
  if (inputs_[feature].name.empty()) inputs_[feature] = describe(feature);
  return inputs_[feature].name;
}

std::string SqlInputs::is_among(std::uint32_t feature, std::span<const std::uint32_t> levels) {
  const std::string& name = use(feature);
  std::string literals;
  for (const std::uint32_t level : levels) {
    if (level != levels.front()) literals += ", ";
    literals += inputs_[feature].literals[level];
  }
  return dialect_.is_among(name, literals);
}

std::vector<std::string> SqlInputs::columns() const {
  std::vector<std::string> columns;
  for (const Input& input : inputs_) {
    if (!input.name.empty()) columns.push_back(input.cleaned + " AS " + input.name);
  }
  return columns;
}

}  // namespace hornbeam
