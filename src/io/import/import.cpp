#include "hornbeam/import.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/fail.h"
#include "data/levels.h"
#include "hornbeam/model_file.h"
#include "learn/tree_record.h"
#include "model/importance.h"
#include "refine/cost_complexity.h"

namespace hornbeam {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

void require(bool holds, std::string_view fault) {
  if (!holds) fail(ErrorKind::data, "the model cannot be imported: {}", fault);
}

// Rounding to a float never reverses an order, so a comparison in single precision is one in double precision
// with another threshold: the largest double that rounds to the last float on the left.
double equivalent_threshold(double threshold, Comparison comparison) {
  if (comparison == Comparison::at_most) return threshold;
  constexpr float kEnd = std::numeric_limits<float>::infinity();
  auto last = static_cast<float>(threshold);
  if (comparison == Comparison::float_below ? last >= threshold : last > threshold)
    last = std::nextafter(last, -kEnd);
  if (last == kEnd) return kInfinity;
  // Numbers overflow from halfway to the power of two that would follow the largest float.
  constexpr double kBeyond = 0x1p128;
  const double halfway =
      (std::max<double>(last, -kBeyond) + std::min<double>(std::nextafter(last, kEnd), kBeyond)) / 2;
  return static_cast<float>(halfway) == last ? halfway : std::nextafter(halfway, -kInfinity);
}

// Puts the levels in their usual order, and returns the new position of each.
std::vector<std::uint32_t> sort_levels(Feature& feature) {
  const std::vector<std::string> given = feature.levels;
  std::ranges::sort(feature.levels, level_less);
  std::vector<std::uint32_t> positions;
  positions.reserve(given.size());
  for (const std::string& level : given) {
    const auto place = std::ranges::lower_bound(feature.levels, level, level_less);
    positions.push_back(static_cast<std::uint32_t>(place - feature.levels.begin()));
  }
  return positions;
}

void check_lengths(const ForeignTree& it, bool single) {
  const std::size_t size = it.left.size();
  const bool fit = size > 0 && it.right.size() == size && it.column.size() == size &&
                   it.threshold.size() == size && it.missing_left.size() == size && it.cover.size() == size &&
                   !it.values.empty() && it.values.size() % size == 0 &&
                   (it.impurity.empty() ? it.gain : it.impurity).size() == size &&
                   (!single || (it.rows.size() == size && it.impurity.size() == size));
  require(fit, "a tree's arrays differ in length");
}

class Importer {
 public:
  Importer(Model& model, Comparison comparison)
      : model_(model), comparison_(comparison), single_(model.parameters.learner == Learner::tree) {
    for (Feature& feature : model.schema.features) level_positions_.push_back(sort_levels(feature));
    model.record.importances.assign(model.schema.features.size(), 0);
  }

  // Numbers the nodes breadth first, which puts children side by side and after their parent.
  Tree convert(const ForeignTree& from) {
    check_lengths(from, single_);
    Tree tree{.width = static_cast<std::uint32_t>(from.values.size() / from.left.size()),
              .first_output = from.first_output};
    shared_values_.clear();
    std::vector<std::size_t> order{0};
    for (std::size_t next = 0; next < order.size(); ++next) {
      const std::size_t at = order[next];
      tree.cover.push_back(from.cover[at]);
      if (single_) tree.statistics.push_back(statistics(from, at));
      if (from.left[at] < 0) {
        tree.nodes.push_back(Node::leaf(add_value(from, at, tree)));
        continue;
      }
      if (single_) add_value(from, at, tree);
      tree.nodes.push_back(split(from, at, tree));
      tree.nodes.back().set_first_child(static_cast<std::uint32_t>(order.size()));
      for (const std::int64_t child : {from.left[at], from.right[at]}) {
        require(child > 0 && child < std::ssize(from.left) && order.size() < from.left.size(),
                "its nodes do not form a tree");
        order.push_back(static_cast<std::size_t>(child));
      }
      model_.record.importances[tree.nodes.back().feature()] += std::max(0.0, gain(from, at));
    }
    sum_covers(tree);
    return tree;
  }

 private:
  static std::span<const double> value(const ForeignTree& from, std::size_t at) {
    const std::size_t width = from.values.size() / from.left.size();
    return std::span(from.values).subspan(at * width, width);
  }

