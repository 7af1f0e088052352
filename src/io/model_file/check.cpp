#include "io/model_file/check.h"

#include <simdutf.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <string_view>
#include <unordered_set>

#include "base/fail.h"
#include "data/limits.h"
#include "data/number_text.h"
#include "hornbeam/model_file.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

void require(bool holds, const char* fault) {
  if (!holds) [[unlikely]]
    throw Error(ErrorKind::data, fault);
}

bool all_finite(std::span<const double> numbers) {
  return std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); });
}

// Whatever gets sorted must have an order.
bool none_missing(std::span<const double> numbers) {
  return std::ranges::none_of(numbers, [](double x) { return std::isnan(x); });
}

bool is_utf8(std::string_view text) { return simdutf::validate_utf8(text.data(), text.size()); }

bool distinct_utf8(const std::vector<std::string>& texts) {
  const std::unordered_set<std::string_view> distinct(texts.begin(), texts.end());
  return distinct.size() == texts.size() && std::ranges::all_of(texts, is_utf8);
}

bool is_label(const std::string& text, LabelType type) {
  if (type == LabelType::text) return true;
  if (type == LabelType::boolean) return parse_boolean(text).has_value();
  const std::size_t first_digit = text.starts_with('-') ? 1 : 0;
  return text.size() > first_digit && text.find_first_not_of("0123456789", first_digit) == std::string::npos;
}

void check_format(const TextFormat& format) {
  require(format.decimal == 0 || format.decimal == '.' || format.decimal == ',', "a decimal mark is unknown");
}

void check_schema(const Schema& schema) {
  require(std::ranges::all_of(schema.columns, is_utf8) && is_utf8(schema.target) &&
              is_utf8(schema.weight.value_or("")),
          "a column's name is not UTF-8");
  require(schema.columns.size() <= kMaxColumns, "there are too many columns");
  require(schema.classes.size() <= kMaxClasses, "there are too many classes");
  std::vector<bool> taken(schema.columns.size());
  for (const Feature& feature : schema.features) {
    require(feature.column < taken.size() && !taken[feature.column], "a feature has no column of its own");
    taken[feature.column] = true;
    require(feature.name == schema.columns[feature.column], "a feature is not named as its column is");
    require(feature.kind == ColumnKind::category || feature.levels.empty(), "a numeric feature has levels");
    require(distinct_utf8(feature.levels), "a feature's levels are not distinct UTF-8 texts");
    require(is_utf8(feature.unit), "a feature's unit is not UTF-8");
    check_format(feature.format);
  }
  check_format(schema.target_format);
  require(std::ranges::all_of(schema.missing_texts, is_utf8), "a text that stands for missing is not UTF-8");
  require(!schema.date_target || schema.task == Task::regression, "a classifier predicts dates");
  if (schema.exposure_column) {
    require(*schema.exposure_column < taken.size(), "the exposure has no column");
    require(schema.task == Task::regression, "a classifier has an exposure");
  }
  require(schema.classes.empty() == (schema.task == Task::regression), "the classes do not fit the task");
  require(distinct_utf8(schema.classes), "the classes are not distinct UTF-8 texts");
  for (const std::string& label : schema.classes) {
    require(is_label(label, schema.label_type), "a class is not of the labels' type");
  }
}

bool link_fits(const Model& model) {
  const std::size_t classes = model.schema.classes.size();
  if (model.link == Link::logistic) return classes == 2 && model.outputs() == 1;
  if (classes == 0) return model.link != Link::softmax && model.outputs() == 1;
  return model.link != Link::exp && model.outputs() == classes;
}

class TreeCheck {
 public:
  TreeCheck(const Model& model, const Tree& tree) : model_(model), tree_(tree) {}

  void run() {
    check_numbers();
    check_shape();
    for (const Node& node : tree_.nodes) check_node(node);
    check_projections();
    check_statistics();
    check_equations();
    check_samples();
  }

 private:
  bool has_kind(std::uint32_t feature, bool category) const {
    const std::vector<Feature>& features = model_.schema.features;
    return feature < features.size() && (features[feature].kind == ColumnKind::category) == category;
  }

