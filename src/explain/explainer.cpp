#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/lazy.h"
#include "explain/explained.h"
#include "explain/shap_plan.h"
#include "explain/shap_row.h"
#include "hornbeam/explain.h"
#include "predict/rows.h"

namespace hornbeam {
namespace {

// Plans are kept for the sake of small batches, up to this size. The rest are made anew for each block.
constexpr std::size_t kMostBytesKept = std::size_t{128} << 20;
constexpr std::size_t kNodesKept = kMostBytesKept / sizeof(ShapBranch);
// An interrupt is noticed between trees, so one tree may take a block no more than a fraction of a second.
constexpr std::size_t kMostVisitsATree = std::size_t{1} << 27;
constexpr std::size_t kLeastRowsForLanes = 3;
constexpr std::size_t kMostBytesABlock = std::size_t{4} << 20;

// Calls visit(tree, position in its leaves' vectors, position among the explained outputs).
template <class Visit>
void for_each_part(const Model& model, const Visit& visit) {
  const std::size_t first = first_explained(model, model.outputs());
  for (const Tree& tree : model.trees) {
    for (std::uint32_t element = 0; element < tree.width; ++element) {
      if (tree.first_output + element >= first) visit(tree, element, tree.first_output + element - first);
    }
  }
}

std::vector<double> mean_scores(const Model& model) {
  std::vector<double> sums(model.outputs());
  for (const Tree& tree : model.trees) {
    std::vector<double> reach = branch_shares(tree);
    for (std::uint32_t i = 0; i < tree.nodes.size(); ++i) {
      const Node& node = tree.nodes[i];
      for (std::uint32_t child = 0; child < node.child_count(); ++child)
        reach[node.first_child() + child] *= reach[i];
      for (std::uint32_t k = 0; node.is_leaf() && k < tree.width; ++k)
        sums[tree.first_output + k] += reach[i] * tree.value(i)[k];
    }
  }
  std::vector<double> scores;
  for (std::size_t k = first_explained(model, sums.size()); k < sums.size(); ++k)
    scores.push_back(model.base[k] + model.scale * sums[k]);
  return scores;
}

// What a model has that rules out exact SHAP values, or nothing.
std::string_view obstacle(const Model& model) {
  for (const Tree& tree : model.trees) {
    const auto is_oblique = [](const Node& node) { return node.kind() == NodeKind::oblique; };
    if (!tree.projections.empty() && std::ranges::any_of(tree.nodes, is_oblique)) return "oblique splits";
    if (!tree.equations.empty()) return "linear leaves";
    if (tree.cover.size() != tree.nodes.size()) return "no training weights in its nodes";
  }
  return {};
}

}  // namespace

class ShapPlans {
 public:
  explicit ShapPlans(const Model& model) : model_(model), used_(features_used(model.schema, model.trees)) {
    for (const Tree& tree : model.trees) {
      nodes_ += tree.nodes.size();
      is_binary_ = is_binary_ && tree.nodes.size() == 2 * tree.leaf_count() - 1;
    }
  }

  // Large blocks spread the cost of making plans; small ones keep their cells in the cache.
  BlockPlan blocks(std::size_t rows) const {
    const std::size_t bytes_a_row = (used_.size() + 1) * (1 + explained_width(model_)) * sizeof(double);
    const std::size_t prompt = kMostVisitsATree * model_.trees.size() / (nodes_ + 1);
    const std::size_t most = nodes_ < kNodesKept ? 256 : std::clamp<std::size_t>(prompt, 32, 2048);
    return {rows, std::clamp<std::size_t>(kMostBytesABlock / bytes_a_row, kShapLanes, most),
            0.5 * static_cast<double>(nodes_), "Explaining"};
  }

  void explain(const BoundTable& table, const RowBlock& block, std::span<double> out) const {
    const std::size_t features = used_.size();
    const std::size_t stride = (block.count + kShapLanes - 1) / kShapLanes * kShapLanes;
    Buffer<double> cells(features * stride);
    Buffer<double> credits(explained_width(model_) * features * stride);
    std::ranges::fill(cells.span(), 0);
    std::ranges::fill(credits.span(), 0);
    for (std::size_t f = 0; f < features; ++f) {
      if (used_[f]) table.read(f, block.begin, {&cells[f * stride], block.count});
    }
    const ShapRows rows{block.count, stride, cells.data(), credits.data()};
    is_binary_&& block.count < kLeastRowsForLanes ? follow(row_plans_, block, rows)
                                                  : follow(plans_, block, rows);
    write_rows(credits.data(), stride, block.count, out);
  }

