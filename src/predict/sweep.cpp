// Packing a model for the sweep.
#include "predict/sweep.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <utility>

namespace hornbeam {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::size_t kMostColumns = 1 << 15;
constexpr std::size_t kMostOutcomeWords = 1 << 24;
constexpr std::size_t kMostValues = 1 << 24;

// Whether missing values pass, and the levels that do otherwise.
using LevelTest = std::pair<bool, std::vector<std::uint32_t>>;

LevelTest test_for(const Tree& tree, const Node& node, std::uint32_t child) {
  LevelTest test{child == node.missing_child(), {}};
  const auto listed = tree.levels_of(node);
  for (std::uint32_t i = 0; i < listed.size(); ++i) {
    const std::uint32_t taken = node.kind() == NodeKind::subset ? 1 - node.missing_child() : i;
    if ((taken == child) != test.first) test.second.push_back(listed[i]);
  }
  return test;
}

std::uint32_t four_times(std::int32_t byte) { return static_cast<std::uint8_t>(byte) * 0x01010101U; }

bool suits(std::span<const Tree> trees) {
  std::size_t values = 0;
  for (const Tree& tree : trees) {
    if (!tree.projections.empty() || !tree.equations.empty() ||
        tree.nodes.size() >= 2 * ByteSweep::kMostLeaves)
      return false;
    const std::size_t leaves = tree.leaf_count();
    values += leaves * tree.width;
    if (leaves > ByteSweep::kMostLeaves || values > kMostValues) return false;
  }
  return true;
}

std::vector<Buffer<double>> search_levels(std::vector<double> keys) {
  constexpr std::size_t kFanOut = RankedFeature::kFanOut;
  keys.push_back(kInfinity);
  std::vector<Buffer<double>> levels;
  do {
    const std::size_t groups = (keys.size() + kFanOut - 1) / kFanOut;
    keys.resize(groups * kFanOut, kInfinity);
    std::ranges::copy(keys, levels.emplace(levels.begin(), keys.size())->data());
    for (std::size_t group = 0; group < groups; ++group) keys[group] = keys[(group + 1) * kFanOut - 1];
    keys.resize(groups);
  } while (keys.size() > 1);
  return levels;
}

void lay_out_top(RankedFeature& feature) {
  const std::span<const double> keys = feature.levels[feature.top_levels() - 1].span();
  const auto finite = static_cast<std::size_t>(std::ranges::find(keys, kInfinity) - keys.begin());
  feature.top_steps = std::bit_width(finite);
  for (std::size_t step = 0; step < feature.top_steps; ++step) {
    const std::size_t half = std::size_t{1} << (feature.top_steps - step - 1);
    for (std::size_t i = 0; i < std::size_t{1} << step; ++i)
      feature.top_by_step[(std::size_t{1} << step) + i] = keys[std::min((2 * i + 1) * half - 1, finite)];
  }
}

class Packer {
 public:
  explicit Packer(const Schema& schema) : schema_(schema), features_(schema.features.size()) {}

  std::optional<ByteSweep> pack(std::span<const Tree> trees, std::size_t outputs) {
    for (const Tree& tree : trees) collect_tests(tree);
    for (std::uint32_t f = 0; f < features_.size(); ++f) {
      if (!features_[f].thresholds.empty()) add_ranked(f);
      if (!features_[f].tests.empty() && !add_flagged(f)) return std::nullopt;
    }
    for (const Tree& tree : trees) add_tree(tree);
    if (sweep_.columns > kMostColumns) return std::nullopt;
    // Trees of different widths may share an output, and then sorting could change the order of its sum.
    if (std::ranges::all_of(sweep_.trees, [](const SweepTree& tree) { return tree.width == 1; }))
      std::ranges::stable_sort(sweep_.trees, {}, &SweepTree::first_output);
    sweep_.outputs = outputs;
    return std::move(sweep_);
  }

 private:
  struct FeatureTests {
    std::vector<double> thresholds;
    std::map<LevelTest, std::uint32_t> tests;  // each with its number
    std::size_t ranked = 0;                    // position in the sweep
    std::uint32_t first_column = 0;            // of the outcomes
  };

  void collect_tests(const Tree& tree) {
    for (const Node& node : tree.nodes) {
      if (node.is_leaf()) continue;
      FeatureTests& feature = features_[node.feature()];
      if (node.kind() == NodeKind::threshold) {
        feature.thresholds.push_back(node.threshold());
        continue;
      }
      for (std::uint32_t child = 1; child < node.child_count(); ++child)
        feature.tests.emplace(test_for(tree, node, child), feature.tests.size());
    }
  }

