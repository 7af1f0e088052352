#include "hornbeam/text.h"

#include <gtest/gtest.h>

#include <vector>

namespace hornbeam {
namespace {

TEST(Text, SuggestsOnlyNamesThatAreClose) {
  const std::vector<std::string> names = {"Income", "Status", "max_depth", "x"};
  EXPECT_EQ(nearest_name("staus", names), "Status");
  EXPECT_EQ(nearest_name("Incoem", names), "Income");
  EXPECT_EQ(nearest_name("depth", names), "max_depth");
  EXPECT_EQ(nearest_name("y", names), std::nullopt);
  EXPECT_EQ(did_you_mean("colour", names), "");
}

TEST(Text, CannotDriveATerminal) {
  EXPECT_EQ(terminal_safe("a\x1b[31m\r\n\tb\x7f"), "a\\x1b[31m\\r\\n\\tb\\x7f");
  EXPECT_EQ(terminal_safe("\xc2\x9b\xff größe"), "\\u009b\\xff größe");
  EXPECT_EQ(quote(std::string(79, 'a') + "öö"), "'" + std::string(79, 'a') + "ö...'");
}

TEST(Text, PrintsNumbersAndDates) {
  EXPECT_EQ(format_number(1700000001.5), "1700000001.5");
  EXPECT_EQ(format_number(0.1 + 0.2), "0.30000000000000004");
  EXPECT_EQ(counted(12345, "row"), "12,345 rows");
  EXPECT_EQ(format_date(1709942400), "2024-03-09");
  EXPECT_EQ(format_date(-0.5), "1969-12-31 23:59:59.5");
  EXPECT_EQ(format_date(kTimeOfDayOrigin + 52200), "14:30:00");
  EXPECT_EQ(format_date(1e300), "1e+300");
}

TEST(Text, KeysIgnoreWhatPeopleDoNotSee) {
  EXPECT_EQ(name_key(" GRO\u0308SSE\u00a0"), name_key("größe"));
  EXPECT_EQ(normal_text("Zu\u0308rich\u00a0West "), "Zürich West");
  EXPECT_EQ(level_key("  YÉS "), "yÉs");
  EXPECT_EQ(display_width("表a\u0308"), 3U);
}

}  // namespace
}  // namespace hornbeam
