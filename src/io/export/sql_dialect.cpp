#include "io/export/sql_dialect.h"

#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/fail.h"
#include "hornbeam/text.h"
#include "io/export/spelling.h"

namespace hornbeam {
namespace {

// Between two `mark`s, with each character of `doubled` written twice.
std::string enclose(std::string_view text, char mark, std::string_view doubled) {
  if (text.find('\0') != std::string_view::npos) {
    fail(ErrorKind::data, "SQL cannot spell {}, which holds a zero byte", quote(text));
  }
  std::string out(1, mark);
  for (const char c : text) out.append(doubled.find(c) == std::string_view::npos ? 1 : 2, c);
  return out += mark;
}

// SQLite does not round correctly when it reads a number, and may miss a double from its shortest digits.
// Eighteen leave it a margin, except among the tiniest numbers, which are therefore reached by exact
// division.
std::string sqlite_real(double value) {
  if (std::isinf(value)) return value > 0 ? "9e999" : "-9e999";
  constexpr double kTiny = 1e-250;
  constexpr double kLift = 0x1p300;
  if (value != 0 && std::abs(value) < kTiny) return fmt::format("({:.18g} / {:.18g})", value * kLift, kLift);
  const std::string digits = fmt::format("{:.18g}", value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

}  // namespace

SqlDialect::SqlDialect(std::string_view name) {
  const std::vector<std::string> names{"sqlite", "postgresql", "duckdb"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    fail(ErrorKind::usage, "the SQL dialect must be sqlite, postgresql or duckdb, not {}.{}", quote(name),
         did_you_mean(name, names));
  }
  name_ = static_cast<Name>(found - names.begin());
}

std::string SqlDialect::identifier(std::string_view name) { return enclose(name, '"', "\""); }

// What a backslash means in PostgreSQL's plain strings depends on a setting; in its E strings it does not.
std::string SqlDialect::string(std::string_view text) const {
  if (is(Name::postgresql) && text.find('\\') != std::string_view::npos)
    return "E" + enclose(text, '\'', "'\\");
  return enclose(text, '\'', "'");
}

// A bare 0.1 is a decimal to PostgreSQL and DuckDB, and would be added as one.
std::string SqlDialect::real(double value) const {
  if (is(Name::sqlite)) return sqlite_real(value);
  if (std::isinf(value)) return value > 0 ? "'Infinity'::float8" : "'-Infinity'::float8";
  const std::string digits = format_number(value);
  if (is(Name::postgresql)) return digits + "::float8";
  return digits.find('e') == std::string::npos ? digits + "e0" : digits;
}

// SQLite casts any text to a number, such as '' and 'n/a' to 0. Only a true number equals its own cast.
std::string SqlDialect::as_number(std::string_view column) const {
  if (is(Name::sqlite))
    return fmt::format("CASE WHEN {0} = CAST({0} AS NUMERIC) THEN CAST({0} AS REAL) END", column);
  return nan_as_null(fmt::format("{}({} AS float8)", is(Name::duckdb) ? "TRY_CAST" : "CAST", column));
}

// SQLite keeps a date as seconds or as ISO text, which it reads to the millisecond.
std::string SqlDialect::as_seconds(std::string_view column) const {
  if (!is(Name::sqlite)) return fmt::format("CAST(extract(epoch FROM {}) AS float8)", column);
  return fmt::format("coalesce({}, round((julianday({}) - 2440587.5) * 86400000) / 1000)", as_number(column),
                     column);
}

std::string SqlDialect::as_text(std::string_view column) const {
  return fmt::format("CAST({} AS TEXT) COLLATE {}", column, is(Name::sqlite) ? "BINARY" : "\"C\"");
}

std::string SqlDialect::trimmed(std::string_view text) const {
  std::vector<std::string> spaces;
  for (const std::string_view space : kOuterSpaces) {
    utf8proc_int32_t code = 0;
    utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(space.data()), std::ssize(space), &code);
    spaces.push_back(fmt::format("{}({})", is(Name::sqlite) ? "char" : "chr", code));
  }
  return fmt::format("trim({}, {})", text, fmt::join(spaces, "||"));
}

// Only DuckDB's `lower` goes beyond ASCII under the collation of `as_text`.
std::string SqlDialect::folded(std::string_view text) const {
  if (!is(Name::duckdb)) return fmt::format("lower({})", trimmed(text));
  return fmt::format("translate({}, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz')",
                     trimmed(text));
}

// DuckDB plans each long IN as a join, and takes minutes over a thousand of them.
std::string SqlDialect::is_among(std::string_view text, std::string_view literals) const {
  if (is(Name::duckdb)) return fmt::format("list_position([{}], {}) > 0", literals, text);
  return fmt::format("{} IN ({})", text, literals);
}

std::string SqlDialect::nan_as_null(std::string_view number) const {
  return is(Name::sqlite) ? std::string(number) : fmt::format("nullif({}, 'NaN'::float8)", number);
}

// PostgreSQL makes an error of underflow.
std::string SqlDialect::exp(std::string_view number) const {
  if (is(Name::postgresql)) return fmt::format("exp(greatest({}, -700))", number);
  return fmt::format("exp({})", number);
}

std::string_view SqlDialect::fence() const {
  if (is(Name::duckdb)) return "";
  return is(Name::sqlite) ? " LIMIT -1 OFFSET 0" : " OFFSET 0";
}

}  // namespace hornbeam
