// The cells of one column that a model cannot read: unknown levels, or words where it needs numbers or dates.
// They count as missing, unless there are so many that the column must be the wrong one.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "hornbeam/schema.h"

namespace hornbeam {

class Misfits {
 public:
  void add(std::string_view text, std::size_t rows);
  void add(const Misfits& other);
  std::size_t count() const { return count_; }
  // Messages give the commonest text as their example, and can say where it first is.
  std::string_view example() const { return commonest_; }
  void set_place(std::string place) { place_ = std::move(place); }

  // Refuses a batch of `rows` rows, of which `fitting` hold a value that the model knows.
  void check(const Feature& feature, std::size_t rows, std::size_t fitting) const;
  void report(const Feature& feature, Notices& notices) const;

 private:
  std::string describe(const Feature& feature) const;

  std::size_t count_ = 0;
  std::string commonest_;
  std::string place_;
  std::size_t commonest_count_ = 0;
};

}  // namespace hornbeam
