#include "split/histogram/histogram_search.h"

#include <algorithm>
#include <numeric>

#include "base/random.h"
#include "split/histogram/bundle_search.h"

namespace hornbeam {
namespace {

HistogramSlice slice_for(const Member& member, const BinnedTable& table, bool by_rows) {
  // In bins: scanning a feature has a fixed cost, levels must be sorted, and filling it costs by the row.
  const std::size_t fill_cost = by_rows ? 0 : table.rows() / 32;
  const std::size_t plain = table.plain_features();
  const auto cost = [&](std::size_t index) -> std::size_t {
    if (index >= plain) return table.bundles()[index - plain].width + fill_cost / 16;
    const BinnedFeature& feature = table.features()[index];
    return 64 + feature.width * (feature.categorical ? 3 : 1) +
           (feature.storage == BinStorage::entries ? fill_cost / 16 : fill_cost);
  };
  return {table, divide_evenly(plain + table.bundles().size(), member.team_size(), cost)[member.index()]};
}

std::size_t widest(const BinnedTable& table) {
  std::uint32_t width = 0;
  for (const BinnedFeature& feature : table.features()) width = std::max(width, feature.width);
  return width;
}

// What a member tells the others of a node: its best candidate, and behind that the candidate's levels.
template <class Word>
auto levels_behind(Word* report) {
  using Level = std::conditional_t<std::is_const_v<Word>, const std::uint16_t, std::uint16_t>;
  return reinterpret_cast<Level*>(report + 1);
}

}  // namespace

NewtonNode BinNode::newton(const BinSums& sums, const HistogramSettings& settings) const {
  const double per_step = scale.hessian_unit / scale.residual_unit;
  return {.residual = static_cast<double>(sums.residual),
          .hessian = static_cast<double>(sums.hessian),
          .l2 = settings.l2 / scale.hessian_unit,
          .min_hessian = settings.min_hessian / scale.hessian_unit,
          .bounds = {bounds.low * per_step, bounds.high * per_step},
          .centre = scale.centre * per_step};
}

HistogramSearch::HistogramSearch(const BinnedTable& table, const HistogramSettings& settings,
                                 const PackedRows& packed, Member& member)
    : table_(table),
      settings_(settings),
      packed_(packed),
      member_(member),
      slice_(slice_for(member, table, settings.by_rows)),
      filler_(table, settings.by_rows ? HistogramSlice::whole(table) : slice_),
      scratch_(widest(table)),
      layers_(settings.minimums.weight > 0 ? 2 : 1),
      report_size_(2 + widest(table) * sizeof(std::uint16_t) / sizeof(BinCandidate)) {}

void HistogramSearch::start_tree(double weight_unit) {
  weight_unit_ = weight_unit;
  free_.resize(pool_.size());
  std::iota(free_.rbegin(), free_.rend(), 0);
}

// The histogram freed last is the likeliest to be in cache.
void HistogramSearch::acquire(BinNode& node) {
  release(node);
  if (free_.empty()) {
    free_.push_back(static_cast<std::uint32_t>(pool_.size()));
    pool_.emplace_back(layers_ * slice_.size());
  }
  node.histogram = free_.back();
  free_.pop_back();
}

void HistogramSearch::release(BinNode& node) {
  if (node.histogram != BinNode::kNoHistogram) free_.push_back(node.histogram);
  node.histogram = BinNode::kNoHistogram;
}

// A kept histogram saves filling the larger child's, which for a small node is quicker than fetching it. The
// answer must be the same for all members.
bool HistogramSearch::worth_keeping(const BinNode& node) const {
  constexpr std::size_t kMostBytes = std::size_t{256} << 20;
  const std::size_t bytes = layers_ * kPlanes * table_.histogram_width() * sizeof(std::int32_t);
  if (!node.splittable || node.best.gain == Cut::kNone) return false;
  if ((pool_.size() - free_.size()) * bytes > kMostBytes) return false;
  return settings_.by_rows || node.all_rows * table_.updates_per_row() >= table_.histogram_width();
}

void HistogramSearch::run(std::span<const FillJob> jobs) {
  for (const FillJob& job : jobs) acquire(*job.filled);
  if (settings_.by_rows) {
    fill_by_rows(jobs);
  } else {
    for (const FillJob& job : jobs) fill(*job.filled, histogram_of(*job.filled), slice_.size());
  }
  scanned_.clear();
  BinCandidate* reports = member_.outbox<BinCandidate>(2 * jobs.size() * report_size_);
  const auto report = [&](BinNode& node) {
    if (!node.splittable) return;
    BinCandidate* place = reports + scanned_.size() * report_size_;
    *place = scan(node, levels_behind(place));
    scanned_.push_back(&node);
  };
  for (const FillJob& job : jobs) {
    report(*job.filled);
    if (job.sibling == nullptr) continue;
    subtract_histogram(histogram_of(*job.filled), {histogram_of(*job.sibling), layers_ * slice_.size()});
    report(*job.sibling);
  }
  agree_on_best();
  for (const FillJob& job : jobs) {
    for (BinNode* node : {job.filled, job.sibling}) {
      if (node != nullptr && !worth_keeping(*node)) release(*node);
    }
  }
}

void HistogramSearch::fill(const BinNode& node, std::int32_t* histogram, std::size_t layer_size) {
  filler_.fill(node.rows, packed_.cells.data(), histogram);
  if (layers_ == 2) filler_.fill(node.rows, packed_.weight_cells.data(), histogram + layer_size);
}

void HistogramSearch::fill_by_rows(std::span<const FillJob> jobs) {
  const std::size_t whole = kPlanes * table_.histogram_width();
  const std::size_t count = jobs.size() * layers_ * whole;
  std::int32_t* mine = member_.outbox<std::int32_t>(count);
  for (std::size_t i = 0; i < jobs.size(); ++i) fill(*jobs[i].filled, mine + i * layers_ * whole, whole);
  const std::vector<const std::int32_t*> terms = member_.exchange_terms<std::int32_t>(count);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    for (std::size_t layer = 0; layer < layers_; ++layer) {
      add_histograms(terms, (i * layers_ + layer) * whole + kPlanes * slice_.first_bin,
                     {histogram_of(*jobs[i].filled) + layer * slice_.size(), slice_.size()});
    }
  }
}

