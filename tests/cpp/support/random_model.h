// Random models of every form, and rows that sit on their thresholds, for property tests.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "base/random.h"
#include "hornbeam/model.h"
#include "hornbeam/table.h"

namespace hornbeam::testing {

struct ModelShape {
  std::uint32_t numbers = 4;     // numeric features, which come first
  std::uint32_t categories = 2;  // categorical ones
  std::uint32_t levels = 6;
  std::uint32_t thresholds = 40;  // distinct ones for each feature, at most
  std::uint32_t rounds = 3;
  std::uint32_t leaves = 12;  // the most in a tree; some trees have fewer
  std::uint32_t classes = 0;  // 0 for regression
  // With the identity link, classes get vector leaves; with softmax, a tree for each class in a round.
  Link link = Link::identity;
  bool multiway = false;
  bool oblique = false;
  bool equations = false;
  bool exposure = false;
  bool chain = false;  // always split one of the newest leaves, for a tree as deep as it is large
};

class RandomModels {
 public:
  RandomModels(const ModelShape& shape, std::uint64_t seed) : shape_(shape), random_(seed) {}

  std::shared_ptr<Model> model() {
    const Task task = shape_.classes > 0 ? Task::classification : Task::regression;
    const bool averaged = shape_.link == Link::identity;
    const Learner learner = !averaged            ? Learner::boosting
                            : shape_.rounds == 1 ? Learner::tree
                                                 : Learner::forest;
    auto model = std::make_shared<Model>(Parameters(learner, task));
    model->schema = schema(task);
    model->link = shape_.link;
    model->base.resize(shape_.link == Link::logistic ? 1 : std::max(shape_.classes, 1U));
    if (!averaged) std::ranges::generate(model->base, [&] { return random_.uniform() - 0.5; });
    model->scale = averaged ? 1.0 / shape_.rounds : 0.25;
    model->trees_per_round = shape_.link == Link::softmax ? shape_.classes : 1;
    for (std::uint32_t t = 0; t < shape_.rounds * model->trees_per_round; ++t) {
      model->trees.push_back(tree(averaged ? std::max(shape_.classes, 1U) : 1, learner == Learner::tree));
      model->trees.back().first_output = t % model->trees_per_round;
    }
    model->record.importances.assign(model->schema.features.size(), 0);
    return model;
  }

  // A tenth of the cells are missing. Numbers often equal a threshold or the next double, and are now and
  // then infinite unless the model adds them up.
  Table table(std::size_t rows) {
    Table table;
    for (const Feature& feature : schema(Task::regression).features) {
      if (feature.kind == ColumnKind::category) {
        std::vector<std::int32_t> codes(rows);
        for (auto& code : codes)
          code = one_in(10) ? -1 : static_cast<std::int32_t>(random_.below(shape_.levels));
        table.columns.push_back(Column::categories(feature.name, std::move(codes), feature.levels));
      } else {
        std::vector<double> values(rows);
        std::ranges::generate(values, [&] { return cell(); });
        table.columns.push_back(Column::numbers(feature.name, std::move(values)));
      }
    }
    if (shape_.exposure) {
      std::vector<double> years(rows);
      std::ranges::generate(years, [&] { return 0.1 + random_.uniform(); });
      table.columns.push_back(Column::numbers("years", std::move(years)));
    }
    return table;
  }

 private:
  bool one_in(std::size_t n) { return random_.below(n) == 0; }
  double threshold() { return (random_.below(shape_.thresholds) + 0.5) * 4.1 / shape_.thresholds - 2; }

  double cell() {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    if (one_in(10)) return std::numeric_limits<double>::quiet_NaN();
    if (!shape_.oblique && one_in(50)) return one_in(2) ? kInfinity : -kInfinity;
    if (one_in(2)) return 5 * random_.uniform() - 2.5;
    return one_in(2) ? threshold() : std::nextafter(threshold(), kInfinity);
  }

  // The zeros keep numbered names in the order of their texts.
  static std::string numbered(const char* stem, std::uint32_t n) {
    return stem + std::to_string(1000000 + n).substr(1);
  }

  Schema schema(Task task) const {
    Schema schema;
    for (std::uint32_t f = 0; f < shape_.numbers + shape_.categories; ++f) {
      Feature feature{"x" + std::to_string(f), f < shape_.numbers ? ColumnKind::number : ColumnKind::category,
                      f};
      for (std::uint32_t level = 0; f >= shape_.numbers && level < shape_.levels; ++level)
        feature.levels.push_back(numbered("level", level));
      schema.columns.push_back(feature.name);
      schema.features.push_back(std::move(feature));
    }
    if (shape_.exposure) {
      schema.exposure_column = static_cast<std::uint32_t>(schema.columns.size());
      schema.columns.emplace_back("years");
    }
    schema.target = "y";
    schema.task = task;
    for (std::uint32_t k = 0; k < shape_.classes; ++k) schema.classes.push_back(numbered("class", k));
    return schema;
  }

