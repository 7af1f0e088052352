// How an export recognises a level with nothing but comparisons of text. A cell matches a level exactly, or
// else without its outer spaces, or else also in lower ASCII case, wherever only one level fits. So it is
// enough to know each level in the loosest of these forms that it does not share with another.
//
// `predict` also matches by value and across Unicode forms. An export cannot, so it is given the other
// spellings that typed columns and keyboards produce: "12.0" for 12, "1" for true, a decomposed "é".
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/schema.h"

namespace hornbeam {

// What `trim` removes, but for the zero byte, which neither SQL nor C can hold.
inline constexpr std::array<std::string_view, 8> kOuterSpaces{" ",      "\t",     "\r",     "\n",
                                                              "\u00a0", "\u202f", "\u200b", "\ufeff"};

enum class TextForm : std::uint8_t { exact, trimmed, folded };
std::string in_form(TextForm form, std::string_view text);

struct LevelSpelling {
  std::uint32_t level = 0;
  TextForm form = TextForm::folded;
  std::string text;  // what a cell must equal, once in that form
};

// At least one for each level, in the levels' order. No cell matches two.
std::vector<LevelSpelling> level_spellings(const Feature& feature);

// The model's missing texts that would otherwise find one of the feature's levels, as "unknown" finds
// "Unknown". A cell is missing if it equals one of them once it is trimmed.
std::vector<std::string> missing_spellings(const Schema& schema, const Feature& feature);

}  // namespace hornbeam