  void check_numbers() {
    require(tree_.width > 0 && std::size_t{tree_.first_output} + tree_.width <= model_.outputs(),
            "the values do not fit the model's outputs");
    require(model_.parameters.learner == Learner::boosting || tree_.width == model_.outputs(),
            "the values do not cover the model's outputs");
    require(tree_.values.size() % tree_.width == 0, "a value vector is cut short");
    vectors_ = tree_.values.size() / tree_.width;
    require(all_finite(tree_.values), "a value is not finite");
    require(tree_.cover.size() == tree_.nodes.size(), "there is not one cover for each node");
    require(std::ranges::all_of(tree_.cover, [](double x) { return x >= 0 && std::isfinite(x); }),
            "a cover is negative or not finite");
  }

  // With one parent for every node but the root, and parents first, the nodes form a tree.
  void check_shape() const {
    const std::size_t size = tree_.nodes.size();
    std::vector<std::uint8_t> has_parent(size);
    std::size_t children = 0;
    for (std::size_t at = 0; at < size; ++at) {
      const Node& node = tree_.nodes[at];
      if (node.is_leaf()) continue;
      const std::size_t end = std::size_t{node.first_child()} + node.child_count();
      require(node.first_child() > at && end <= size, "a node's children are out of range");
      require(node.child_count() >= 2 && node.missing_child() < node.child_count(), "a node lacks a child");
      for (std::size_t child = node.first_child(); child < end; ++child) {
        require(has_parent[child]++ == 0, "a node has two parents");
      }
      children += node.child_count();
    }
    require(children + 1 == size, "the nodes do not all hang from one root");
  }

  void check_node(const Node& node) {
    if (node.is_leaf()) {
      require(node.index() < vectors_, "a leaf's value is out of range");
    } else if (node.kind() == NodeKind::threshold) {
      require(has_kind(node.feature(), false), "a threshold is not on a numeric feature");
      require(!std::isnan(node.threshold()), "a threshold is not a number");
    } else if (node.kind() == NodeKind::oblique) {
      require(node.index() < tree_.projections.size(), "a node's projection is out of range");
      terms_used_ += tree_.projections[node.index()].terms.size();
    } else {
      check_levels(node);
    }
  }

  // Nodes that shared one long run could make work grow with the square of the file's size.
  void check_levels(const Node& node) {
    require(has_kind(node.feature(), true), "levels are listed for a feature that has none");
    levels_used_ += node.level_count();
    require(std::size_t{node.index()} + node.level_count() <= tree_.levels.size(), "levels are out of range");
    require(levels_used_ <= tree_.levels.size(), "nodes share their levels");
    const auto listed = tree_.levels_of(node);
    require(!listed.empty() && std::ranges::adjacent_find(listed, std::greater_equal{}) == listed.end(),
            "a node's levels do not ascend");
    require(listed.back() < model_.schema.features[node.feature()].levels.size(), "a level is unknown");
  }

  void check_projections() const {
    std::size_t terms = 0;
    for (const Projection& projection : tree_.projections) {
      require(!projection.terms.empty() && !std::isnan(projection.threshold), "a projection is incomplete");
      for (const Projection::Term& term : projection.terms) {
        require(has_kind(term.feature, false) && std::isfinite(term.weight), "a projection has a bad term");
      }
      terms += projection.terms.size();
    }
    require(terms_used_ <= terms, "nodes share their projections");
  }

  void check_statistics() const {
    const bool single = model_.parameters.learner == Learner::tree;
    require(tree_.statistics.size() == (single ? tree_.nodes.size() : 0),
            "a single tree, and no other, has statistics for each node");
    if (!single) return;
    require(vectors_ == tree_.nodes.size(), "there is not one value for each node");
    for (std::size_t at = 0; at < tree_.nodes.size(); ++at) {
      require(!tree_.nodes[at].is_leaf() || tree_.nodes[at].index() == at, "a leaf has another node's value");
      const NodeStatistics& it = tree_.statistics[at];
      require(!std::isnan(it.collapse_alpha), "a node's pruning λ is not a number");
    }
  }

