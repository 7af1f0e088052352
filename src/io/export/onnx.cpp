// The ONNX export: inputs become one matrix of doubles, the trees sum their values, and the link follows.
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/fail.h"
#include "data/number_text.h"
#include "hornbeam/export.h"
#include "hornbeam/text.h"
#include "io/export/onnx_trees.h"
#include "io/export/spelling.h"

namespace hornbeam::onnx {
namespace {

std::string pattern_of(const LevelSpelling& spelling) {
  std::string pattern;
  for (const char c : spelling.text) {
    const bool lower = c >= 'a' && c <= 'z';
    if (lower && spelling.form == TextForm::folded) {
      pattern += {'[', c, static_cast<char>(c - 'a' + 'A'), ']'};
    } else if (lower || (c >= '0' && c <= '9') || static_cast<unsigned char>(c) >= 0x80) {
      pattern += c;
    } else {
      pattern += fmt::format("\\x{:02x}", static_cast<int>(c));
    }
  }
  return pattern;
}

// A pattern for whatever matches any of the spellings. The spaces are written once, around all that allow
// them.
class AnyOf {
 public:
  void add(const LevelSpelling& spelling) {
    (spelling.form == TextForm::exact ? exact_ : loose_).push_back(pattern_of(spelling));
    length_ += spelling.text.size() + 1;
  }
  // RE2 limits the memory of each pattern.
  bool is_full() const { return length_ > 5000; }

  std::string pattern() const {
    Names choices = exact_;
    if (!loose_.empty())
      choices.push_back(
          fmt::format("[{0}]*(?:{1})[{0}]*", fmt::join(kOuterSpaces, ""), fmt::join(loose_, "|")));
    return fmt::format("(?:{})", fmt::join(choices, "|"));
  }

