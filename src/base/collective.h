// The processes of a cluster that fit one model together, each from its own rows. All they do jointly is add
// up integers, so no result depends on how the rows are spread. Every process makes the same calls in the
// same order, one at a time, though not always from the same thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hornbeam {

class Collective {
 public:
  virtual ~Collective() = default;

  virtual std::size_t rank() const = 0;
  virtual std::size_t size() const = 0;

  // Replaces each number by its sum over all processes. Throws if one of them is lost.
  virtual void sum(std::span<std::int32_t> values) = 0;
  virtual void sum(std::span<std::int64_t> values) = 0;
};

// Every process's words, in order of rank. Without a cluster, the words as given.
std::vector<std::int64_t> gather(Collective* cluster, std::vector<std::int64_t> words);

}  // namespace hornbeam
