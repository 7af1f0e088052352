#include "split/exact/node_search.h"

#include <algorithm>
#include <limits>

#include "split/oblique/oblique_search.h"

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
      searches_(executor.threads()),
      offer_makers_(settings.gain_ratio ? executor.threads() : 0) {
  FeatureSearch& search = search_of(0);
  if (settings.oblique) oblique_ = std::make_unique<ObliqueSearch>(settings, columns, search);
  for (std::uint32_t feature = 0; settings.to_purity && feature < columns.size(); ++feature)
    waives_charge_ =
        waives_charge_ || (columns[feature].categorical && is_charged(columns[feature].rank_count()));
  if (columns.listed() == nullptr) return;
  listed_.emplace(columns, settings, executor.threads());
  if (!settings.gain_ratio && settings.directions.empty()) screen_.emplace(columns, executor);
}

NodeSearch::~NodeSearch() = default;

FeatureSearch& NodeSearch::search_of(std::size_t thread) {
  if (!searches_[thread]) searches_[thread] = std::make_unique<FeatureSearch>(settings_.multiway);
  return *searches_[thread];
}

const std::uint32_t* NodeSearch::sides(const NodeRows& rows, const Projection& projection) {
  return oblique_->projector().sides(rows, projection);
}

double NodeSearch::search(const NodeRows& rows, const OpenNode& open, Heritage& heritage, Candidate& best) {
  if (settings_.rewrite_values) settings_.rewrite_values(rows, columns_);
  const Score score = settings_.score;
  const double gain = search_by(score, rows, open, heritage, best);
  if (score == Score::newton) {
    const double net_gain = gain - node_.tallies.newton.split_cost();
    if (net_gain <= 1e-14 * node_.tallies.impurity) best.cut = {};
    return net_gain;
  }
  // These two scores are often flat: no cut moves a majority or a median. Taking the first cut would peel
  // off one row at a time, so their smooth relatives choose instead.
  if (gain == 0 && best.cut.found() &&
      (score == Score::misclassification || score == Score::absolute_error)) {
    search_by(is_for_classes(score) ? Score::gini : Score::squared_error, rows, open, heritage, best);
  }
  return gain;
}

double NodeSearch::search_by(Score score, const NodeRows& rows, const OpenNode& open, Heritage& heritage,
                             Candidate& best) {
  best.cut = {};
  if (score == Score::newton)
    node_.tallies.newton = {0, 0, settings_.l2, settings_.min_hessian, heritage.bounds};
  if (!node_.prepare(rows, score, settings_.minimums, kernel())) return 0;
  const auto search_all = [&] {
    order_.start(open.key);
    listed_ ? search_with_listing(heritage, best) : search_features(heritage.live, best);
  };
  search_all();
  if (!best.cut.found() && waives_charge_) [[unlikely]] {
    node_.charges_levels = false;
    search_all();
    node_.charges_levels = true;
  }
  if (oblique_) oblique_->improve(node_, open, heritage.live, best);
  return beats(best.cut.gain, node_.tallies.noise_floor) ? best.cut.gain * node_.tallies.gain_unit : 0;
}

inline void NodeSearch::search_features(LiveFeatures& live, Candidate& best) {
  const bool is_large =
      node_.rows.size * settings_.features_per_node >= kFewestCellsForThreads && !columns_.in_block();
  if (settings_.gain_ratio) {
    search_by_ratio(is_large, live, best);
  } else {
    search_in_turn(is_large ? search_on_threads(live, best) : 0, live, best);
  }
}

void NodeSearch::search_with_listing(Heritage& heritage, Candidate& best) {
  listed_->enter(node_, heritage.listing, heritage.live);
  if (may_screen()) {
    const LiveFeatures& contenders = screen_->contenders(
        node_, [this](std::size_t thread) -> auto& { return search_of(thread).listed(); });
    shortlisted_ = heritage.live;
    shortlisted_.keep_only(contenders);
    search_features(shortlisted_, best);
    heritage.live.keep_only(shortlisted_, contenders);
  } else {
    search_features(heritage.live, best);
  }
  listed_->leave(node_);
}

// Only a node that would search every feature that varies can leave out those that are sure to lose.
bool NodeSearch::may_screen() const {
  return screen_ && node_.listed != nullptr &&
         (!is_for_classes(node_.tallies.score) || node_.tallies.classes() <= kFewClasses) &&
         listed_->most_varying() <= settings_.features_per_node;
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
  draw_features(settings_.features_per_node, live);
  const std::vector<std::uint32_t>& features = drawn_;
  std::vector<Share> shares(executor_.threads());
  const std::size_t run = 1 + features.size() / 256;
  executor_.for_each((features.size() + run - 1) / run, [&](std::size_t task, std::size_t thread) {
    FeatureSearch& search = search_of(thread);
    Share& share = shares[thread];
    for (std::size_t turn = task * run; turn < std::min(features.size(), (task + 1) * run); ++turn) {
      const std::uint32_t feature = features[turn];
      if (!search.improve(node_, columns_, feature, settings_.direction(feature), share.best)) {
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

void NodeSearch::draw_features(std::size_t count, const LiveFeatures& live) {
  drawn_.clear();
  while (drawn_.size() < count) {
    const auto feature = order_.next(live);
    if (!feature) break;
    drawn_.push_back(*feature);
  }
}

void NodeSearch::search_by_ratio(bool is_large, LiveFeatures& live, Candidate& best) {
  std::size_t offered = 0;
  std::size_t varying = 0;
  std::optional<std::size_t> winner;
  while (!winner || varying < settings_.features_per_node) {
    draw_features(settings_.features_per_node - varying % settings_.features_per_node, live);
    if (drawn_.empty()) break;
    offers_.resize(std::max(offers_.size(), offered + drawn_.size()));
    const auto make_offer = [&](std::size_t i, std::size_t thread) {
      offer_makers_[thread].make(node_, columns_, drawn_[i], search_of(thread), offers_[offered + i]);
    };
    if (is_large) executor_.for_each(drawn_.size(), make_offer);
    for (std::size_t i = 0; i < drawn_.size(); ++i) {
      if (!is_large) make_offer(i, 0);
      if (offers_[offered + i].varies) {
        ++varying;
      } else {
        live.remove(drawn_[i]);
      }
    }
    offered += drawn_.size();
    winner = choose_offer(std::span(offers_).first(offered));
  }
  if (winner) std::swap(best, offers_[*winner].candidate);
}

}  // namespace hornbeam