// Floyd's sampling, which needs one draw for each chosen feature.
void HistogramSearch::choose_features(std::uint64_t key) {
  const std::size_t all = table_.features().size();
  if (settings_.features_per_node >= all) return;
  chosen_.assign(all, 0);
  Random random(key);
  for (std::size_t last = all - settings_.features_per_node; last < all; ++last) {
    const std::size_t drawn = random.below(last + 1);
    chosen_[chosen_[drawn] != 0 ? last : drawn] = 1;
  }
}

BinCandidate HistogramSearch::scan(const BinNode& node, std::uint16_t* levels) {
  choose_features(node.key);
  const std::int32_t* histogram = histogram_of(node);
  BinQuery query{.histogram = histogram,
                 .weights = layers_ == 2 ? histogram + slice_.size() : nullptr,
                 .node = node.newton({}, settings_),
                 .minimums = {settings_.minimums.rows, settings_.minimums.weight / weight_unit_},
                 .level_rules = settings_.level_rules,
                 .random_cut_share = settings_.random_cut_share,
                 .chance_gain = node.scale.chance_gain,
                 .key = node.key,
                 .chosen = chosen_,
                 .directions = settings_.directions};
  BinCandidate best;
  if (!slice_.plain.features.empty()) best = search_bins(slice_.plain, query, scratch_, levels);
  if (slice_.bundles.empty()) return best;
  query.histogram += slice_.start_of_bundles();
  if (query.weights != nullptr) query.weights += slice_.start_of_bundles();
  search_bundles(table_, slice_.bundles, query, scratch_, best);
  return best;
}

void HistogramSearch::agree_on_best() {
  member_.exchange();
  for (std::size_t i = 0; i < scanned_.size(); ++i) {
    BinNode& node = *scanned_[i];
    const BinCandidate* best = member_.inbox<BinCandidate>(0) + i * report_size_;
    for (std::size_t from = 1; from < member_.team_size(); ++from) {
      const BinCandidate* rival = member_.inbox<BinCandidate>(from) + i * report_size_;
      if (rival->beats(*best, node.key)) best = rival;
    }
    node.best = *best;
    node.levels.assign(levels_behind(best), levels_behind(best) + best->level_count);
  }
}

}  // namespace hornbeam
