// A model in words and pictures. Every view takes its conditions from one wording and numbers its leaves as
// `Tree::leaf_numbers` does, so the views agree with each other and with prediction. Users' names and levels
// stay text in each of them: no control character reaches a terminal, and no markup a page.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/model.h"

namespace hornbeam {

struct TreeView {
  // Which tree, from 0. A model of several trees needs it.
  std::optional<std::size_t> tree;
  // Branches below this depth are folded. Without it, text and DOT are whole and a picture folds if large.
  std::optional<std::uint32_t> max_depth;
  // The number, from 1, of a leaf whose path is marked and never folded.
  std::optional<std::uint32_t> highlight_leaf;
};

// What the model is, its tree and pruning table if it has one, its figures and its importances. A large tree
// and a long table are abridged. The record's notices are not repeated here.
std::string summary(const Model& model);

// Each of these ends with a newline.
std::string to_text(const Model& model, const TreeView& view = {});
// One rule a leaf, with the conditions on a feature merged and no threshold rounded.
std::string to_rules(const Model& model, const TreeView& view = {});
std::string to_svg(const Model& model, const TreeView& view = {});
std::string to_dot(const Model& model, const TreeView& view = {});

// The condition on each branch from the root down to a node (a position in `tree.nodes`), such as
// "income <= 41250 or missing". The last is the node's own.
std::vector<std::string> describe_path(const Schema& schema, const Tree& tree, std::uint32_t node);

// A figure for reading: four significant digits, or all of a large number's whole digits.
std::string format_figure(double value);

// A predicted number as a figure, or as a date where the target was one.
std::string format_prediction(const Schema& schema, double value);

// A feature's value as the user would write it, from the number that routing sees: "missing" for NaN.
std::string format_value(const Feature& feature, double value);

}  // namespace hornbeam