  void add_ranked(std::uint32_t f) {
    std::vector<double>& thresholds = features_[f].thresholds;
    std::ranges::sort(thresholds);
    thresholds.erase(std::ranges::unique(thresholds).begin(), thresholds.end());
    features_[f].ranked = sweep_.ranked.size();
    sweep_.ranked.push_back({f, search_levels(thresholds)});
    lay_out_top(sweep_.ranked.back());
  }

  bool add_flagged(std::uint32_t f) {
    FeatureTests& feature = features_[f];
    const auto levels = static_cast<std::uint32_t>(schema_.features[f].levels.size());
    const std::size_t groups = (feature.tests.size() + 31) / 32;
    outcome_words_ += groups * (levels + 1);
    if (outcome_words_ > kMostOutcomeWords) return false;
    std::vector<std::uint32_t> of_missing(groups, FlaggedFeature::kSigns);
    std::vector<std::uint32_t> outcomes(groups * (levels + 1));
    for (const auto& [test, number] : feature.tests) {
      const std::uint32_t bit = 1U << number % 32;
      if (test.first) of_missing[number / 32] ^= bit;
      for (const std::uint32_t level : test.second) outcomes[number / 32 * (levels + 1) + level] ^= bit;
    }
    for (std::size_t group = 0; group < groups; ++group) {
      for (std::uint32_t& word : std::span(outcomes).subspan(group * (levels + 1), levels + 1))
        word ^= of_missing[group];
    }
    feature.first_column = static_cast<std::uint32_t>(sweep_.columns);
    sweep_.columns += 4 * groups;
    sweep_.flagged.push_back({f, levels, feature.first_column, std::move(outcomes)});
    return true;
  }

  SweepStep threshold_step(const Node& node) {
    const FeatureTests& feature = features_[node.feature()];
    const auto rank = static_cast<std::int32_t>(
        std::ranges::lower_bound(feature.thresholds, node.threshold()) - feature.thresholds.begin());
    const std::int32_t first_rank = rank - rank % RankedFeature::kWindow;
    const bool high = node.missing_child() == 1;
    auto& windows = sweep_.ranked[feature.ranked].windows;
    auto window = std::ranges::find_if(windows, [&](const RankedFeature::Window& known) {
      return known.first_rank == first_rank && known.missing_is_high == high;
    });
    if (window == windows.end())
      window = windows.insert(window, {static_cast<std::uint32_t>(sweep_.columns++), first_rank, high});
    return {window->column, four_times(-1), four_times(rank - first_rank - 128)};
  }

  SweepStep level_step(const Tree& tree, const Node& node, std::uint32_t child) const {
    const FeatureTests& feature = features_[node.feature()];
    const std::uint32_t number = feature.tests.at(test_for(tree, node, child));
    return {feature.first_column + number / 8, four_times(1 << number % 8),
            four_times(number % 8 == 7 ? -1 : 0)};
  }

  void add_tree(const Tree& tree) {
    const auto first_step = static_cast<std::uint32_t>(sweep_.steps.size());
    const std::size_t first_value = sweep_.values.size();
    std::vector<std::int32_t> place(tree.nodes.size());
    std::int32_t leaves = 0;
    const std::vector<std::uint32_t> order = tree.preorder();
    for (const std::uint32_t i : order) {
      place[i] = leaves;
      if (!tree.nodes[i].is_leaf()) continue;
      sweep_.values.insert(sweep_.values.end(), tree.value(i).begin(), tree.value(i).end());
      ++leaves;
    }
    for (const std::uint32_t i : order) {
      const Node& node = tree.nodes[i];
      for (std::uint32_t child = 1; child < node.child_count(); ++child) {
        SweepStep step =
            node.kind() == NodeKind::threshold ? threshold_step(node) : level_step(tree, node, child);
        step.from = four_times(place[i]);
        step.to = four_times(place[node.first_child() + child]);
        sweep_.steps.push_back(step);
      }
    }
    sweep_.trees.push_back({first_step, static_cast<std::uint32_t>(sweep_.steps.size()) - first_step,
                            first_value, tree.width, tree.first_output});
  }

  const Schema& schema_;
  std::vector<FeatureTests> features_;
  std::size_t outcome_words_ = 0;
  ByteSweep sweep_;
};

}  // namespace

std::optional<ByteSweep> ByteSweep::pack(const Schema& schema, std::span<const Tree> trees,
                                         std::size_t outputs) {
  return suits(trees) ? Packer(schema).pack(trees, outputs) : std::nullopt;
}

}  // namespace hornbeam
