// Dates and times in their usual spellings, as seconds since 1970. A time with an offset is moved to UTC,
// and one without is taken as it stands, so the machine's time zone never matters.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "hornbeam/table.h"

namespace hornbeam {

// "2024-03-09T14:30:00+01:00", "9/3/24 2:30 PM", "9 Mar 2024", "March 9, 2024", "2024-03", "14:30".
struct WrittenDate {
  std::array<std::optional<double>, 3> by_order;  // its value under each `DateOrder` that fits it
  bool short_year = false;                        // of two digits, so its century is assumed

  std::optional<double> in(DateOrder order) const { return by_order[static_cast<std::size_t>(order)]; }
  // Without an order, a date has a value only if day and month cannot be confused.
  std::optional<double> value(std::optional<DateOrder> order) const;
};

// Takes trimmed text.
std::optional<WrittenDate> parse_written_date(std::string_view text);

// "day", "month" or "year".
std::string_view first_part(DateOrder order);

// The commonest forms, "2024-03-09" and "2024-03-09 14:30:00" with any fraction and offset, many times
// faster.
bool read_iso_date(std::string_view text, double& seconds);

}  // namespace hornbeam
