// Which texts of a training column are one level, and which are none.
#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "data/interpret.h"
#include "data/number_text.h"
#include "hornbeam/dictionary.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

// In a file, "NA" is R's missing value, unless it stands among codes such as "EU" and "APAC".
bool na_is_a_code(std::span<const std::string> texts) {
  const auto is_code = [](const std::string& text) {
    return text != "NA" && text.size() >= 2 && text.size() <= 5 && std::ranges::all_of(text, is_upper) &&
           !parse_boolean(text) && text != "YES" && text != "NO" && !spells_missing(text);
  };
  const auto others =
      std::ranges::count_if(texts, [](const auto& text) { return text != "NA" && !spells_missing(text); });
  return std::ranges::count_if(texts, is_code) * 2 >= std::max<std::ptrdiff_t>(others, 1);
}

// "aB" is no slip of the shift key, as "Ab" and "AB" can be, but a code in which case has a meaning.
bool has_inner_capital(std::string_view text) {
  return std::ranges::adjacent_find(text, [](char a, char b) { return is_lower(a) && is_upper(b); }) !=
         text.end();
}

// Points each text at the commonest of those that share its key. Texts that lead nowhere stay so.
template <class Key>
std::vector<std::int32_t> group(std::span<const std::string> texts, std::span<const std::uint32_t> counts,
                                const Key& key) {
  Dictionary keys;
  std::vector<std::int32_t> leader_of_key;
  std::vector<std::int32_t> leaders(texts.size(), kMissingCode);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (counts[i] == 0) continue;
    leaders[i] = keys.code_of(key(texts[i]));
    leader_of_key.resize(keys.size(), static_cast<std::int32_t>(i));
    std::int32_t& leader = leader_of_key[leaders[i]];
    if (counts[i] > counts[leader] || (counts[i] == counts[leader] && texts[i] < texts[leader]))
      leader = static_cast<std::int32_t>(i);
  }
  for (std::int32_t& leader : leaders) leader = leader < 0 ? leader : leader_of_key[leader];
  return leaders;
}

class Settler {
 public:
  Settler(std::vector<std::string> texts, std::span<const std::uint32_t> counts)
      : texts_(std::move(texts)), counts_(counts.begin(), counts.end()), leaders_(texts_.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  std::span<std::string> texts() { return texts_; }

  // Returns whether any text changed.
  bool normalise() {
    bool any = false;
    for (std::string& text : texts_) {
      if (trim(text).size() == text.size() && simdutf::validate_ascii(text.data(), text.size())) continue;
      std::string normal = normal_text(text);
      if (normal == text) continue;
      text = std::move(normal);
      any = true;
    }
    return any;
  }

  // Returns whether any row was dropped.
  template <class Test>
  bool drop(const Test& test) {
    bool any = false;
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      if (counts_[i] > 0 && test(trim(texts_[i]))) any |= std::exchange(counts_[i], 0) > 0;
    }
    return any;
  }

  // Ids and free text will be left out, so their spellings are not worth comparing.
  bool has_recurring_texts() const {
    constexpr std::size_t kCheap = 10'000;
    return texts_.size() < kCheap ||
           texts_.size() * 2 < std::accumulate(counts_.begin(), counts_.end(), std::size_t{0});
  }

  // Where texts are plain ASCII in one case, as codes are, no two can be the same level.
  bool could_differ_in_spelling() const {
    bool upper = false;
    bool lower = false;
    bool other = false;
    for (const std::string& text : texts_) {
      for (const char c : text) {
        upper |= is_upper(c);
        lower |= is_lower(c);
        other |= static_cast<signed char>(c) <= ' ' || c == '.';
      }
    }
    return other || (upper && lower);
  }

  void join_forms() {
    join(group(texts_, counts_, [](const std::string& text) {
      std::string normal = normal_text(text);
      const std::size_t point = normal.find('.');
      const bool whole =
          point != std::string::npos && normal.find_first_not_of('0', point + 1) == std::string::npos;
      if (const auto boolean = parse_boolean(normal)) return std::string(*boolean ? "true" : "false");
      return whole ? number_level(std::string_view(normal)).value_or(normal) : normal;
    }));
  }

