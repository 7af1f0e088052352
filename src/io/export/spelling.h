// How an export recognises a level with nothing but comparisons of text. A cell matches a level exactly, or
// else by its key (`level_key`) where no other level has that key. So a level with a key of its own can be
// known by the key alone, and only the others need their exact text.
#pragma once

#include <string>
#include <vector>

#include "hornbeam/schema.h"

namespace hornbeam {

struct LevelSpelling {
  std::string text;
  bool exact = false;  // compare the cell itself with `text`, not its key
};

// One for each level. No cell matches two.
std::vector<LevelSpelling> level_spellings(const Feature& feature);

}  // namespace hornbeam
