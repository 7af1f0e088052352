// Everything in which SQLite, PostgreSQL and DuckDB differ, so that the query itself is written once. Methods
// take and return SQL expressions, except where a parameter is a user's `text` or `name`, which is quoted.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hornbeam {

class SqlDialect {
 public:
  // An unknown name is a usage error.
  explicit SqlDialect(std::string_view name);

  static std::string identifier(std::string_view name);
  std::string string(std::string_view text) const;
  // A literal that the database reads as exactly this double.
  std::string real(double value) const;

  // A column as a double, or as seconds since 1970; NULL for whatever is not one.
  std::string as_number(std::string_view column) const;
  std::string as_seconds(std::string_view column) const;
  // A column as text that compares byte by byte, and that text in the forms of spelling.h.
  std::string as_text(std::string_view column) const;
  std::string trimmed(std::string_view text) const;
  std::string folded(std::string_view text) const;

  // True where the text is one of the literals, which are joined by commas; otherwise false or NULL.
  std::string is_among(std::string_view text, std::string_view literals) const;
  std::string nan_as_null(std::string_view number) const;
  std::string exp(std::string_view number) const;
  std::string_view greatest() const { return is(Name::sqlite) ? "max" : "greatest"; }
  // Ends a subquery whose columns must be computed once, not copied into each place that uses them.
  std::string_view fence() const;

 private:
  enum class Name : std::uint8_t { sqlite, postgresql, duckdb };
  bool is(Name name) const { return name_ == name; }

  Name name_;
};

}  // namespace hornbeam
