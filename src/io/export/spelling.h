// How an export recognises a level with nothing but comparisons of text. A cell matches a level exactly, or
// else by its key (`level_key`) where no other level has that key. So a level with a key of its own can be
// known by the key alone, and only the others need their exact text.
//
// `predict` also matches by value and across Unicode forms. An export cannot, so it is given the other
// spellings that typed columns and keyboards produce: "12.0" for 12, "1" for true, a decomposed "é".
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hornbeam/schema.h"

namespace hornbeam {

struct LevelSpelling {
  std::uint32_t level = 0;
  std::string text;
  bool exact = false;  // compare the cell itself with `text`, not its key
};

// At least one for each level, in the levels' order. No cell matches two.
std::vector<LevelSpelling> level_spellings(const Feature& feature);

}  // namespace hornbeam
