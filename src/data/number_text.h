// Numbers as people and spreadsheets write them, and the texts that stand for no value. All of these
// functions take trimmed text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hornbeam {

// Empty, "n/a", "NULL", a spreadsheet error and the like: missing in any column.
bool spells_missing(std::string_view text);
// Also "NA", "None" and "-", which can be levels but cannot be numbers or dates.
bool spells_no_value(std::string_view text);
std::optional<bool> parse_boolean(std::string_view text);

// As a program writes it: "12", "-0.5", "1e6", "inf".
std::optional<double> parse_plain_number(std::string_view text);

// "1,234.5", "1 234,5", "(12)", "12-", "$5", "45%" (which is 0.45), "12 kg".
struct WrittenNumber {
  std::optional<double> with_point;  // its value if the decimal mark is a point
  std::optional<double> with_comma;
  std::string unit;

  bool ambiguous() const { return with_point && with_comma && *with_point != *with_comma; }
  // `decimal` matters only where the text is ambiguous, and there 0 gives no value.
  std::optional<double> value(char decimal) const;
};
std::optional<WrittenNumber> parse_written_number(std::string_view text);

// The one level that stands for a number: "12" for 12.0.
std::string number_level(double value);
// The same for a plain number's text, but whole numbers keep every digit.
std::optional<std::string> number_level(std::string_view text);

}  // namespace hornbeam
