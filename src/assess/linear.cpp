#include <algorithm>
#include <cmath>

#include "assess/linear_fit.h"
#include "assess/ridge_glm.h"
#include "data/bound_table.h"

namespace hornbeam {
namespace {

using Kind = LinearTerm::Kind;

double stand_in(const LinearTerm& term, double cell) {
  if (std::isnan(cell)) return term.mean;
  return std::isinf(cell) ? std::clamp(cell, term.lowest, term.highest) : cell;
}

// Builds the design a feature at a time. Column j + 1 holds term j, as (value − centre) / spread.
class Encoder {
 public:
  explicit Encoder(const Targets& targets) : targets_(&targets) {
    for (std::size_t row = 0; row < targets.rows(); ++row) design_.add(row, 1);
    design_.end_column();
  }

  void add_number(std::uint32_t feature, const std::vector<double>& cells) {
    LinearTerm term{.feature = feature, .lowest = HUGE_VAL, .highest = -HUGE_VAL};
    for (std::size_t row = 0; row < cells.size(); ++row) {
      if (!std::isfinite(cells[row]) || targets_->weight(row) == 0) continue;
      term.lowest = std::min(term.lowest, cells[row]);
      term.highest = std::max(term.highest, cells[row]);
    }
    if (term.lowest >= term.highest) return;
    // In units of the largest value, no sum or square can overflow.
    const double unit = std::max(-term.lowest, term.highest);
    const double mean =
        average(cells, [&](double x) { return std::isnan(x) ? x : stand_in(term, x) / unit; });
    term.mean = mean * unit;
    const double spread =
        std::sqrt(average(cells, [&](double x) { return std::pow(stand_in(term, x) / unit - mean, 2); }));
    if (!(spread > 0)) return;
    // The intercept makes up for any centre, and a column of mostly zeros stays sparse without one.
    const double centre =
        2 * static_cast<std::size_t>(std::ranges::count(cells, 0.0)) > cells.size() ? 0 : mean;
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const double value = (stand_in(term, cells[row]) / unit - centre) / spread;
      if (value != 0) design_.add(row, value);
    }
    end_term(term, centre * unit, spread * unit);
  }

  // One for each level that occurs (a number has none), and one for missing values if any do.
  void add_indicators(std::uint32_t feature, std::size_t levels, const std::vector<double>& cells) {
    std::vector<std::vector<std::uint32_t>> rows(levels + 1);
    for (std::uint32_t row = 0; row < cells.size(); ++row) {
      if (targets_->weight(row) == 0) continue;
      if (std::isnan(cells[row])) {
        rows[levels].push_back(row);
      } else if (levels > 0) {
        rows[static_cast<std::size_t>(cells[row])].push_back(row);
      }
    }
    for (std::uint32_t level = 0; level <= levels; ++level) {
      if (rows[level].empty()) continue;
      for (const std::uint32_t row : rows[level]) design_.add(row, 1);
      end_term({level < levels ? Kind::level : Kind::missing, feature, level}, 0, 1);
    }
  }

  void solve(LinearModel& model, std::size_t outputs, Executor& executor) {
    const std::vector<double> beta = fit_ridge_glm(design_, *targets_, model.link, outputs, executor);
    model.intercepts.assign(beta.begin(), beta.begin() + static_cast<std::ptrdiff_t>(outputs));
    for (std::size_t j = 0; j < terms_.size(); ++j) {
      for (std::size_t k = 0; k < outputs; ++k) {
        terms_[j].coefficients.push_back(beta[(j + 1) * outputs + k] / spreads_[j]);
        model.intercepts[k] -= terms_[j].coefficients[k] * centres_[j];
      }
    }
    model.terms = std::move(terms_);
  }

 private:
  // By weight, over the rows for which `value` is not NaN.
  template <class Value>
  double average(const std::vector<double>& cells, const Value& value) const {
    double sum = 0;
    double weight = 0;
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const double x = value(cells[row]);
      if (std::isnan(x) || targets_->weight(row) == 0) continue;
      sum += targets_->weight(row) * x;
      weight += targets_->weight(row);
    }
    return sum / weight;
  }

  void end_term(const LinearTerm& term, double centre, double spread) {
    design_.end_column();
    terms_.push_back(term);
    centres_.push_back(centre);
    spreads_.push_back(spread);
  }

  const Targets* targets_;
  Design design_;
  std::vector<LinearTerm> terms_;
  std::vector<double> centres_;
  std::vector<double> spreads_;
};

// `terms` are all those of the feature whose cells these are.
void add_feature(std::span<const LinearTerm> terms, const std::vector<double>& cells,
                 std::vector<double>& scores) {
  const std::size_t outputs = terms.front().coefficients.size();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const double cell = cells[row];
    const auto add = [&](const LinearTerm& term, double value) {
      for (std::size_t k = 0; k < outputs; ++k) scores[row * outputs + k] += term.coefficients[k] * value;
    };
    if (terms.front().kind == Kind::number) add(terms.front(), stand_in(terms.front(), cell));
    if (std::isnan(cell)) {
      if (terms.back().kind == Kind::missing) add(terms.back(), 1);
    } else if (terms.front().kind == Kind::level) {
      const auto found =
          std::ranges::lower_bound(terms, static_cast<std::uint32_t>(cell), {}, &LinearTerm::level);
      if (found != terms.end() && found->level == cell) add(*found, 1);
    }
  }
}

}  // namespace

LinearModel fit_linear(const Dataset& data, const Schema& schema, bool counts, Executor& executor) {
  Notices unused;
  const BoundTable table(data.features, schema, unused);
  const Targets targets = read_targets(data, schema);
  Encoder encoder(targets);
  std::vector<double> cells(table.rows());
  for (std::uint32_t feature = 0; feature < schema.features.size(); ++feature) {
    executor.checkpoint();
    table.read(feature, 0, cells);
    if (schema.features[feature].kind != ColumnKind::category) encoder.add_number(feature, cells);
    encoder.add_indicators(feature, schema.features[feature].levels.size(), cells);
  }
  LinearModel model{.schema = schema, .link = counts ? Link::exp : Link::identity};
  if (schema.task == Task::classification)
    model.link = schema.classes.size() == 2 ? Link::logistic : Link::softmax;
  encoder.solve(model, model.link == Link::softmax ? schema.classes.size() : 1, executor);
  return model;
}

std::string LinearModel::name_of(const LinearTerm& term) const {
  const Feature& feature = schema.features[term.feature];
  if (term.kind == Kind::number) return feature.name;
  return feature.name + (term.kind == Kind::level ? " = " + feature.levels[term.level] : " is missing");
}

std::vector<double> LinearModel::predict(const Table& table, Notices& notices) const {
  const BoundTable bound(table, schema, notices);
  std::vector<double> scores;
  for (std::size_t row = 0; row < bound.rows(); ++row)
    scores.insert(scores.end(), intercepts.begin(), intercepts.end());
  std::vector<double> cells(bound.rows());
  for (auto first = terms.begin(); first != terms.end();) {
    const auto last = std::ranges::upper_bound(terms, first->feature, {}, &LinearTerm::feature);
    bound.read(first->feature, 0, cells);
    add_feature({first, last}, cells, scores);
    first = last;
  }
  scores_to_means(link, intercepts.size(), scores);
  const std::vector<double> exposures = read_exposures(table, schema);
  for (std::size_t row = 0; row < exposures.size(); ++row) scores[row] *= exposures[row];
  if (link != Link::logistic) return scores;
  std::vector<double> both;
  for (const double second : scores) both.insert(both.end(), {1 - second, second});
  return both;
}

}  // namespace hornbeam
