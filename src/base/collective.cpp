#include "base/collective.h"

#include <algorithm>
#include <numeric>

namespace hornbeam {

std::vector<std::int64_t> gather(Collective* cluster, std::vector<std::int64_t> words) {
  if (cluster == nullptr) return words;
  std::vector<std::int64_t> sizes(cluster->size(), 0);
  sizes[cluster->rank()] = std::ssize(words);
  cluster->sum(sizes);
  const std::int64_t before = std::reduce(sizes.begin(), sizes.begin() + cluster->rank());
  std::vector<std::int64_t> all(std::reduce(sizes.begin(), sizes.end()), 0);
  std::ranges::copy(words, all.begin() + before);
  cluster->sum(all);
  return all;
}

}  // namespace hornbeam
