// The tree flows from left to right, since text does: each branch runs level under its own condition, and the
// tips become the rows of a table. Every subtree owns a horizontal band, tall enough for its children's bands
// and for the label of the branch into it, and that label ends before the subtree's first fork. So nothing
// can overlap, whatever the text.
#include <fmt/format.h>

#include <algorithm>

#include "hornbeam/render.h"
#include "hornbeam/text.h"
#include "render/leaf_table.h"
#include "render/summary.h"
#include "render/tree_text.h"

namespace hornbeam {
namespace {

constexpr double kRootThickness = 30;
constexpr double kThinnest = 2;
constexpr double kSwerve = 32;  // the width of the bend after a thin fork; a thick one needs more
constexpr double kLabelGap = 2;
constexpr double kRunOut = 10;  // from a label's end to the next fork
constexpr double kNarrowestPicture = 460;
constexpr Font kBranchFont{12.5, kInk};
constexpr Font kCountFont{10.5, kMuted};

struct Branch {
  Condition condition;
  Label label;
  double thickness = 0;
  double start = 0;  // the level run, from the end of the bend
  double end = 0;
  double y = 0;      // at first relative to the parent's
  double above = 0;  // how far the band reaches from y
  double below = 0;
  double source = 0;  // where it leaves the parent, relative to the parent's y
  std::vector<std::uint32_t> children;
};

class TreePicture {
 public:
  TreePicture(const Model& model, const TreeView& view)
      : outline_(model, view, kMostTipsInPicture),
        wording_(model.schema, outline_.tree(), {.typeset = true, .most_levels = 12}),
        shading_(outline_),
        table_(outline_, wording_, shading_),
        view_(view),
        branches_(outline_.entries().size()) {
    place_across();
    for (std::size_t at = branches_.size(); at-- > 0;) measure_band(at);
  }

  std::string draw();

 private:
  void place_across();
  void measure_band(std::size_t at);
  void stack_children(Branch& fork);
  Heading heading() const;
  bool dimmed(std::size_t at) const { return view_.highlight_leaf && !outline_.entries()[at].highlighted; }
  void draw_ribbon(Canvas& canvas, std::size_t at) const;
  void draw_words(Canvas& canvas, std::size_t at) const;

