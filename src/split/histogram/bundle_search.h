// Finds the best split among bundled features (binned_table.h). One pass scores the cuts of a whole bundle at
// a time, and a feature that comes up to the best so far is then searched as any other is.
#pragma once

#include <span>

#include "split/histogram/bin_search.h"

namespace hornbeam {

// Improves on `best`. The query's histogram starts at the first of the bundles.
void search_bundles(const BinnedTable& table, std::span<const Bundle> bundles, const BinQuery& query,
                    BinScratch& scratch, BinCandidate& best);

}  // namespace hornbeam
