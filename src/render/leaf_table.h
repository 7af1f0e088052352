// The right side of a tree's picture. The tips line up as the rows of a table, so that their bars and
// intervals share one axis and can be compared at a glance.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "render/shading.h"
#include "render/wording.h"

namespace hornbeam {

// Borrows its arguments.
class LeafTable {
 public:
  LeafTable(const Outline& outline, const Wording& wording, const Shading& shading);

  double width() const { return width_; }
  double head_height() const;
  double row_height(const Entry& tip) const { return prediction(tip).height(); }
  // What the intervals mean, if there are any.
  std::optional<Key> key() const;

  // The titles end at the top left corner of the rows, and grid lines run down to `bottom`.
  void draw_head(Canvas& canvas, Point corner, double bottom) const;
  void draw_row(Canvas& canvas, const Entry& tip, Point left) const;

 private:
  struct Column {
    Label title;
    double x = 0;
    double width = 0;
  };
  Label prediction(const Entry& tip) const;
  std::string share_text(std::uint32_t node) const;
  Extent interval(std::uint32_t node) const;
  void draw_badge(Canvas& canvas, const Entry& tip, Point left) const;
  void draw_shares(Canvas& canvas, std::uint32_t node, Point left) const;
  void draw_interval(Canvas& canvas, std::uint32_t node, Point left) const;
  void draw_axis(Canvas& canvas, Point corner, double bottom) const;

  const Outline* outline_;
  const Wording* wording_;
  const Shading* shading_;
  Scale axis_;
  Column badge_, prediction_, bar_, share_, rows_, part_, exposure_;
  double width_ = 0;
};

}  // namespace hornbeam
