#include "io/export/spelling.h"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <unordered_map>

#include "data/levels.h"
#include "data/number_text.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

std::string normalised(utf8proc_uint8_t* (*normalise)(const utf8proc_uint8_t*), const std::string& text) {
  const auto release = [](utf8proc_uint8_t* bytes) { std::free(bytes); };
  const std::unique_ptr<utf8proc_uint8_t, decltype(release)> bytes(
      normalise(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), release);
  return bytes ? reinterpret_cast<const char*>(bytes.get()) : text;
}

std::vector<std::string> other_spellings(const std::string& level) {
  std::optional<std::string> number = number_level(std::string_view(level));
  if (const auto boolean = parse_boolean(level)) number = *boolean ? "1" : "0";
  if (!number) return {normalised(utf8proc_NFC, level), normalised(utf8proc_NFD, level)};
  return {*number, *number + ".0", *number == "0" ? "false" : "true"};
}

}  // namespace

std::string in_form(TextForm form, std::string_view text) {
  if (form == TextForm::exact) return std::string(text);
  return form == TextForm::trimmed ? std::string(trim(text)) : level_key(trim(text));
}

std::vector<LevelSpelling> level_spellings(const Feature& feature) {
  std::unordered_map<std::string, std::size_t> trimmed;
  std::unordered_map<std::string, std::size_t> folded;
  for (const std::string& level : feature.levels) {
    ++trimmed[in_form(TextForm::trimmed, level)];
    ++folded[in_form(TextForm::folded, level)];
  }
  LevelMatcher matcher(feature.levels);
  std::vector<LevelSpelling> spellings;
  for (std::uint32_t level = 0; level < feature.levels.size(); ++level) {
    const std::string& text = feature.levels[level];
    TextForm form = TextForm::folded;
    if (folded[in_form(TextForm::folded, text)] > 1) form = TextForm::trimmed;
    if (trimmed[in_form(TextForm::trimmed, text)] > 1) form = TextForm::exact;
    spellings.push_back({level, form, in_form(form, text)});
    for (const std::string& other : other_spellings(text)) {
      std::string key = in_form(TextForm::folded, other);
      if (folded.contains(key) || matcher.find(key) != static_cast<std::int32_t>(level)) continue;
      ++folded[key];
      spellings.push_back({level, TextForm::folded, std::move(key)});
    }
  }
  return spellings;
}

std::vector<std::string> missing_spellings(const Schema& schema, const Feature& feature) {
  std::vector<std::string> texts;
  const LevelMatcher matcher(feature.levels);
  for (const std::string& text : schema.missing_texts) {
    if (matcher.find(text)) texts.push_back(in_form(TextForm::trimmed, text));
  }
  return texts;
}

}  // namespace hornbeam