  // A forest's pure leaves of one class share their vector.
  std::uint32_t add_value(const ForeignTree& from, std::size_t at, Tree& tree) {
    const auto numbers = value(from, at);
    const auto index = static_cast<std::uint32_t>(tree.values.size() / tree.width);
    const auto one = std::ranges::find(numbers, 1.0);
    if (!single_ && one != numbers.end() && std::ranges::count(numbers, 0.0) + 1 == std::ssize(numbers)) {
      const auto [entry, is_new] = shared_values_.try_emplace(one - numbers.begin(), index);
      if (!is_new) return entry->second;
    }
    tree.values.insert(tree.values.end(), numbers.begin(), numbers.end());
    return index;
  }

  Node split(const ForeignTree& from, std::size_t at, Tree& tree) const {
    require(from.column[at] >= 0 && from.column[at] < std::ssize(level_positions_), "a split has no column");
    const auto feature = static_cast<std::uint32_t>(from.column[at]);
    const std::uint32_t missing_child = from.missing_left[at] != 0 ? 0 : 1;
    const auto left_levels = from.left_levels.find(static_cast<std::int64_t>(at));
    if (left_levels == from.left_levels.end()) {
      return Node::threshold(feature, equivalent_threshold(from.threshold[at], comparison_), missing_child);
    }
    // A node lists the levels that part from the missing values.
    const std::vector<std::uint32_t>& positions = level_positions_[feature];
    std::vector<bool> listed(positions.size(), missing_child == 0);
    for (const std::int64_t level : left_levels->second) {
      require(level >= 0 && level < std::ssize(positions),
              "a split has a category beyond those of its column");
      listed[positions[static_cast<std::size_t>(level)]] = missing_child != 0;
    }
    const auto first = static_cast<std::uint32_t>(tree.levels.size());
    for (std::uint32_t level = 0; level < listed.size(); ++level) {
      if (listed[level]) tree.levels.push_back(level);
    }
    return Node::subset(feature, first, static_cast<std::uint32_t>(tree.levels.size()) - first,
                        missing_child);
  }

  static double gain(const ForeignTree& from, std::size_t at) {
    if (from.impurity.empty()) return from.gain[at];
    const auto total = [&](auto node) {
      return from.cover[static_cast<std::size_t>(node)] * from.impurity[static_cast<std::size_t>(node)];
    };
    return total(at) - total(from.left[at]) - total(from.right[at]);
  }

  NodeStatistics statistics(const ForeignTree& from, std::size_t at) const {
    const double weight = from.cover[at];
    NodeStatistics it{.rows = static_cast<std::uint32_t>(from.rows[at]), .impurity = from.impurity[at]};
    if (model_.schema.task == Task::regression) {
      it.risk = weight * it.impurity;
      const bool knows_deviance = model_.parameters.criterion != Criterion::absolute_error;
      it.deviance = knows_deviance ? it.risk : std::numeric_limits<double>::quiet_NaN();
      if (model_.parameters.criterion == Criterion::poisson) it.exposure = weight;
      return it;
    }
    for (const double share : value(from, at)) {
      if (share > 0) it.deviance -= 2 * weight * share * std::log(share);
      it.risk += weight * share * (1 - share);
    }
    return it;
  }

  // The source's own sums may be rounded, and SHAP values add up only if these are exact.
  static void sum_covers(Tree& tree) {
    for (std::size_t at = tree.nodes.size(); at-- > 0;) {
      const std::uint32_t first = tree.nodes[at].first_child();
      if (!tree.nodes[at].is_leaf()) tree.cover[at] = tree.cover[first] + tree.cover[first + 1];
    }
  }

  Model& model_;
  Comparison comparison_;
  bool single_;
  std::vector<std::vector<std::uint32_t>> level_positions_;
  std::map<std::ptrdiff_t, std::uint32_t> shared_values_;
};

// The statistics are all that pruning needs, so an imported tree can be pruned like one of ours.
void add_pruning_path(Model& model) {
  Tree tree = std::move(model.trees.front());
  model.record.pruning = Pruning{.metric = pruning_metric(model), .path = pruning_path(tree)};
  adopt_tree(model, std::move(tree));
}

}  // namespace

Model import_model(ForeignModel source) {
  Model model = std::move(source.frame);
  Importer importer(model, source.comparison);
  for (ForeignTree& tree : source.trees) model.trees.push_back(importer.convert(std::exchange(tree, {})));
  model.record.importances = as_shares(std::move(model.record.importances));
  try {
    check_model(model);
  } catch (const Error& error) {
    require(false, error.what());
  }
  if (model.parameters.learner == Learner::tree) add_pruning_path(model);
  return model;
}

}  // namespace hornbeam
