#include "render/shading.h"

namespace hornbeam {
namespace {

// Colours go first to the classes that the picture predicts, then to common ones.
std::vector<double> class_priorities(const Outline& outline) {
  if (!outline.has_classes()) return {};
  std::vector<double> priorities(outline.value(0).begin(), outline.value(0).end());
  for (const Entry& entry : outline.entries()) {
    if (entry.tip && priorities.size() > 2)
      priorities[outline.best_class(entry.node)] += 1 + outline.share(entry.node);
  }
  return priorities;
}

}  // namespace

Shading::Shading(const Outline& outline) : outline_(&outline), classes_(class_priorities(outline)) {
  for (const Entry& entry : outline.entries()) predictions_.include(outline.number(entry.node));
}

Colour Shading::of(std::uint32_t node) const {
  if (outline_->kind() == ValueKind::shares) return classes_.blend(outline_->value(node));
  if (outline_->kind() == ValueKind::class_steps) {
    const double part = predictions_.high > 0 ? outline_->number(node) / predictions_.high : 0;
    return mix(kFaint, classes_[outline_->best_class(node)], 2 * part);
  }
  return ramp(Scale{predictions_.padded(0)}.position(outline_->number(node)));
}

std::vector<Key> Shading::legend() const {
  if (!outline_->has_classes()) {
    if (predictions_.low >= predictions_.high) return {};
    return {ramp_key(outline_->format(predictions_.low), outline_->format(predictions_.high))};
  }
  if (outline_->schema().classes.size() != 2 || outline_->has_steps())
    return class_keys(outline_->schema().classes, classes_, Key::Mark::swatch);
  constexpr int kSteps = 20;
  Key key{Key::Mark::gradient, "all " + outline_->class_name(1), {}, "all " + outline_->class_name(0)};
  for (int step = 0; step <= kSteps; ++step) {
    const double second = static_cast<double>(step) / kSteps;
    key.colours.push_back(classes_.blend(std::vector{1 - second, second}));
  }
  return {key};
}

}  // namespace hornbeam