  Outline outline_;
  Wording wording_;
  Shading shading_;
  LeafTable table_;
  TreeView view_;
  std::vector<Branch> branches_;  // one into each entry
  double table_x_ = 0;
};

// Width adds up along a path and height does not, so a deep tree's labels wrap sooner.
Label condition_label(const Condition& condition, bool deep) {
  const double least = std::max(widest_word(condition.subject, kBranchFont),
                                widest_word(condition.test, {kBranchFont.size, kInk, true}));
  Label label;
  for (const double width : {deep ? 105.0 : 190.0, 150.0, 190.0, 260.0}) {
    label = wrap(condition.subject, condition.test, kBranchFont, std::clamp(least, width, 260.0));
    if (label.lines.size() <= 3) break;
  }
  return label;
}

void TreePicture::place_across() {
  const std::vector<Entry>& entries = outline_.entries();
  const bool deep = std::ranges::max(entries, {}, &Entry::depth).depth > 3;
  for (std::uint32_t at = 0; at < entries.size(); ++at) {
    const Entry& entry = entries[at];
    Branch& branch = branches_[at];
    if (at > 0) {
      branch.condition = wording_.branch(entry.node);
      branches_[entry.parent].children.push_back(at);
    }
    branch.label = at > 0 ? condition_label(branch.condition, deep) : wrap("all rows", kBranchFont, 100);
    branch.thickness = std::max(kThinnest, kRootThickness * outline_.share(entry.node));
    branch.start =
        at > 0 ? branches_[entry.parent].end + kSwerve + 0.7 * branches_[entry.parent].thickness : kMargin;
    const double count_width = entry.tip ? 0 : text_width(outline_.size(entry.node), kCountFont);
    branch.end = branch.start + std::max(branch.label.width(), count_width) + kRunOut;
    table_x_ = std::max(table_x_, branch.end);
  }
  table_x_ = std::max(table_x_, kNarrowestPicture - kMargin - table_.width());
  for (std::size_t at = 0; at < entries.size(); ++at) {
    Branch& branch = branches_[at];
    if (!entries[at].tip) continue;
    branch.end = table_x_;
    // A tip's label may spread over its whole run.
    if (at > 0) {
      branch.label = wrap(branch.condition.subject, branch.condition.test, kBranchFont,
                          branch.end - branch.start - kRunOut + 0.01);
    }
  }
}

void TreePicture::measure_band(std::size_t at) {
  const Entry& entry = outline_.entries()[at];
  Branch& branch = branches_[at];
  const double half = std::max(branch.thickness / 2, 3.0);
  if (entry.tip) {
    branch.above = branch.below = std::max(13.0, table_.row_height(entry) / 2 + 5);
  } else {
    stack_children(branch);
  }
  branch.above = std::max(branch.above, half + kLabelGap + branch.label.height() + 3);
  branch.below = std::max(branch.below, half + (entry.tip ? 5 : kCountFont.line_height() + 6));
}

// The fork leans toward its heavier children, so that the main flow runs nearly straight.
void TreePicture::stack_children(Branch& fork) {
  double height = 0;
  double thickness = 0;
  double moment = 0;
  for (const std::uint32_t at : fork.children) {
    Branch& child = branches_[at];
    child.y = height + child.above;
    height = child.y + child.below;
    child.source = thickness + child.thickness / 2;
    thickness += child.thickness;
    moment += child.thickness * child.y;
  }
  const double middle = (branches_[fork.children.front()].y + branches_[fork.children.back()].y) / 2;
  fork.above = std::lerp(middle, moment / thickness, 0.6);
  fork.below = height - fork.above;
  for (const std::uint32_t at : fork.children) {
    branches_[at].y -= fork.above;
    // Thin branches are drawn thicker than their share, so together they may exceed the fork.
    branches_[at].source = (branches_[at].source / thickness - 0.5) * fork.thickness;
  }
}

Heading TreePicture::heading() const {
  const Model& model = outline_.model();
  Heading heading{.title = title_of_model(model), .legend = shading_.legend()};
  if (model.trees.size() > 1) heading.title += fmt::format(": tree {}", view_.tree.value_or(0));
  heading.subtitle = counted(outline_.entries().front().leaves(), "leaf", "leaves") + ", " +
                     (outline_.counts_rows() ? counted(outline_.tree().statistics[0].rows, "training row")
                                             : "training " + outline_.size_in_words(0));
  if (outline_.has_folds()) heading.subtitle += "; a dashed range of leaves is folded into one row";
  if (const std::size_t omitted = outline_.omitted_branches(); omitted > 0)
    heading.subtitle += "; the picture leaves out the smallest " + counted(omitted, "branch", "branches");
  if (view_.highlight_leaf)
    heading.subtitle += fmt::format("; the path to leaf {} is marked", *view_.highlight_leaf);
  if (const auto key = table_.key()) heading.legend.push_back(*key);
  if (branches_.size() > 1) {
    heading.legend.push_back(
        {Key::Mark::wedge, outline_.counts_rows() ? "share of rows" : "share of weight", {kFaint}});
    heading.legend.push_back({Key::Mark::ring, "missing values go this way", {kInk}});
  }
  return heading;
}

void TreePicture::draw_ribbon(Canvas& canvas, std::size_t at) const {
  const Entry& entry = outline_.entries()[at];
  const Branch& branch = branches_[at];
  const Branch& parent = branches_[entry.parent];
  const Point from = at > 0 ? Point{parent.end, parent.y + branch.source} : Point{branch.start, branch.y};
  const Colour colour = mix(shading_.of(entry.node), kPaper, dimmed(at) ? 0.75 : 0);
  // The bend ends early, since its thickness would otherwise reach the label.
  const double level_from = at > 0 ? branch.start - 0.25 * branch.thickness : branch.start;
  canvas.swerve(from, {level_from, branch.y}, branch.end - (entry.tip ? 3 : 0),
                {.stroke = colour, .width = branch.thickness});
}

void TreePicture::draw_words(Canvas& canvas, std::size_t at) const {
  const Entry& entry = outline_.entries()[at];
  const Branch& branch = branches_[at];
  const double half = std::max(branch.thickness / 2, 3.0);
  const Colour ink = dimmed(at) ? Colour{0x77828c} : kInk;
  canvas.begin_group(
      entry.tip ? "leaf" : "branch",
      fmt::format("{}\n{}: {} ({})", at > 0 ? branch.condition.text() : "all rows", outline_.value_title(),
                  outline_.prediction(entry.node), describe_node(outline_, entry.node)));
  Label label = branch.label;
  label.font.colour = ink;
  canvas.label({branch.start, branch.y - half - kLabelGap - label.height()}, label);
  if (branch.condition.or_missing) draw_ring(canvas, {branch.start + 4, branch.y}, ink);
  if (entry.tip) {
    table_.draw_row(canvas, entry, {table_x_, branch.y});
  } else {
    canvas.text({branch.start, branch.y + half + 9}, outline_.size(entry.node), kCountFont);
    const double reach = branch.thickness / 2 + 2;
    canvas.rect({branch.end - 1.25, branch.y - reach, 2.5, 2 * reach}, {.fill = dimmed(at) ? kFaint : kInk},
                1.25);
  }
  canvas.end_group();
}

std::string TreePicture::draw() {
  const std::vector<Entry>& entries = outline_.entries();
  const double width = table_x_ + table_.width() + kMargin;
  Canvas canvas;
  const double top = heading().draw(canvas, width) + 6 + table_.head_height();
  branches_[0].y = top + branches_[0].above;
  const double bottom = branches_[0].y + branches_[0].below;
  for (std::size_t at = 1; at < entries.size(); ++at) branches_[at].y += branches_[entries[at].parent].y;
  for (std::size_t at = 0; at < entries.size(); ++at) {
    if (!entries[at].tip || !entries[at].highlighted) continue;
    const double half = std::max(13.0, table_.row_height(entries[at]) / 2 + 4);
    canvas.rect({table_x_ - 3, branches_[at].y - half, table_.width() + 9, 2 * half},
                {.fill = Colour{0xfff3c4}}, 13);
  }
  table_.draw_head(canvas, {table_x_, top}, bottom);
  for (std::size_t at = 0; at < entries.size(); ++at) draw_ribbon(canvas, at);
  for (std::size_t at = 0; at < entries.size(); ++at) draw_words(canvas, at);
  return canvas.finish(width, bottom + kMargin, headline(outline_.model()));
}

}  // namespace

std::string to_svg(const Model& model, const TreeView& view) { return TreePicture(model, view).draw(); }

}  // namespace hornbeam
