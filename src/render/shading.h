// The one colour scale of a tree's picture: by class shares, or along the range of its predictions.
#pragma once

#include <cstdint>
#include <vector>

#include "render/heading.h"
#include "render/outline.h"
#include "render/scale.h"

namespace hornbeam {

// Borrows the outline.
class Shading {
 public:
  explicit Shading(const Outline& outline);

  Colour of(std::uint32_t node) const;
  const ClassColours& classes() const { return classes_; }
  std::vector<Key> legend() const;

 private:
  const Outline* outline_;
  ClassColours classes_;
  Extent predictions_;
};

}  // namespace hornbeam
