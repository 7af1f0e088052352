#include "render/typeset.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace hornbeam {
namespace {

// Arial's advances in hundredths of an em, from the space to the tilde.
constexpr std::array<std::uint8_t, 95> kAdvances{
    28, 28, 35, 56, 56, 89, 67, 19, 33,  33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56,
    56, 56, 28, 28, 58, 58, 58, 56, 102, 67, 67, 72, 72, 67, 61, 78, 72, 28, 50, 67, 56, 83, 72, 78,
    67, 78, 72, 67, 61, 72, 67, 94, 67,  67, 61, 28, 28, 28, 47, 56, 33, 56, 56, 50, 56, 56, 28, 56,
    56, 22, 22, 50, 22, 83, 56, 56, 56,  56, 33, 50, 28, 56, 50, 72, 50, 50, 50, 33, 26, 33, 58};

constexpr std::size_t kShortestLine = 4;  // in bytes, so that a sign such as "≤" is not left alone
constexpr double kSlack = 1.03;           // for hinting, and for stand-ins such as Roboto

double ascii_advance(utf8proc_int32_t code, bool bold) {
  const double regular = kAdvances[static_cast<std::size_t>(code - ' ')] / 100.0;
  const bool same_in_bold = code == ' ' || (code >= '0' && code <= '9');
  return bold && !same_in_bold ? regular + 0.06 : regular;
}

double advance(utf8proc_int32_t code, bool bold) {
  constexpr utf8proc_int32_t kEndOfCyrillic = 0x530;
  constexpr utf8proc_int32_t kFirstEmoji = 0x1F000;
  if (code >= ' ' && code <= '~') return ascii_advance(code, bold);
  if (std::u32string_view(U"≤≥≠×−±–·²").find(static_cast<char32_t>(code)) != std::u32string_view::npos)
    return 0.6;
  const utf8proc_category_t category = utf8proc_category(code);
  if (category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_CF) return 0;
  if (code >= kFirstEmoji || category == UTF8PROC_CATEGORY_SO) return 1.3;
  if (code < kEndOfCyrillic && category == UTF8PROC_CATEGORY_LL) return bold ? 0.74 : 0.68;
  return 1;
}

// Calls visit(start, width) for each character, until it returns false.
template <class Visit>
void for_each_character(std::string_view text, const Font& font, const Visit& visit) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (std::size_t at = 0; at < text.size();) {
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(bytes + at, static_cast<utf8proc_ssize_t>(text.size() - at), &code);
    if (!visit(at, kSlack * font.size * advance(code, font.bold))) return;
    at += length > 0 ? static_cast<std::size_t>(length) : 1;
  }
}

// The length in bytes of the longest start of the text that fits, but at least of its first character.
std::size_t fitting_length(std::string_view text, const Font& font, double width) {
  std::size_t length = text.size();
  double used = 0;
  for_each_character(text, font, [&](std::size_t start, double own) {
    used += own;
    if (used > width + 1e-6 && start > 0) length = start;
    return length == text.size();
  });
  return length;
}

// The last space up to `limit` that follows a comma or comes before a term's sign; 0 if there is none.
std::size_t last_pause(std::string_view text, std::size_t limit) {
  for (std::size_t at = limit; at > 0; --at) {
    const std::string_view rest = text.substr(at);
    if ((text[at - 1] == ',' && rest.starts_with(' ')) || rest.starts_with(" + ") || rest.starts_with(" − "))
      return at;
  }
  return 0;
}

std::vector<std::string> break_lines(std::string_view text, const Font& font, double width) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::size_t length = fitting_length(text, font, width);
    if (length < text.size()) {
      const std::size_t pause = last_pause(text, length);
      const std::size_t space = text.rfind(' ', length);
      const std::size_t joint = text.find_last_of("_-./", length - 1);
      if (pause > length / 3) {
        length = pause;
      } else if (space != std::string_view::npos && space >= kShortestLine) {
        length = space;
      } else if (joint != std::string_view::npos && joint > length / 2) {
        length = joint + 1;
      }
    }
    lines.emplace_back(text.substr(0, length));
    text.remove_prefix(std::min(text.find_first_not_of(' ', length), text.size()));
  }
  return lines;
}

// The start of the word in which the text parts from all the others, or of that word's last few characters.
std::size_t telling_start(const std::string& text, const std::vector<std::string>& texts) {
  constexpr std::size_t kLongestLead = 8;
  std::size_t shared = 0;
  for (const std::string& other : texts) {
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(text, other).in1 - text.begin());
    if (&other != &text) shared = std::max(shared, std::min(same, text.size() - 1));
  }
  const std::size_t joint = text.find_last_of(" _", shared);
  if (joint != std::string::npos && shared - joint <= kLongestLead) return joint + 1;
  shared -= std::min(shared, kLongestLead / 2);
  while (shared > 0 && (static_cast<unsigned char>(text[shared]) & 0xC0U) == 0x80) --shared;
  return shared;
}

Font in_bold(Font font) {
  font.bold = true;
  return font;
}

}  // namespace

double text_width(std::string_view text, const Font& font) {
  double width = 0;
  for_each_character(text, font, [&](std::size_t, double own) {
    width += own;
    return true;
  });
  return width;
}

double widest_word(std::string_view text, const Font& font) {
  double widest = 0;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' ', kShortestLine));
    widest = std::max(widest, text_width(word, font));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return widest;
}

std::string fit_to_width(std::string_view text, const Font& font, double width) {
  if (fitting_length(text, font, width) == text.size()) return std::string(text);
  return std::string(text.substr(0, fitting_length(text, font, width - font.size))) + "…";
}

std::vector<std::string> fit_apart(const std::vector<std::string>& texts, const Font& font, double width) {
  std::vector<std::string> fitted;
  fitted.reserve(texts.size());
  for (const std::string& text : texts) fitted.push_back(fit_to_width(text, font, width));
  const std::vector<std::string> starts = fitted;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (starts[i] == texts[i] || std::ranges::count(starts, starts[i]) == 1) continue;
    const std::string end = fit_to_width(texts[i].substr(telling_start(texts[i], texts)), font, 0.65 * width);
    fitted[i] = fit_to_width(texts[i], font, width - text_width(end, font)) + end;
  }
  return fitted;
}

double Label::width() const {
  double widest = 0;
  for (const Line& line : lines) {
    widest = std::max(widest, text_width(line.text, font) + text_width(line.bold_ending, in_bold(font)));
  }
  return widest;
}

Label wrap(std::string_view text, const Font& font, double width) {
  Label label{font};
  for (std::string& line : break_lines(text, font, width)) label.lines.push_back({std::move(line), ""});
  return label;
}

Label wrap(std::string_view text, std::string_view bold_ending, const Font& font, double width) {
  Label label = wrap(text, font, width);
  const Label joined{
      font, {{(label.lines.empty() ? "" : label.lines.back().text) + " ", std::string(bold_ending)}}};
  if (!label.lines.empty() && joined.width() <= width + 1e-6) {
    label.lines.back() = joined.lines.front();
    return label;
  }
  for (std::string& line : break_lines(bold_ending, in_bold(font), width)) {
    label.lines.push_back({"", std::move(line)});
  }
  return label;
}

}  // namespace hornbeam
