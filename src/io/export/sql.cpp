// The SQL export is a few subqueries, one inside the next: cleaned inputs, raw scores, the link, the answers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <vector>

#include "base/fail.h"
#include "hornbeam/export.h"
#include "io/export/sql_tree.h"
#include "io/export/tree_counter.h"

namespace hornbeam {
namespace {

using Expressions = std::vector<std::string>;

// Databases limit an expression's height and a function's arguments, so long lists go in groups of `most`.
std::string combine(Expressions terms, std::string_view function, std::string_view separator,
                    std::size_t most) {
  while (terms.size() > 1) {
    Expressions groups;
    for (std::size_t begin = 0; begin < terms.size(); begin += most) {
      const auto group = std::span(terms).subspan(begin, std::min(most, terms.size() - begin));
      groups.push_back(group.size() == 1 ? group[0]
                                         : fmt::format("{}({})", function, fmt::join(group, separator)));
    }
    terms = std::move(groups);
  }
  return std::move(terms.front());
}

// A default forest is one group, and so is added in the order of `predict`.
std::string sum_of(Expressions terms, std::string_view plus) {
  constexpr std::size_t kMostTerms = 300;
  return combine(std::move(terms), "", plus, kMostTerms);
}

class Query {
 public:
  Query(const Model& model, const SqlOptions& options)
      : model_(model), options_(options), dialect_(options.dialect), inputs_(model.schema, dialect_) {}

  std::string write(const Monitor& monitor) {
    TreeCounter counter(model_, monitor, model_.outputs());
    Expressions scores;
    for (std::uint32_t output = 0; output < model_.outputs(); ++output)
      scores.push_back(raw_score(output, counter));
    select_inputs();
    const Expressions raw = select("raw", scores);
    if (model_.schema.task == Task::regression) return answer({amount(raw[0]) + " AS prediction"});
    const Expressions shares = probabilities(raw);
    Expressions columns{most_probable(shares) + " AS prediction"};
    for (std::size_t k = 0; k < shares.size(); ++k) {
      columns.push_back(shares[k] + " AS " +
                        SqlDialect::identifier("probability_" + model_.schema.classes[k]));
    }
    return answer(columns);
  }

 private:
  std::string raw_score(std::uint32_t output, TreeCounter& counter) {
    Expressions trees;
    for (const Tree& tree : model_.trees) {
      counter.count();
      if (output < tree.first_output || output >= tree.first_output + tree.width) continue;
      trees.push_back(sql_of_tree(tree, output - tree.first_output, dialect_, inputs_));
    }
    if (trees.empty()) return dialect_.real(model_.base[output]);
    std::string score = sum_of(std::move(trees), "\n    + ");
    if (model_.scale != 1) score = fmt::format("{} * ({})", dialect_.real(model_.scale), score);
    if (model_.base[output] != 0) score = fmt::format("{} + ({})", dialect_.real(model_.base[output]), score);
    return score;
  }

  // The trees have been written, so it is known which features they use.
  void select_inputs() {
    Expressions columns = inputs_.columns();
    const auto carry = [&](const std::string& value, const std::string& name) {
      columns.push_back(value + " AS " + name);
      carried_.push_back(name);
    };
    for (const std::string& name : options_.keep)
      carry(SqlInputs::source(name), fmt::format("kept{}", carried_.size()));
    if (const auto exposure = model_.schema.exposure_column) {
      carry(dialect_.as_number(SqlInputs::source(model_.schema.columns[*exposure])), "exposure");
    }
    if (columns.empty()) columns = {"1 AS one"};
    const std::string schema = options_.schema.empty() ? "" : SqlDialect::identifier(options_.schema) + ".";
    source_ = schema + SqlDialect::identifier(options_.table) + " AS t";
    wrap(columns, "inputs");
  }

  void wrap(const Expressions& columns, std::string_view name) {
    source_ = fmt::format("(\n  SELECT\n    {}\n  FROM {}{}\n) AS {}", fmt::join(columns, ",\n    "), source_,
                          dialect_.fence(), name);
  }

  // Computes the values in a subquery of their own, and returns their names there.
  Expressions select(std::string_view stem, const Expressions& values) {
    Expressions columns = carried_;
    Expressions names;
    for (const std::string& value : values) {
      names.push_back(fmt::format("{}{}", stem, names.size()));
      columns.push_back(value + " AS " + names.back());
    }
    wrap(columns, fmt::format("{}_values", stem));
    return names;
  }

  std::string greatest(Expressions values) const {
    constexpr std::size_t kMostArguments = 100;
    return combine(std::move(values), dialect_.greatest(), ", ", kMostArguments);
  }

  std::string amount(const std::string& raw) const {
    const std::string rate = model_.link == Link::exp ? dialect_.exp(raw) : raw;
    return model_.schema.exposure_column ? rate + " * exposure" : rate;
  }

  // The logistic link is the softmax of 0 and the log odds.
  Expressions probabilities(Expressions values) {
    if (model_.link == Link::identity) return values;
    if (model_.link == Link::logistic) values.insert(values.begin(), dialect_.real(0));
    values = with_summary("shifted", values, greatest(values),
                          [&](const auto& raw, const auto& top) { return dialect_.exp(raw + " - " + top); });
    values = select("odds", values);
    return with_summary("summed", values, sum_of(values, " + "),
                        [](const auto& odds, const auto& total) { return odds + " / " + total; });
  }

  // Each value joined with one summary of them all, which is computed once.
  template <class Join>
  Expressions with_summary(std::string_view stem, Expressions values, std::string summary, const Join& join) {
    values.push_back(std::move(summary));
    Expressions names = select(stem, values);
    const std::string summary_name = names.back();
    names.pop_back();
    for (std::string& name : names) name = join(name, summary_name);
    return names;
  }

  std::string most_probable(const Expressions& shares) const {
    std::string choice = "CASE " + greatest(shares);
    for (std::size_t k = 0; k < shares.size(); ++k) {
      const std::string& label = model_.schema.classes[k];
      choice += fmt::format("\n    WHEN {} THEN {}", shares[k],
                            model_.schema.label_type == LabelType::text ? dialect_.string(label) : label);
    }
    return choice + " END";
  }

  std::string answer(const Expressions& answers) const {
    Expressions columns;
    for (std::size_t i = 0; i < options_.keep.size(); ++i) {
      columns.push_back(carried_[i] + " AS " + SqlDialect::identifier(options_.keep[i]));
    }
    columns.insert(columns.end(), answers.begin(), answers.end());
    return fmt::format("SELECT\n  {}\nFROM {}\n", fmt::join(columns, ",\n  "), source_);
  }

  const Model& model_;
  const SqlOptions& options_;
  SqlDialect dialect_;
  SqlInputs inputs_;
  Expressions carried_;  // passed from each subquery to the next: the kept columns, then the exposure
  std::string source_;   // what the next SELECT reads from
};

}  // namespace

std::string to_sql(const Model& model, const SqlOptions& options, const Monitor& monitor) {
  if (options.table.empty()) fail(ErrorKind::usage, "the SQL export needs the name of a table");
  return Query(model, options).write(monitor);
}

}  // namespace hornbeam
