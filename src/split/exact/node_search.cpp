#include "split/exact/node_search.h"

#include <algorithm>
#include <limits>

namespace hornbeam {
namespace {

// Waking threads for fewer lookups than this takes longer than it saves.
constexpr std::size_t kFewestCellsForThreads = 1 << 16;

}  // namespace

NodeSearch::NodeSearch(const ExactSettings& settings, Columns& columns, Executor& executor)
    : settings_(settings),
      columns_(columns),
      executor_(executor),
      node_(settings.classes),
      order_(columns.size(), settings.shuffle_features),
      searches_(executor.threads()) {
  searches_[0] = std::make_unique<FeatureSearch>();
}

double NodeSearch::search(const NodeRows& rows, std::uint64_t key, Heritage& heritage, Candidate& best) {
  const Score score = settings_.score;
  const double gain = search_by(score, rows, key, heritage, best);
  if (score == Score::newton) {
    const double net_gain = gain - node_.tallies.newton.split_cost();
    if (net_gain <= 1e-14 * node_.tallies.impurity) best.cut = {};
    return net_gain;
  }
  // These two scores are often flat: no cut moves a majority or a median. Taking the first cut would peel
  // off one row at a time, so their smooth relatives choose instead.
  if (gain == 0 && best.cut.found() &&
      (score == Score::misclassification || score == Score::absolute_error)) {
    search_by(is_for_classes(score) ? Score::gini : Score::squared_error, rows, key, heritage, best);
  }
  return gain;
}

double NodeSearch::search_by(Score score, const NodeRows& rows, std::uint64_t key, Heritage& heritage,
                             Candidate& best) {
  best.cut = {};
  if (score == Score::newton)
    node_.tallies.newton = {0, 0, settings_.l2, settings_.min_hessian, heritage.bounds};
  if (!node_.prepare(rows, score, settings_.minimums, kernel())) return 0;
  if (columns_.has_sparse()) {
    columns_.index_rows(rows);
    node_.add_up();
  }
  order_.start(key);
  const bool is_large =
      rows.size * settings_.features_per_node >= kFewestCellsForThreads && !columns_.in_block();
  search_in_turn(is_large ? search_on_threads(heritage.live, best) : 0, heritage.live, best);
  return beats(best.cut.gain, node_.tallies.noise_floor) ? best.cut.gain * node_.tallies.gain_unit : 0;
}

void NodeSearch::search_in_turn(std::size_t searched, LiveFeatures& live, Candidate& best) {
  // Nothing beats a split into two pure sides, and the smallest nodes nearly always have one.
  const double perfect =
      settings_.score == Score::newton ? std::numeric_limits<double>::infinity() : node_.tallies.impurity;
  while (!best.cut.found() || (searched < settings_.features_per_node && beats(perfect, best.cut.gain))) {
    const auto feature = order_.next(live);
    if (!feature) return;
    if (searches_[0]->improve(node_, columns_, *feature, settings_.direction(*feature), best)) {
      ++searched;
    } else {
      live.remove(*feature);
    }
  }
}

// Each thread takes its features in order and keeps its own best, so the winner is the same as in turn.
// Returns how many of the features vary.
std::size_t NodeSearch::search_on_threads(LiveFeatures& live, Candidate& best) {
  struct alignas(64) Share {
    Candidate best;
    std::size_t turn = 0;  // of its feature in the order
    std::vector<std::uint32_t> dead;
  };
  std::vector<std::uint32_t> features;
  while (features.size() < settings_.features_per_node) {
    const auto feature = order_.next(live);
    if (!feature) break;
    features.push_back(*feature);
  }
  std::vector<Share> shares(executor_.threads());
  const std::size_t run = 1 + features.size() / 256;
  executor_.for_each((features.size() + run - 1) / run, [&](std::size_t task, std::size_t thread) {
    if (!searches_[thread]) searches_[thread] = std::make_unique<FeatureSearch>();
    Share& share = shares[thread];
    for (std::size_t turn = task * run; turn < std::min(features.size(), (task + 1) * run); ++turn) {
      const std::uint32_t feature = features[turn];
      if (!searches_[thread]->improve(node_, columns_, feature, settings_.direction(feature), share.best)) {
        share.dead.push_back(feature);
      }
      if (share.best.feature == feature) share.turn = turn;
    }
  });
  std::ranges::sort(shares, {}, &Share::turn);
  std::size_t varying = features.size();
  for (Share& share : shares) {
    varying -= share.dead.size();
    for (const std::uint32_t feature : share.dead) live.remove(feature);
    if (share.best.cut.found() && beats(share.best.cut.gain, best.cut.gain)) best = std::move(share.best);
  }
  return varying;
}

}  // namespace hornbeam