  // Spellings that differ in case are slips if they are words and the odd ones are clearly fewer.
  void join_cases(std::string_view name, const Conventions& conventions, Notices& notices) {
    const auto leaders = group(texts_, counts_, [&](const std::string& text) {
      return conventions.file.empty() ? level_key(normal_text(text)) : name_key(text);
    });
    std::vector<bool> leads_others(texts_.size());
    std::size_t odd_rows = 0;
    std::size_t usual_rows = 0;
    std::size_t example = 0;
    bool coded = std::ranges::none_of(texts_, [](const std::string& text) { return trim(text).size() >= 3; });
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      if (leaders[i] < 0 || std::cmp_equal(leaders[i], i)) continue;
      if (!leads_others[leaders[i]]) usual_rows += counts_[leaders[i]];
      leads_others[leaders[i]] = true;
      odd_rows += counts_[i];
      coded |= has_inner_capital(texts_[i]);
      example = i;
    }
    if (odd_rows == 0) return;
    const bool slips = !coded && odd_rows * 3 <= usual_rows * 2;
    notices.push_back(
        fmt::format("In column {}, spellings that differ only in case, such as {} and {}, are {}.",
                    quote(name), quote(texts_[leaders[example]]), quote(texts_[example]),
                    slips ? "read as one level" : "kept as different levels"));
    if (slips) join(leaders);
  }

  SettledLevels finish() && {
    SettledLevels settled{.code_of_text = std::vector<std::int32_t>(texts_.size(), kMissingCode)};
    std::size_t kept = 0;
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      if (counts_[i] == 0) continue;
      if (kept != i) texts_[kept] = std::move(texts_[i]);
      settled.code_of_text[i] = static_cast<std::int32_t>(kept++);
    }
    for (std::size_t i = 0; i < texts_.size(); ++i)
      settled.code_of_text[i] = settled.code_of_text[leaders_[i]];
    texts_.resize(kept);
    settled.levels = std::move(texts_);
    return settled;
  }

 private:
  void join(std::span<const std::int32_t> leaders) {
    for (std::size_t i = 0; i < leaders.size(); ++i) {
      if (leaders[i] >= 0 && std::cmp_not_equal(leaders[i], i))
        counts_[leaders[i]] += std::exchange(counts_[i], 0);
    }
    for (std::int32_t& leader : leaders_) leader = leaders[leader] < 0 ? leader : leaders[leader];
  }

  std::vector<std::string> texts_;
  std::vector<std::uint32_t> counts_;  // zero for a text that is missing or has joined another
  std::vector<std::int32_t> leaders_;
};

}  // namespace

SettledLevels settle_levels(std::string_view name, std::vector<std::string> texts,
                            std::span<const std::uint32_t> counts, const Survey& survey,
                            const Conventions& conventions, bool as_given, Notices& notices) {
  const bool file = !conventions.file.empty();
  const bool mostly_values = survey.mostly_numbers() || survey.mostly_dates();
  const bool among_values = !survey.empty() && (survey.kind() != ColumnKind::category || mostly_values);
  Settler settler(std::move(texts), counts);
  const bool respelled = file && settler.normalise();
  settler.drop([&](std::string_view text) {
    return conventions.lists_as_missing(text) ||
           (among_values ? spells_no_value(text) : spells_missing(text));
  });
  const bool has_na = file && !as_given && std::ranges::find(settler.texts(), "NA") != settler.texts().end();
  const bool dropped_na = has_na && !na_is_a_code(settler.texts()) &&
                          settler.drop([](std::string_view text) { return text == "NA"; });
  if (settler.has_recurring_texts() && (respelled || settler.could_differ_in_spelling())) {
    settler.join_forms();
    if (!as_given) settler.join_cases(name, conventions, notices);
  }
  if (!as_given && mostly_values) {
    notices.push_back(
        fmt::format("Column {} is mostly {}, but has too many words to read them as missing, so "
                    "it is read as categories.{}",
                    quote(name), survey.mostly_dates() ? "dates" : "numbers",
                    file ? " Give --missing for each word that stands for no value." : ""));
  }
  SettledLevels settled = std::move(settler).finish();
  settled.dropped_na = dropped_na;
  return settled;
}

}  // namespace hornbeam
