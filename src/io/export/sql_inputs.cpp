#include "io/export/sql_inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
    return input;
  }
  input.literals.resize(feature.levels.size());
  std::set<std::string> shared_keys;
  for (const LevelSpelling& spelling : level_spellings(feature)) {
    std::string& literals = input.literals[spelling.level];
    literals += (literals.empty() ? "" : ", ") + dialect_.string(spelling.text);
    if (spelling.exact) shared_keys.insert(dialect_.string(level_key(spelling.text)));
  }
  const std::string text = dialect_.as_text(column);
  input.cleaned = dialect_.key_of(text);
  if (!shared_keys.empty()) {
    input.cleaned = fmt::format("CASE WHEN {0} IN ({1}) THEN {2} ELSE {0} END", input.cleaned,
                                fmt::join(shared_keys, ", "), text);
  }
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
