#include "render/trail.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>

namespace hornbeam {
namespace {

void narrow_range(Constraint& it, const Bound& bound, bool left) {
  if (left && (!it.at_most || bound.threshold < it.at_most->threshold)) it.at_most = bound;
  if (!left && (!it.above || bound.threshold > it.above->threshold)) it.above = bound;
}

void keep_levels(Constraint& it, const Levels& kept) {
  it.levels = it.missing ? without(kept, it.levels) : without(kept, without(kept, it.levels));
}

void drop_levels(Constraint& it, const Levels& dropped) {
  if (!it.missing) {
    it.levels = without(it.levels, dropped);
    return;
  }
  Levels failing;
  std::ranges::set_union(it.levels, dropped, std::back_inserter(failing));
  it.levels = std::move(failing);
}

void narrow_levels(Constraint& it, std::span<const std::uint32_t> listed, std::uint32_t child) {
  const bool multiway = it.split->kind() == NodeKind::multiway;
  if (child != it.split->missing_child()) {
    keep_levels(it, multiway ? Levels{listed[child]} : Levels(listed.begin(), listed.end()));
    return;
  }
  Levels others(listed.begin(), listed.end());
  if (multiway) others.erase(others.begin() + child);
  drop_levels(it, others);
}

}  // namespace

Levels without(const Levels& levels, const Levels& unwanted) {
  Levels rest;
  std::ranges::set_difference(levels, unwanted, std::back_inserter(rest));
  return rest;
}

Trail::Trail(const Tree& tree) : tree_(&tree), parents_(tree.parents()), on_trail_(tree.nodes.size()) {
  on_trail_[0] = true;
}

std::vector<std::uint32_t> Trail::path(std::uint32_t node) const {
  std::vector<std::uint32_t> nodes;
  for (; node != 0; node = parents_[node]) nodes.push_back(node);
  std::ranges::reverse(nodes);
  return nodes;
}

Constraint Trail::of_branch(std::uint32_t node) {
  go_to(node);
  const Step& step = steps_.back();
  Constraint own = step.constraint;
  own.above = own.at_most = std::nullopt;
  if (step.bound) narrow_range(own, *step.bound, node == own.split->first_child());
  return own;
}

std::vector<const Constraint*> Trail::of_path(std::uint32_t node) {
  go_to(node);
  std::vector<const Constraint*> constraints;
  constraints.reserve(latest_steps_.size());
  for (const std::size_t step : latest_steps_) constraints.push_back(&steps_[step].constraint);
  return constraints;
}

void Trail::go_to(std::uint32_t node) {
  std::vector<std::uint32_t> below;
  for (; !on_trail_[node]; node = parents_[node]) below.push_back(node);
  while (!steps_.empty() && steps_.back().node != node) step_up();
  for (const std::uint32_t next : std::views::reverse(below)) step_down(next);
}

void Trail::step_down(std::uint32_t node) {
  const Node& split = tree_->nodes[parents_[node]];
  const std::uint32_t child = node - split.first_child();
  Step step{.node = node, .subject = latest_steps_.size()};
  if (split.kind() != NodeKind::oblique)
    step.subject = subject_of_feature_.try_emplace(split.feature(), step.subject).first->second;
  if (step.subject < latest_steps_.size()) {
    step.earlier = latest_steps_[step.subject];
    step.constraint = steps_[*step.earlier].constraint;
  } else {
    latest_steps_.emplace_back();
  }
  step.constraint.split = &split;
  if (split.kind() == NodeKind::subset || split.kind() == NodeKind::multiway) {
    narrow_levels(step.constraint, tree_->levels_of(split), child);
  } else {
    step.bound = bound_at(parents_[node], step.constraint);
    narrow_range(step.constraint, *step.bound, child == 0);
  }
  step.constraint.missing = step.constraint.missing && child == split.missing_child();
  latest_steps_[step.subject] = steps_.size();
  on_trail_[node] = true;
  steps_.push_back(std::move(step));
}

void Trail::step_up() {
  const Step& step = steps_.back();
  const Node& split = *step.constraint.split;
  if (step.earlier) {
    latest_steps_[step.subject] = *step.earlier;
  } else {
    latest_steps_.pop_back();
    if (split.kind() != NodeKind::oblique) subject_of_feature_.erase(split.feature());
  }
  on_trail_[step.node] = false;
  steps_.pop_back();
}

Bound Trail::bound_at(std::uint32_t fork, const Constraint& so_far) const {
  const Node& split = tree_->nodes[fork];
  const bool oblique = split.kind() == NodeKind::oblique;
  Bound bound{oblique ? tree_->projections[split.index()].threshold : split.threshold()};
  if (!tree_->statistics.empty()) bound.margin = tree_->statistics[fork].margin;
  for (const std::optional<Bound>& earlier : {so_far.above, so_far.at_most}) {
    if (earlier) bound.clearance = std::fmin(bound.clearance, std::abs(earlier->threshold - bound.threshold));
  }
  return bound;
}

}  // namespace hornbeam