  // Appends a random ascending run of at least `least` levels, and returns its length.
  std::uint32_t add_levels(Tree& tree, std::uint32_t least, std::uint32_t most) {
    std::vector<std::uint32_t> all(shape_.levels);
    for (std::uint32_t level = 0; level < shape_.levels; ++level) all[level] = level;
    random_.shuffle(std::span(all));
    all.resize(least + random_.below(most - least + 1));
    std::ranges::sort(all);
    tree.levels.insert(tree.levels.end(), all.begin(), all.end());
    return static_cast<std::uint32_t>(all.size());
  }

  Node split(Tree& tree) {
    const std::uint32_t feature = random_.below(shape_.numbers + shape_.categories);
    const auto first_level = static_cast<std::uint32_t>(tree.levels.size());
    if (feature >= shape_.numbers && shape_.multiway && one_in(2)) {
      const std::uint32_t children = add_levels(tree, 2, std::min(shape_.levels, 6U));
      return Node::multiway(feature, first_level, children, random_.below(children));
    }
    if (feature >= shape_.numbers)
      return Node::subset(feature, first_level, add_levels(tree, 1, shape_.levels - 1), random_.below(2));
    if (!shape_.oblique || one_in(2)) return Node::threshold(feature, threshold(), random_.below(2));
    tree.projections.push_back({{{feature, 0.7}, {(feature + 1) % shape_.numbers, -0.4}}, threshold()});
    return Node::oblique(static_cast<std::uint32_t>(tree.projections.size() - 1), random_.below(2));
  }

  void grow(Tree& tree) {
    tree.nodes.resize(1);
    std::vector<std::uint32_t> leaves{0};
    const std::uint32_t wanted =
        one_in(4) && shape_.rounds > 1 ? 1 + random_.below(shape_.leaves) : shape_.leaves;
    while (leaves.size() < wanted) {
      const std::size_t pick =
          shape_.chain ? leaves.size() - 1 - random_.below(std::min<std::size_t>(leaves.size(), 2))
                       : random_.below(leaves.size());
      const std::uint32_t parent = leaves[pick];
      leaves.erase(leaves.begin() + static_cast<std::ptrdiff_t>(pick));
      Node node = split(tree);
      node.set_first_child(static_cast<std::uint32_t>(tree.nodes.size()));
      for (std::uint32_t child = 0; child < node.child_count(); ++child)
        leaves.push_back(node.first_child() + child);
      tree.nodes.resize(tree.nodes.size() + node.child_count());
      tree.nodes[parent] = node;
    }
  }

  void add_value(Tree& tree) {
    std::vector<double> value(tree.width);
    double total = 0;
    for (double& v : value) total += v = 0.01 + random_.uniform();
    const bool shares = shape_.classes > 0 && shape_.link == Link::identity;
    for (const double v : value) tree.values.push_back(shares ? v / total : shape_.exposure ? v : 2 * v - 1);
  }

  // A single tree has a value and statistics for every node; an ensemble's has values for leaves only.
  Tree tree(std::uint32_t width, bool single) {
    Tree tree;
    tree.width = width;
    grow(tree);
    for (Node& node : tree.nodes) {
      if (node.is_leaf()) node = Node::leaf(static_cast<std::uint32_t>(tree.values.size() / width));
      if (node.is_leaf() || single) add_value(tree);
      if (shape_.equations)
        tree.equations.push_back({random_.uniform(), {{random_.below(shape_.numbers), 0.6, 0.2, -1.5, 1.5}}});
    }
    tree.cover.resize(tree.nodes.size());
    for (std::size_t i = tree.nodes.size(); i-- > 0;) {
      const Node& node = tree.nodes[i];
      if (node.is_leaf()) tree.cover[i] = 1 + random_.below(30);
      for (std::uint32_t c = 0; c < node.child_count(); ++c)
        tree.cover[i] += tree.cover[node.first_child() + c];
    }
    for (std::size_t i = 0; single && i < tree.nodes.size(); ++i)
      tree.statistics.push_back({.rows = static_cast<std::uint32_t>(tree.cover[i])});
    return tree;
  }

  ModelShape shape_;
  Random random_;
};

// One row of a table from `RandomModels::table`, as the routing rule takes it.
inline std::vector<double> cells_of_row(const Table& table, std::size_t row) {
  std::vector<double> cells(table.columns.size());
  for (std::size_t c = 0; c < cells.size(); ++c) table.columns[c].read(row, {&cells[c], 1});
  return cells;
}

}  // namespace hornbeam::testing
