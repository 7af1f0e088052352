// The model as strict JSON, in the layout of docs/exports.md. Nodes are printed straight to text, one a line,
// since a document object for a forest would take a hundred times the model's memory.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "hornbeam/export.h"
#include "hornbeam/settings.h"
#include "io/export/tree_counter.h"

namespace hornbeam {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// JSON has no infinity; these texts are what Python's `float` and JavaScript's `Number` read. NaN is null.
Json number(double value) {
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  return value;
}

Json numbers(const std::vector<double>& values) {
  Json list = Json::array();
  for (const double value : values) list.push_back(number(value));
  return list;
}

template <class Enum, std::size_t N>
const char* word(Enum value, const std::array<const char*, N>& words) {
  return words.at(static_cast<std::size_t>(value));
}

Json settings_json(const Parameters& parameters) {
  Json settings = Json::object();
  for (const Setting* setting : settings_of(parameters.learner, parameters.task)) {
    if (!setting->saved) continue;
    Json& slot = settings[setting->name];
    std::visit(
        [&]<class Form>(const Form& form) {
          if constexpr (!std::is_same_v<Form, std::monostate>) slot = form;
        },
        setting->get(parameters));
  }
  return settings;
}

Json features_json(const Schema& schema) {
  Json features = Json::array();
  for (const Feature& feature : schema.features) {
    features.push_back({{"name", feature.name},
                        {"kind", word(feature.kind, std::array{"number", "date", "category"})},
                        {"column", feature.column}});
    if (feature.kind == ColumnKind::category) features.back()["levels"] = feature.levels;
    if (const std::vector<double> missing = missing_values(schema, feature); !missing.empty())
      features.back()["missing_values"] = numbers(missing);
  }
  return features;
}

Json head_json(const Model& model) {
  const Schema& schema = model.schema;
  const bool classifies = schema.task == Task::classification;
  return {
      {"format", "hornbeam"},
      {"version", 1},
      {"learner", name_of(model.parameters.learner)},
      {"task", name_of(schema.task)},
      {"settings", settings_json(model.parameters)},
      {"target", schema.target},
      {"date_target", schema.date_target},
      {"weight", schema.weight ? Json(*schema.weight) : Json()},
      {"exposure", schema.exposure_column ? Json(schema.columns[*schema.exposure_column]) : Json()},
      {"classes", schema.classes},
      {"label_type", classifies ? word(schema.label_type, std::array{"text", "integer", "boolean"}) : Json()},
      {"features", features_json(schema)},
      {"missing_texts", schema.missing_texts},
      {"link", word(model.link, std::array{"identity", "logistic", "softmax", "exp"})},
      {"base", model.base},
      {"scale", model.scale},
      {"trees_per_round", model.trees_per_round}};
}

void add_record(const Record& record, Json& json) {
  json["rows"] = record.rows;
  json["notices"] = record.notices;
  json["importances"] = numbers(record.importances);
  json["figures"] = Json::array();
  for (const Figure& figure : record.figures) {
    json["figures"].push_back(
        {{"metric", figure.metric}, {"rows", name_of(figure.sample)}, {"value", number(figure.value)}});
  }
  json["curves"] = Json::array();
  for (const Curve& curve : record.curves) {
    json["curves"].push_back(
        {{"metric", curve.metric}, {"rows", name_of(curve.sample)}, {"values", numbers(curve.values)}});
  }
  json["oob_importance"] = nullptr;
  if (const auto& importance = record.oob_importance) {
    json["oob_importance"] = {{"metric", importance->metric},
                              {"mean", numbers(importance->mean)},
                              {"standard_error", numbers(importance->standard_error)}};
  }
}

Json pruning_json(const std::optional<Pruning>& pruning) {
  if (!pruning) return nullptr;
  Json path = Json::array();
  for (const PruningStep& step : pruning->path) {
    path.push_back({{"alpha", number(step.alpha)},
                    {"leaves", step.leaves},
                    {"training_loss", number(step.training_loss)},
                    {"cv_loss", number(step.cv_loss)},
                    {"cv_standard_error", number(step.cv_standard_error)}});
  }
  return {{"metric", pruning->metric},
          {"alpha", pruning->alpha ? number(*pruning->alpha) : Json()},
          {"path", std::move(path)}};
}

class TreePrinter {
 public:
  TreePrinter(const Schema& schema, std::string& out) : out_(out) {
    for (const Feature& feature : schema.features) {
      names_.push_back(dump(feature.name));
      levels_.emplace_back();
      for (const std::string& level : feature.levels) levels_.back().push_back(dump(level));
    }
  }

