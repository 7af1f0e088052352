// The innermost subquery of the SQL export, which cleans each feature once: a number becomes a double or
// NULL, and a category its level's spelling. The trees then only compare.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/schema.h"
#include "io/export/sql_dialect.h"

namespace hornbeam {

class SqlInputs {
 public:
  SqlInputs(const Schema& schema, const SqlDialect& dialect);

  // A column of the user's table. It is qualified, or SQLite would take a missing one for a string.
  static std::string source(const std::string& name) { return "t." + SqlDialect::identifier(name); }

  // The cleaned feature's name. Asking for it makes it one of the `columns`.
  const std::string& use(std::uint32_t feature);
  // True where the feature is one of the levels; otherwise false or NULL.
  std::string is_among(std::uint32_t feature, std::span<const std::uint32_t> levels);

  std::vector<std::string> columns() const;

 private:
  struct Input {
    std::string name;
    std::string cleaned;
    std::vector<std::string> literals;  // for each level, the one or more that stand for it
  };
  Input describe(std::uint32_t position) const;

  const Schema& schema_;
  const SqlDialect& dialect_;
  std::vector<Input> inputs_;  // without a name until used
};

}  // namespace hornbeam
