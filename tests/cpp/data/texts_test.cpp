#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "data/date_text.h"
#include "data/number_text.h"
#include "hornbeam/dictionary.h"
#include "support/table_text.h"

namespace hornbeam {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string interpreted(const std::vector<std::string>& texts, Notices* out = nullptr) {
  Notices notices;
  return cells_text(interpret_text(Column::texts("c", texts), out != nullptr ? *out : notices));
}

TEST(WrittenNumber, ReadsTheUsualForms) {
  const std::map<std::string, double> cases = {{"1,234.5", 1234.5},
                                               {"1.234,5", 1234.5},
                                               {"1\u202f234,5", 1234.5},
                                               {"1'234.5", 1234.5},
                                               {"12,34,567", 1234567},
                                               {"0,125", 0.125},
                                               {"(12.5)", -12.5},
                                               {"12.5-", -12.5},
                                               {"−3", -3},
                                               {"-$1,200.00", -1200},
                                               {"$(7)", -7},
                                               {"12,50 €", 12.5},
                                               {"7.1%", 0.071},
                                               {"１２．５", 12.5},
                                               {"1,5E+03", 1500},
                                               {"+4", 4},
                                               {".5", 0.5},
                                               {"12 kg", 12},
                                               {"EUR 5", 5}};
  for (const auto& [text, value] : cases)
    EXPECT_EQ(parse_written_number(text).value_or(WrittenNumber{}).value(0), value) << text;
}

TEST(WrittenNumber, LeavesCodesAndRangesAlone) {
  for (const char* text :
       {"c39353", "12a", "3+", "10-14", "<5", "1,23,4", "1.2.3", "--5", "0x1F", "555 1234", "e"})
    EXPECT_FALSE(parse_written_number(text)) << text;
  EXPECT_TRUE(parse_written_number("1,234").value_or(WrittenNumber{}).ambiguous());
}

TEST(WrittenDate, ReadsTheUsualForms) {
  const std::map<std::string, std::string> cases = {
      {"2024-03-09", "2024-03-09"},
      {"2024/3/9", "2024-03-09"},
      {"9 Mar 2024", "2024-03-09"},
      {"09MAR2024", "2024-03-09"},
      {"9-Mar-24", "2024-03-09"},
      {"March 9th, 2024", "2024-03-09"},
      {"Sat, 09 Mar 2024 14:30:00 GMT", "2024-03-09 14:30:00"},
      {"2024-03", "2024-03-01"},
      {"2024-03-09T00:30:00.25+01:00", "2024-03-08 23:30:00.25"},
      {"2024-03-09T14:30Z", "2024-03-09 14:30:00"},
      {"3/3/1969 12:05 AM", "1969-03-03 00:05:00"},
      {"2:30 pm", "14:30:00"}};
  for (const auto& [text, date] : cases)
    EXPECT_EQ(format_date(parse_written_date(text).value_or(WrittenDate{}).value({}).value_or(0)), date)
        << text;
  for (const char* text :
       {"2023-02-29", "1.2.10", "May", "Sunday", "10-14", "25:00", "2024-03-09x", "555-12-3456", ""})
    EXPECT_FALSE(parse_written_date(text)) << text;
}

TEST(InterpretText, FindsNumbersAndDates) {
  EXPECT_EQ(interpreted({"1", " 2.5", "n/a", "NA", "", "#DIV/0!"}), "1|2.5|_|_|_|_");
  EXPECT_EQ(interpreted({"01/02/2024", "13/02/2024"}), "2024-02-01|2024-02-13");
  EXPECT_EQ(interpreted({"01/02/2024", "02/13/2024"}), "2024-01-02|2024-02-13");
  EXPECT_THAT(error_of([] { interpreted({"01/02/2024", "03/04/2024"}); }), HasSubstr("day or the month"));
  EXPECT_THAT(error_of([] { interpreted({"13/02/2024", "02/13/2024"}); }),
              HasSubstr("but '02/13/2024' the month"));
}

TEST(InterpretText, AStrayWordDoesNotMakeCategories) {
  Notices notices;
  EXPECT_EQ(interpreted({"1", "2", "oops", "4"}, &notices), "1|2|_|4");
  EXPECT_THAT(notices, ElementsAre(HasSubstr("'oops'")));
}

TEST(InterpretText, SaysSoWhenMostlyNumbersStayLevels) {
  Notices notices;
  EXPECT_EQ(interpreted({"0", "1", "2", "3+", "3+"}, &notices), "'0'|'1'|'2'|'3+'|'3+'");
  EXPECT_THAT(notices, ElementsAre(HasSubstr("mostly numbers")));
}

TEST(InterpretText, SaysSoWhenMostlyDatesStayLevels) {
  Notices notices;
  EXPECT_EQ(interpreted({"2024-01-05", "2024-01-06", "2024-01-07", "open", "open", "NA"}, &notices),
            "'2024-01-05'|'2024-01-06'|'2024-01-07'|'open'|'open'|_");
  EXPECT_THAT(notices, ElementsAre(HasSubstr("mostly dates")));
}

TEST(InterpretText, SaysWhichCenturyItAssumes) {
  Notices notices;
  interpreted({"9 Mar 1968", "2024-03", "2024/03/09 14:30"}, &notices);
  EXPECT_EQ(interpreted({"9 Mar 68", "9 Mar 69"}, &notices), "2068-03-09|1969-03-09");
  EXPECT_THAT(notices, ElementsAre(HasSubstr("1969 to 2068")));
}

TEST(InterpretText, KeepsLevelsThatLookLikeMissing) {
  EXPECT_EQ(interpreted({"NA", "None", "oak", "N/A"}), "'NA'|'None'|'oak'|_");
  EXPECT_EQ(interpreted({"NA", "None"}), "'NA'|'None'");
}

TEST(InterpretText, JoinsSlipsOfCaseButNotCodes) {
  EXPECT_EQ(interpreted({"yes", "yes", "YES", "no"}), "'yes'|'yes'|'yes'|'no'");
  EXPECT_EQ(interpreted({"AA", "AA", "AA", "Aa"}), "'AA'|'AA'|'AA'|'Aa'");
  EXPECT_EQ(interpreted({"oak", "OAK"}), "'oak'|'OAK'");
}

TEST(Dictionary, AgreesWithAMap) {
  std::mt19937 random(1);
  Dictionary dictionary;
  std::map<std::string, std::int32_t> codes;
  for (int i = 0; i < 20000; ++i) {
    std::string text(random() % 24, 'a');
    if (!text.empty()) text[random() % text.size()] = static_cast<char>(random() % 8);
    ASSERT_EQ(dictionary.code_of(text), codes.emplace(text, codes.size()).first->second);
  }
}

}  // namespace
}  // namespace hornbeam
