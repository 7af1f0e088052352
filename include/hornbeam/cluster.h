// Fitting with several processes. Whoever starts them supplies one operation, a sum of integers over all of
// them; the library does no networking. A function that takes a `Cluster` must be called by all processes
// together, with the same settings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/fit.h"

namespace hornbeam {

// The sums replace each number by its sum over all processes, and throw if one of them is lost. They are
// called one at a time, though not always from the same thread.
struct Cluster {
  std::size_t rank = 0;
  std::size_t size = 1;
  std::function<void(std::span<std::int32_t>)> sum32;
  std::function<void(std::span<std::int64_t>)> sum64;
};

// What `interpret_text` would make of these columns of the whole table. Each process brings its own rows, and
// the positions of the columns that came to it as plain text.
void interpret_texts(Table& own, std::span<const std::size_t> plain_text, const Cluster& cluster,
                     Notices& notices);

// The model that `fit` would give for the whole table, in which this process's rows have these numbers.
//
// `journal` is empty, or the same in all processes. After an error it holds the finished rounds, and a fit
// that starts from any one process's journal skips them, however the rows are then spread. Only the same
// build of the library may read it.
Model boost_together(const Dataset& own, std::span<const std::uint32_t> row_numbers,
                     const Parameters& parameters, const FitOptions& options, const Cluster& cluster,
                     std::string& journal);

// The trees of a forest that are numbered from `begin` up to `end`.
struct TreeRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// For each feature that a tree splits on, which on a wide table are few of all, the gain of those splits.
using FeatureGains = std::vector<std::pair<std::uint32_t, double>>;

struct ForestPart {
  Model model;                      // a forest of just these trees
  std::vector<FeatureGains> gains;  // by tree
};

// Without a cluster, `data` is the whole table, and the trees are those that `fit` would grow. With one, it
// is this process's share of the rows, and the processes agree on the schema first.
ForestPart grow_trees(const Dataset& data, const Parameters& parameters, TreeRange range,
                      const Monitor& monitor, const Cluster* cluster = nullptr);

// The parts are in order. From parts that were grown on `data`, this is what `fit` would give.
Fit join_trees(std::vector<ForestPart> parts, const Dataset& data, const Parameters& parameters,
               const Monitor& monitor);
// From parts that were each grown on a share, which leaves no out-of-bag figures.
Model join_trees_of_shares(std::vector<ForestPart> parts, std::uint64_t rows_in_table);

}  // namespace hornbeam
