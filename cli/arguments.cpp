#include "arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "hornbeam/error.h"
#include "hornbeam/text.h"

namespace hornbeam::cli {
namespace {

template <class Number>
bool parse(const std::string& text, Number& number) {
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  return result.ec == std::errc{} && result.ptr == end;
}

double parse_real(std::string_view name, const std::string& text) {
  double number = 0;
  if (!parse(std::string(trim(text)), number) || !std::isfinite(number)) {
    usage_error(fmt::format("{} needs a number such as 0.5, not {}.", name, quote(text)));
  }
  return number;
}

}  // namespace

void usage_error(const std::string& message) { throw Error(ErrorKind::usage, message); }

std::vector<std::string> Arguments::texts(std::string_view name) const {
  const auto found = given_.find(name);
  return found == given_.end() ? std::vector<std::string>{} : found->second;
}

std::vector<std::string> Arguments::items(std::string_view name) const {
  std::vector<std::string> all;
  for (const std::string& joined : texts(name)) {
    std::istringstream list(joined + ',');
    for (std::string item; std::getline(list, item, ',');) all.emplace_back(trim(item));
  }
  return all;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  const std::vector<std::string> values = texts(name);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

std::optional<std::uint32_t> Arguments::whole(std::string_view name, std::uint32_t least) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  std::uint32_t number = 0;
  if (!parse(*given, number) || number < least) {
    usage_error(fmt::format("{} needs a whole number of at least {}, not {}.", name, least, quote(*given)));
  }
  return number;
}

std::optional<double> Arguments::real(std::string_view name) const {
  const auto given = text(name);
  return given ? std::optional(parse_real(name, *given)) : std::nullopt;
}

std::vector<double> Arguments::reals(std::string_view name) const {
  std::vector<double> numbers;
  for (const std::string& item : items(name)) numbers.push_back(parse_real(name, item));
  return numbers;
}

std::optional<std::string> Arguments::choice(std::string_view name,
                                             const std::vector<std::string>& words) const {
  auto given = text(name);
  if (given && std::ranges::count(words, *given) == 0) {
    usage_error(fmt::format("{} takes one of {}, not {}.{}", name, quote_list(words, words.size()),
                            quote(*given), did_you_mean(*given, words)));
  }
  return given;
}

}  // namespace hornbeam::cli