  void check_equations() const {
    if (tree_.equations.empty()) return;
    require(tree_.equations.size() == tree_.statistics.size() && model_.schema.task == Task::regression,
            "a model tree is a single regression tree with an equation for each node");
    for (const Equation& equation : tree_.equations) {
      require(std::isfinite(equation.intercept), "an equation's intercept is not finite");
      for (const Equation::Term& term : equation.terms) {
        require(has_kind(term.feature, false) && term.low <= term.high &&
                    all_finite({{term.coefficient, term.if_missing, term.low, term.high}}),
                "an equation has a bad term");
      }
    }
  }

  void check_samples() const {
    const std::vector<std::uint32_t>& starts = tree_.sample_starts;
    require(starts.empty() != model_.parameters.quantiles, "samples are kept for quantiles, and only then");
    require(tree_.samples.size() == (starts.empty() ? 0 : starts.back()), "the samples are out of range");
    if (starts.empty()) return;
    require(starts.size() == vectors_ + 1 && std::ranges::is_sorted(starts), "the samples are out of range");
    require(all_finite(tree_.samples), "a sample is not finite");
    for (std::size_t i = 0; i < vectors_; ++i) {
      require(std::is_sorted(tree_.samples.begin() + starts[i], tree_.samples.begin() + starts[i + 1]),
              "a leaf's samples do not ascend");
    }
    for (const Node& node : tree_.nodes) {
      require(!node.is_leaf() || starts[node.index()] < starts[node.index() + 1], "a leaf has no samples");
    }
  }

  const Model& model_;
  const Tree& tree_;
  std::size_t vectors_ = 0;
  std::size_t levels_used_ = 0;
  std::size_t terms_used_ = 0;
};

// Unlike users' names, these are printed as they are.
void check_metric(const std::string& name) {
  require(terminal_safe(name) == name, "a metric's name holds control codes");
}

void check_pruning(const Model& model, const Pruning& pruning) {
  require(model.parameters.learner == Learner::tree, "an ensemble has a pruning path");
  check_metric(pruning.metric);
  require(!std::isnan(pruning.alpha.value_or(0)), "the pruning λ is not a number");
  for (std::size_t i = 0; i < pruning.path.size(); ++i) {
    const PruningStep& step = pruning.path[i];
    require(step.leaves > 0 && !std::isnan(step.alpha), "a pruning step is incomplete");
    require(i == 0 || (step.alpha >= pruning.path[i - 1].alpha && step.leaves <= pruning.path[i - 1].leaves),
            "the pruning path is out of order");
  }
  if (pruning.full_tree) TreeCheck(model, *pruning.full_tree).run();
}

void check_record(const Model& model) {
  const Record& record = model.record;
  const std::size_t features = model.schema.features.size();
  require(record.importances.size() == features && none_missing(record.importances),
          "there is not one importance for each feature");
  for (const Figure& figure : record.figures) check_metric(figure.metric);
  for (const Curve& curve : record.curves) check_metric(curve.metric);
  if (record.oob_importance) {
    check_metric(record.oob_importance->metric);
    require(record.oob_importance->mean.size() == features &&
                record.oob_importance->standard_error.size() == features,
            "there is not one out-of-bag importance for each feature");
  }
  if (record.pruning) check_pruning(model, *record.pruning);
}

}  // namespace

void check_frame(const Model& model) {
  check_schema(model.schema);
  require(model.parameters.task == model.schema.task, "the settings and the schema are for different tasks");
  require(link_fits(model), "the link does not fit the classes and the outputs");
  require(all_finite(model.base) && std::isfinite(model.scale), "the base or the scale is not finite");
  require(model.trees_per_round > 0 && model.trees.size() % model.trees_per_round == 0,
          "the trees do not form whole rounds");
  const Learner learner = model.parameters.learner;
  require(learner == Learner::boosting || model.link == Link::identity, "only boosting has a link");
  require(learner == Learner::boosting || !model.trees.empty(), "there is no tree");
  require(learner != Learner::tree || model.trees.size() == 1, "a single tree has company");
  check_record(model);
}

void check_tree(const Model& model, std::size_t tree) {
  try {
    TreeCheck(model, model.trees[tree]).run();
  } catch (const Error& error) {
    fail(ErrorKind::data, "in tree {}, {}", tree, error.what());
  }
}

void check_model(const Model& model) {
  check_frame(model);
  for (std::size_t tree = 0; tree < model.trees.size(); ++tree) check_tree(model, tree);
}

}  // namespace hornbeam
