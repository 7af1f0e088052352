// Narrows a node's features down to those that could win, by scanning all of its listed columns together.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/executor.h"
#include "split/exact/listed_search.h"
#include "split/live_features.h"

namespace hornbeam {

class ListedScreen {
 public:
  ListedScreen(const Columns& columns, Executor& executor)
      : executor_(executor), shares_(executor.threads()) {
    unscreened_.assign_all(columns.size());
    for (std::uint32_t feature = 0; feature < columns.size(); ++feature) {
      // The scan tries only one side for missing values.
      if (columns.is_listed(feature) && !columns[feature].has_missing) unscreened_.remove(feature);
    }
  }

  // `search_of(thread)` gives that thread's `ListedSearch`. The result lasts until the next call.
  template <class SearchOf>
  const LiveFeatures& contenders(const PreparedNode& node, const SearchOf& search_of) {
    constexpr std::size_t kEntriesPerTask = 2048;  // their sums stay in the nearest cache
    constexpr std::size_t kFewestTasksForThreads = 16;
    const std::size_t columns = node.listed->listing().column_count();
    const std::size_t tasks = std::min(columns, 1 + node.listed->listing().entries.size() / kEntriesPerTask);
    const auto run = [&](std::size_t task, std::size_t thread) {
      search_of(thread).screen(node, task * columns / tasks, (task + 1) * columns / tasks, shares_[thread]);
    };
    if (tasks >= kFewestTasksForThreads) {
      executor_.for_each(tasks, run);
    } else {
      for (std::size_t task = 0; task < tasks; ++task) run(task, 0);
    }
    return pool_shares();
  }

 private:
  struct alignas(64) Share : Shortlist {};

  const LiveFeatures& pool_shares() {
    const double near_best = std::ranges::max_element(shares_, {}, &Share::best)->near_best();
    contenders_ = unscreened_;
    for (Share& share : shares_) {
      for (const auto& [feature, gain] : share.items) {
        if (gain > near_best) contenders_.add(feature);
      }
      share.items.clear();
      share.best = Cut::kNone;
    }
    return contenders_;
  }

  Executor& executor_;
  std::vector<Share> shares_;  // by thread
  LiveFeatures unscreened_;
  LiveFeatures contenders_;
};

}  // namespace hornbeam