  void print_tree(const Tree& tree) {
    print(R"({{"first_output":{},"nodes":[)", tree.first_output);
    const std::vector<std::uint32_t> leaf_numbers = tree.leaf_numbers();
    for (std::uint32_t at = 0; at < tree.nodes.size(); ++at) {
      const Node& node = tree.nodes[at];
      print("{}\n  {{\"id\":{},\"kind\":\"{}\"", at == 0 ? "" : ",", at,
            word(node.kind(), std::array{"leaf", "threshold", "subset", "multiway", "oblique"}));
      if (node.is_leaf()) {
        print(R"(,"leaf":{})", leaf_numbers[at]);
      } else {
        print_split(tree, node);
      }
      print_contents(tree, at);
      out_ += '}';
    }
    out_ += "]}";
  }

 private:
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::memory_buffer text;
    fmt::format_to(fmt::appender(text), format, std::forward<Args>(args)...);
    out_.append(text.data(), text.size());
  }

  void print_number(std::string_view key, double value) {
    if (std::isfinite(value)) {
      print(R"(,"{}":{})", key, value);
    } else {
      print(R"(,"{}":{})", key, dump(number(value)));
    }
  }

  template <class List, class PrintOne>
  void print_list(std::string_view key, const List& list, const PrintOne& print_one) {
    print(R"(,"{}":[)", key);
    for (const auto& element : list) {
      if (out_.back() != '[') out_ += ',';
      print_one(element);
    }
    out_ += ']';
  }

  void print_split(const Tree& tree, const Node& node) {
    if (node.kind() == NodeKind::oblique) {
      const Projection& projection = tree.projections[node.index()];
      print_list("terms", projection.terms, [&](const Projection::Term& term) {
        print(R"({{"feature":{},"weight":{}}})", names_[term.feature], term.weight);
      });
      print_number("threshold", projection.threshold);
    } else {
      print(R"(,"feature":{})", names_[node.feature()]);
      if (node.kind() == NodeKind::threshold) {
        print_number("threshold", node.threshold());
      } else {
        print_list("levels", tree.levels_of(node),
                   [&](std::uint32_t level) { out_ += levels_[node.feature()][level]; });
      }
    }
    print(R"(,"children":[{})", node.first_child());
    for (std::uint32_t child = 1; child < node.child_count(); ++child)
      print(",{}", node.first_child() + child);
    print(R"(],"missing":{})", node.first_child() + node.missing_child());
    if (node.kind() == NodeKind::subset)
      print(R"(,"listed":{})", node.first_child() + 1 - node.missing_child());
  }

  void print_contents(const Tree& tree, std::uint32_t at) {
    const Node& node = tree.nodes[at];
    print_number("cover", tree.cover[at]);
    if (node.is_leaf() || !tree.statistics.empty()) print(R"(,"value":[{}])", fmt::join(tree.value(at), ","));
    if (!tree.statistics.empty()) print_statistics(tree.statistics[at]);
    if (!tree.equations.empty()) print_equation(tree.equations[at]);
    if (node.is_leaf() && !tree.sample_starts.empty()) {
      print(R"(,"samples":[{}])",
            fmt::join(tree.samples.begin() + tree.sample_starts[node.index()],
                      tree.samples.begin() + tree.sample_starts[node.index() + 1], ","));
    }
  }

  void print_statistics(const NodeStatistics& statistics) {
    print(R"(,"rows":{})", statistics.rows);
    print_number("exposure", statistics.exposure);
    print_number("impurity", statistics.impurity);
    print_number("deviance", statistics.deviance);
    print_number("risk", statistics.risk);
    print_number("collapse_alpha", statistics.collapse_alpha);
    print_number("margin", statistics.margin);
  }

  void print_equation(const Equation& equation) {
    print(R"(,"equation":{{"intercept":{})", equation.intercept);
    print_list("terms", equation.terms, [&](const Equation::Term& term) {
      print(R"({{"feature":{},"coefficient":{},"if_missing":{},"low":{},"high":{}}})", names_[term.feature],
            term.coefficient, term.if_missing, term.low, term.high);
    });
    out_ += '}';
  }

  std::string& out_;
  std::vector<std::string> names_;  // quoted once, as are the levels
  std::vector<std::vector<std::string>> levels_;
};

}  // namespace

std::string to_json(const Model& model, const Monitor& monitor) {
  Json head = head_json(model);
  add_record(model.record, head);
  const std::optional<Pruning>& pruning = model.record.pruning;
  head["pruning"] = pruning_json(pruning);

  std::string out = "{\n";
  for (const auto& entry : head.items()) out += fmt::format("\"{}\":{},\n", entry.key(), dump(entry.value()));
  TreeCounter counter(model, monitor);
  TreePrinter printer(model.schema, out);
  out += "\"trees\":[";
  for (const Tree& tree : model.trees) {
    out += &tree == model.trees.data() ? "\n " : ",\n ";
    printer.print_tree(tree);
    counter.count();
  }
  out += "],\n\"full_tree\":";
  if (pruning && pruning->full_tree) {
    printer.print_tree(*pruning->full_tree);
  } else {
    out += "null";
  }
  return out += "\n}\n";
}

}  // namespace hornbeam
