#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "base/fail.h"
#include "hornbeam/export.h"
#include "hornbeam/text.h"
#include "io/export/c_source.h"
#include "io/export/spelling.h"
#include "io/export/tree_counter.h"

namespace hornbeam {
namespace {

// Octal escapes end after three digits, as hexadecimal ones do not. A question mark could start a trigraph.
std::string c_string(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    fail(ErrorKind::data, "C cannot spell {}, which holds a zero byte", quote(text));
  }
  std::string out = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = byte >= ' ' && byte <= '~' && c != '"' && c != '\\' && c != '?';
    out += plain ? std::string(1, c) : fmt::format("\\{:03o}", byte);
  }
  return out += '"';
}

std::string c_real(double value) {
  if (std::isinf(value)) return value > 0 ? "HUGE_VAL" : "-HUGE_VAL";
  const std::string digits = format_number(value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

// The entries of an array's initialiser.
class Entries {
 public:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    constexpr std::size_t kLineLength = 90;
    if (size_++ == std::numeric_limits<std::int32_t>::max())
      fail(ErrorKind::data, "the model is too large for C");
    if (text_.size() >= line_end_) {
      text_.append(std::string_view("\n "));
      line_end_ = text_.size() + kLineLength;
    }
    text_.push_back(' ');
    fmt::format_to(fmt::appender(text_), format, std::forward<Args>(args)...);
    text_.push_back(',');
  }

  std::size_t size() const { return size_; }
  std::string_view text() const { return {text_.data(), text_.size()}; }

 private:
  fmt::memory_buffer text_;
  std::size_t size_ = 0;
  std::size_t line_end_ = 0;
};

template <class Texts>
Entries strings(const Texts& texts) {
  Entries entries;
  for (const std::string_view text : texts) entries.add("{}", c_string(text));
  return entries;
}

Entries spellings(const Schema& schema) {
  std::vector<std::tuple<std::uint32_t, std::string, TextForm, std::size_t>> sorted;
  for (const Feature& feature : schema.features) {
    for (LevelSpelling& spelling : level_spellings(feature)) {
      sorted.emplace_back(feature.column, std::move(spelling.text), spelling.form, spelling.level);
    }
  }
  std::ranges::sort(sorted);
  Entries entries;
  for (const auto& [column, text, form, level] : sorted) {
    entries.add("{{{},{},{},{}}}", column, c_string(text), static_cast<int>(form), level);
  }
  return entries;
}

// All the trees, end to end.
class TreeTables {
 public:
  TreeTables(const Model& model, const Monitor& monitor) : features_(model.schema.features) {
    TreeCounter counter(model, monitor);
    for (const Tree& tree : model.trees) {
      const std::size_t root = nodes.size();
      trees.add("{{{},{}}}", root, tree.first_output);
      for (std::uint32_t at = 0; at < tree.nodes.size(); ++at) add_node(tree, at, root);
      for (const double value : tree.values) values.add("{}", c_real(value));
      for (const std::uint32_t level : tree.levels) levels.add("{}", level);
      counter.count();
    }
  }

  Entries trees;
  Entries nodes;
  Entries values;
  Entries levels;
  Entries terms;

 private:
  // What `kind` and the last three fields of a node are in c_source.h.
  struct Detail {
    int kind = 0;
    std::size_t start = 0;
    std::size_t count = 0;
    double number = 0;
  };

  void add_node(const Tree& tree, std::uint32_t at, std::size_t root) {
    const Node& node = tree.nodes[at];
    const Detail detail = add_detail(tree, at);
    const bool has_feature = !node.is_leaf() && node.kind() != NodeKind::oblique;
    nodes.add("{{{},{},{},{},{},{},{}}}", detail.kind, node.missing_child(),
              has_feature ? features_[node.feature()].column : 0,
              node.is_leaf() ? 0 : root + node.first_child(), detail.start, detail.count,
              c_real(detail.number));
  }

  Detail add_detail(const Tree& tree, std::uint32_t at) {
    const Node& node = tree.nodes[at];
    const auto kind = static_cast<int>(node.kind());
    if (node.kind() == NodeKind::threshold) return {.kind = kind, .number = node.threshold()};
    if (node.kind() == NodeKind::oblique) {
      const Projection& projection = tree.projections[node.index()];
      for (const Projection::Term& term : projection.terms) add_term({term.feature, term.weight});
      return {kind, terms.size() - projection.terms.size(), projection.terms.size(), projection.threshold};
    }
    if (!node.is_leaf()) return {kind, levels.size() + node.index(), node.level_count()};
    if (tree.equations.empty())
      return {kind, values.size() + std::size_t{node.index()} * tree.width, tree.width};
    constexpr int kEquation = static_cast<int>(NodeKind::oblique) + 1;
    const Equation& equation = tree.equations[at];
    for (const Equation::Term& term : equation.terms) add_term(term);
    return {kEquation, terms.size() - equation.terms.size(), equation.terms.size(), equation.intercept};
  }

  void add_term(const Equation::Term& term) {
    terms.add("{{{},{},{},{},{}}}", features_[term.feature].column, c_real(term.coefficient),
              c_real(term.if_missing), c_real(term.low), c_real(term.high));
  }

  const std::vector<Feature>& features_;
};

class Source {
 public:
  Source(const Model& model, std::string_view prefix) : model_(model), prefix_(prefix) {}

  std::string write(const Monitor& monitor) {
    const std::size_t classes = model_.schema.classes.size();
    code(c_source::kOpening);
    code(fmt::format("enum {{ $_columns = {}{} }};\n", model_.schema.columns.size(),
                     classes > 0 ? fmt::format(", $_classes = {}", classes) : ""));
    code(c_source::kSharedDeclarations);
    code(classes > 0 ? c_source::kClassifierDeclarations : c_source::kRegressorDeclarations);
    code(c_source::kTypes);
    write_tables(TreeTables(model_, monitor));
    write_missing_tables();
    code(c_source::kShared);
    if (classes > 0) {
      write_classifier();
    } else {
      write_regressor();
    }
    return std::move(out_);
  }

 private:
  // Users' text never passes through here, so a `$` in it stays one.
  void code(std::string_view text) {
    for (const char c : text) c == '$' ? out_ += prefix_ : out_ += c;
  }

  void table(std::string_view declaration, const Entries& entries, std::string_view unused) {
    code(fmt::format("static const {}[] = {{", declaration));
    out_ += entries.text();
    out_ += fmt::format("\n  {}}};\n", unused);
  }

  void write_tables(const TreeTables& tables) {
    table("char *const $_column_names", strings(model_.schema.columns), "NULL");
    if (!model_.schema.classes.empty())
      table("char *const $_class_names", strings(model_.schema.classes), "NULL");
    table("char *const $_spaces", strings(kOuterSpaces), "NULL");
    table("$_spelling $_spellings", spellings(model_.schema), "{0,NULL,0,0}");
    table("$_tree $_trees", tables.trees, "{-1,0}");
    table("$_node $_nodes", tables.nodes, "{0,0,0,0,0,0,0}");
    table("double $_values", tables.values, "0");
    table("int $_levels", tables.levels, "0");
    table("$_term $_terms", tables.terms, "{0,0,0,0,0}");
    Entries base;
    for (const double value : model_.base) base.add("{}", c_real(value));
    table("double $_base", base, "0");
    code(fmt::format("static const double $_scale = {};\nenum {{ $_outputs = {} }};\n", c_real(model_.scale),
                     model_.outputs()));
  }

  void write_missing_tables() {
    const Schema& schema = model_.schema;
    std::vector<std::vector<double>> of_column(schema.columns.size());
    for (const Feature& feature : schema.features)
      of_column[feature.column] = missing_values(schema, feature);
    Entries starts;
    Entries values;
    starts.add("0");
    for (const std::vector<double>& some : of_column) {
      for (const double value : some) values.add("{}", c_real(value));
      starts.add("{}", values.size());
    }
    Entries texts;
    for (const std::string& text : schema.missing_texts) texts.add("{}", c_string(trim(text)));
    table("int $_missing_starts", starts, "0");
    table("double $_missing_values", values, "0");
    table("char *const $_missing_texts", texts, "NULL");
  }

  void write_classifier() {
    code(c_source::kClassifier);
    code(model_.link == Link::logistic ? c_source::kLogOdds : c_source::kScores);
    if (model_.link != Link::identity) code(c_source::kSoftmax);
    code("}\n");
  }

  void write_regressor() {
    const auto exposure = model_.schema.exposure_column;
    code(c_source::kRegressor);
    code(fmt::format("  return {}{};\n}}\n", model_.link == Link::exp ? "exp(raw)" : "raw",
                     exposure ? fmt::format(" * row[{}]", *exposure) : ""));
  }

  const Model& model_;
  std::string_view prefix_;
  std::string out_;
};

bool is_c_name(std::string_view name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return !name.empty() && is_letter(name.front()) && std::ranges::all_of(name, [&](char c) {
    return is_letter(c) || c == '_' || (c >= '0' && c <= '9');
  });
}

}  // namespace

std::string to_c(const Model& model, std::string_view prefix, const Monitor& monitor) {
  if (!is_c_name(prefix)) {
    fail(ErrorKind::usage, "the prefix must be an ASCII letter followed by letters, digits and _, not {}",
         quote(prefix));
  }
  return Source(model, prefix).write(monitor);
}

}  // namespace hornbeam