 private:
  // The rows' credits are those of the first output.
  template <class Plan>
  void follow(const Lazy<std::vector<Plan>>& plans, const RowBlock& block, const ShapRows& rows) const {
    ShapScratch scratch;
    const auto add = [&](const Plan& plan) {
      ShapRows of_output = rows;
      of_output.credits += plan.part.output * used_.size() * rows.stride;
      add_credits(plan, of_output, scratch);
    };
    const std::vector<Plan>& kept = plans.get([&] { return plans_to_keep<Plan>(); });
    std::size_t part = 0;
    for_each_part(model_, [&](const Tree& tree, std::uint32_t element, std::size_t output) {
      block.checkpoint();
      part < kept.size() ? add(kept[part]) : add(Plan(plan_shap(model_.schema, tree, element, output)));
      ++part;
    });
  }

  template <class Plan>
  std::vector<Plan> plans_to_keep() const {
    std::vector<Plan> plans;
    std::size_t bytes = 0;
    for_each_part(model_, [&](const Tree& tree, std::uint32_t element, std::size_t output) {
      if (bytes < kMostBytesKept)
        bytes += plans.emplace_back(plan_shap(model_.schema, tree, element, output)).bytes();
    });
    return plans;
  }

  void write_rows(const double* credits, std::size_t stride, std::size_t rows, std::span<double> out) const {
    const std::size_t width = explained_width(model_);
    const std::size_t row_size = model_.schema.columns.size() * width;
    std::ranges::fill(out, 0);
    for (std::size_t k = 0; k < width; ++k) {
      for (const Feature& feature : model_.schema.features) {
        for (std::size_t row = 0; row < rows; ++row)
          out[row * row_size + feature.column * width + k] = model_.scale * credits[row];
        credits += stride;
      }
    }
  }

  const Model& model_;
  std::vector<bool> used_;
  std::size_t nodes_ = 0;
  bool is_binary_ = true;
  Lazy<std::vector<ShapPlan>> plans_;
  Lazy<std::vector<RowPlan>> row_plans_;
};

std::size_t explained_width(const Model& model) { return model.outputs() == 2 ? 1 : model.outputs(); }

Explainer::Explainer(Predictor predictor) : predictor_(std::move(predictor)) {
  if (const std::string_view reason = obstacle(model()); !reason.empty()) {
    fail(ErrorKind::usage,
         "there is no exact method of SHAP values for a model with {}. Permutation importance and partial "
         "dependence work for every model.",
         reason);
  }
  expected_ = mean_scores(model());
  plans_ = std::make_shared<const ShapPlans>(model());
}

bool Explainer::can_explain(const Model& model) { return obstacle(model).empty(); }

std::string_view Explainer::scale() const {
  const bool rates = model().schema.exposure_column.has_value();
  switch (model().link) {
    case Link::logistic:
      return "log odds";
    case Link::softmax:
      return "class score";
    case Link::exp:
      return rates ? "log rate" : "log value";
    case Link::identity:
      break;
  }
  if (model().schema.task == Task::classification) return "probability";
  return rates ? "rate" : "value";
}

void Explainer::shap_values(const Table& table, std::span<double> out, const PredictOptions& options) const {
  const std::size_t row_size = model().schema.columns.size() * explained_width(model());
  check_size(out.size(), table.rows() * row_size);
  const BoundTable bound = bind_table(table, predictor_, options);
  for_each_block(plans_->blocks(table.rows()), options, [&](const RowBlock& block) {
    plans_->explain(bound, block, out.subspan(block.begin * row_size, block.count * row_size));
  });
}

RowExplanation Explainer::explain_row(const Table& table, std::size_t row,
                                      const PredictOptions& options) const {
  const Schema& schema = model().schema;
  const std::size_t width = explained_width(model());
  const Table alone = take_row(table, row);
  std::vector<double> values(schema.columns.size() * width);
  shap_values(alone, values, options);
  const std::vector<double> cells = read_row(schema, alone, 0);
  std::vector<double> prediction(predictor_.width());
  predictor_.predict_row(cells, prediction);

  const std::size_t k = width > 1 ? static_cast<std::size_t>(most_probable(prediction)) : 0;
  RowExplanation explanation{static_cast<std::uint32_t>(first_explained(model(), prediction.size()) + k),
                             expected_[k], expected_[k]};
  for (std::uint32_t f = 0; f < cells.size(); ++f) {
    explanation.contributions.push_back({f, cells[f], values[schema.features[f].column * width + k]});
    explanation.score += explanation.contributions.back().shap;
  }
  std::ranges::stable_sort(explanation.contributions, std::greater{},
                           [](const Contribution& part) { return std::abs(part.shap); });
  return explanation;
}

}  // namespace hornbeam
