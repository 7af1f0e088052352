// The best split of a node: which features are searched, on which threads, and which of them wins.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/executor.h"
#include "split/exact/columns.h"
#include "split/exact/feature_search.h"
#include "split/exact/gain_ratio.h"
#include "split/exact/listed_screen.h"
#include "split/exact/prepared_node.h"
#include "split/exact/settings.h"
#include "split/feature_order.h"
#include "split/splitter.h"

namespace hornbeam {

class ObliqueSearch;

// What a node takes over from its parent.
struct Heritage {
  LiveFeatures live;  // it may lack a feature that varies only where `features_per_node` is 1
  StepBounds bounds;
  ListingInUse listing;
};

class NodeSearch {
 public:
  NodeSearch(const ExactSettings& settings, Columns& columns, Executor& executor);
  ~NodeSearch();

  Kernel& kernel() { return searches_[0]->kernel(); }

  // Returns the split's gain in real units; `best.cut` is not found where the node is to be a leaf.
  double search(const NodeRows& rows, const OpenNode& open, Heritage& heritage, Candidate& best);
  // Keys on which a cut after group 1 divides the rows as an oblique split does.
  const std::uint32_t* sides(const NodeRows& rows, const Projection& projection);

 private:
  double search_by(Score score, const NodeRows& rows, const OpenNode& open, Heritage& heritage,
                   Candidate& best);
  void search_features(LiveFeatures& live, Candidate& best);
  void search_with_listing(Heritage& heritage, Candidate& best);
  bool may_screen() const;
  void search_in_turn(std::size_t searched, LiveFeatures& live, Candidate& best);
  std::size_t search_on_threads(LiveFeatures& live, Candidate& best);
  void search_by_ratio(bool is_large, LiveFeatures& live, Candidate& best);
  void draw_features(std::size_t count, const LiveFeatures& live);
  FeatureSearch& search_of(std::size_t thread);

  const ExactSettings& settings_;
  Columns& columns_;
  Executor& executor_;
  bool waives_charge_ = false;  // for many levels, where nothing else can split a node
  PreparedNode node_;
  FeatureOrder order_;
  std::vector<std::unique_ptr<FeatureSearch>> searches_;  // by thread, each made when first needed
  std::vector<std::uint32_t> drawn_;
  std::vector<OfferMaker> offer_makers_;  // by thread
  std::vector<Offer> offers_;
  std::unique_ptr<ObliqueSearch> oblique_;
  std::optional<ListedNode> listed_;
  std::optional<ListedScreen> screen_;
  LiveFeatures shortlisted_;
};

}  // namespace hornbeam
