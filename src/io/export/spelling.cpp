#include "io/export/spelling.h"

#include <unordered_map>

#include "hornbeam/text.h"

namespace hornbeam {

std::vector<LevelSpelling> level_spellings(const Feature& feature) {
  std::unordered_map<std::string, std::size_t> levels_with_key;
  for (const std::string& level : feature.levels) ++levels_with_key[level_key(level)];
  std::vector<LevelSpelling> spellings;
  for (const std::string& level : feature.levels) {
    std::string key = level_key(level);
    spellings.push_back(levels_with_key[key] > 1 ? LevelSpelling{level, true}
                                                 : LevelSpelling{std::move(key)});
  }
  return spellings;
}

}  // namespace hornbeam