 private:
  Names exact_;
  Names loose_;
  std::size_t length_ = 0;
};

// ONNX can neither trim text nor fold only its ASCII case, but it can match a pattern. One pattern for each
// binary digit of the level's position + 1 finds the level in a few matches, however many there are.
std::string add_level_codes(Graph& graph, const Feature& feature, const std::string& text) {
  const std::vector<LevelSpelling> spellings = level_spellings(feature);
  Names digits;
  // Without levels no node tests the feature, but the matrix still needs its column.
  for (std::size_t digit = 1; digit == 1 || digit <= feature.levels.size(); digit *= 2) {
    std::vector<AnyOf> groups(1);
    for (const LevelSpelling& spelling : spellings) {
      if (((spelling.level + 1) & digit) == 0) continue;
      if (groups.back().is_full()) groups.emplace_back();
      groups.back().add(spelling);
    }
    const std::string worth = graph.constant(tensor(std::vector{static_cast<double>(digit)}));
    for (const AnyOf& group : groups) {
      const std::string found =
          graph.apply("RegexFullMatch", {text}, {attribute("pattern", group.pattern())});
      digits.push_back(graph.apply("Mul", {graph.cast(found, Type::real), worth}));
    }
  }
  return graph.apply("Sum", digits);
}

// The codes, but 0 for a text that the model takes for missing.
std::string blank_missing_texts(Graph& graph, const Names& missing, const std::string& text,
                                const std::string& codes) {
  if (missing.empty()) return codes;
  AnyOf any;
  for (const std::string& spelling : missing) any.add({0, TextForm::trimmed, spelling});
  const std::string found = graph.apply("RegexFullMatch", {text}, {attribute("pattern", any.pattern())});
  return graph.apply("Where", {found, graph.constant(tensor(std::vector{0.0})), codes});
}

// Makes NaN of the values that the model takes for missing: the first of each column, then the second.
std::string blank_missing_values(Graph& graph, const Schema& schema, std::string rows) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  std::vector<std::vector<double>> passes;
  for (const Feature& feature : schema.features) {
    const std::vector<double> values = missing_values(schema, feature);
    while (passes.size() < values.size()) passes.emplace_back(schema.columns.size(), kNan);
    for (std::size_t i = 0; i < values.size(); ++i) passes[i][feature.column] = values[i];
  }
  for (const std::vector<double>& values : passes) {
    const std::string found = graph.apply("Equal", {rows, graph.constant(tensor(values))});
    rows = graph.apply("Where", {found, graph.constant(tensor(std::vector{kNan})), rows});
  }
  return rows;
}

// One input for each feature and the exposure. A column that the model does not use repeats the first input.
std::string add_column_inputs(Graph& graph, const Schema& schema) {
  Names columns(schema.columns.size());
  for (const Feature& feature : schema.features) {
    columns[feature.column] =
        graph.input(feature.name, feature.kind == ColumnKind::category ? Type::string : Type::real);
  }
  if (schema.exposure_column && columns[*schema.exposure_column].empty()) {
    columns[*schema.exposure_column] = graph.input(schema.columns[*schema.exposure_column], Type::real);
  }
  for (const Feature& feature : schema.features) {
    std::string& column = columns[feature.column];
    if (feature.kind != ColumnKind::category) continue;
    const std::string codes = add_level_codes(graph, feature, column);
    column = blank_missing_texts(graph, missing_spellings(schema, feature), column, codes);
  }
  const std::string second_axis = graph.constant(tensor(Integers{1}));
  for (std::string& column : columns) {
    if (!column.empty()) column = graph.apply("Unsqueeze", {column, second_axis});
  }
  std::ranges::replace(columns, "", std::string(columns[schema.features.front().column]));
  return graph.apply("Concat", columns, {attribute("axis", 1)});
}

std::string add_inputs(Graph& graph, const Schema& schema) {
  if (std::ranges::count(schema.features, ColumnKind::category, &Feature::kind) > 0)
    return add_column_inputs(graph, schema);
  return graph.input("X", Type::real, schema.columns.size());
}

void add_amount(Graph& graph, const Model& model, const std::string& rows, const std::string& raw) {
  std::string amount = model.link == Link::exp ? graph.apply("Exp", {raw}) : raw;
  if (const auto exposure = model.schema.exposure_column) {
    const std::string column = graph.constant(tensor(Integers{*exposure}));
    amount = graph.apply("Mul", {amount, graph.apply("Gather", {rows, column}, {attribute("axis", 1)})});
  }
  graph.output("prediction", graph.apply("Squeeze", {amount, graph.constant(tensor(Integers{1}))}),
               Type::real);
}

Integers numeric_labels(const Schema& schema) {
  Integers labels;
  for (const std::string& label : schema.classes) {
    std::int64_t number = parse_boolean(label).value_or(false) ? 1 : 0;
    if (schema.label_type == LabelType::integer &&
        std::from_chars(label.data(), label.data() + label.size(), number).ec != std::errc{}) {
      fail(ErrorKind::data, "the class {} does not fit the 64 bits of an ONNX integer", quote(label));
    }
    labels.push_back(number);
  }
  return labels;
}

// The logistic link is the softmax of 0 and the log odds.
void add_classes(Graph& graph, const Model& model, std::string scores) {
  const Schema& schema = model.schema;
  if (model.link == Link::logistic)
    scores = graph.apply("Pad", {scores, graph.constant(tensor(Integers{0, 1, 0, 0}))});
  if (model.link != Link::identity) scores = graph.apply("Softmax", {scores}, {attribute("axis", 1)});
  const std::string best = graph.apply("ArgMax", {scores}, {attribute("axis", 1), attribute("keepdims", 0)});
  const bool text = schema.label_type == LabelType::text;
  const std::string labels = graph.constant(text ? tensor(schema.classes) : tensor(numeric_labels(schema)));
  const std::string label = graph.apply("Gather", {labels, best});
  if (schema.label_type == LabelType::boolean) {
    graph.output("prediction", graph.cast(label, Type::boolean), Type::boolean);
  } else {
    graph.output("prediction", label, text ? Type::string : Type::int64);
  }
  graph.output("probabilities", scores, Type::real, schema.classes.size());
}

void refuse_linear_parts(const Model& model) {
  for (const Tree& tree : model.trees) {
    const bool oblique = std::ranges::count(tree.nodes, NodeKind::oblique, &Node::kind) > 0;
    if (oblique || !tree.equations.empty()) {
      fail(ErrorKind::usage, "ONNX has no form for {}: export this model to SQL or C",
           oblique ? "oblique splits" : "a model tree's linear leaves");
    }
  }
}

}  // namespace
}  // namespace hornbeam::onnx

std::string hornbeam::to_onnx(const Model& model, const Monitor& monitor) {
  onnx::refuse_linear_parts(model);
  onnx::Graph graph;
  const std::string rows =
      onnx::blank_missing_values(graph, model.schema, onnx::add_inputs(graph, model.schema));
  const std::string sums = onnx::add_trees(graph, model, rows, monitor);
  const std::string scaled =
      graph.apply("Mul", {sums, graph.constant(onnx::tensor(std::vector{model.scale}))});
  const std::string raw = graph.apply("Add", {scaled, graph.constant(onnx::tensor(model.base))});
  if (model.schema.task == Task::regression) {
    onnx::add_amount(graph, model, rows, raw);
  } else {
    onnx::add_classes(graph, model, raw);
  }
  return graph.finish();
}
