#include "learn/folds.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "base/random.h"

namespace hornbeam {
namespace {

constexpr std::int64_t kInNoFold = std::numeric_limits<std::int64_t>::min();

// Shuffled, and for classes then grouped by class, so that dealing the rows out in turn stratifies them.
std::vector<std::uint32_t> dealing_order(const Targets& targets, Task task, std::uint64_t seed) {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < targets.rows(); ++row) {
    if (targets.weight(row) > 0) rows.push_back(row);
  }
  Random(seed).shuffle(std::span(rows));
  if (task == Task::regression) return rows;
  std::vector<std::vector<std::uint32_t>> by_class;
  for (const std::uint32_t row : rows) {
    const auto label = static_cast<std::size_t>(targets.values[row]);
    if (label >= by_class.size()) by_class.resize(label + 1);
    by_class[label].push_back(row);
  }
  rows.clear();
  for (const auto& members : by_class) rows.insert(rows.end(), members.begin(), members.end());
  return rows;
}

// Every fold lists every row, so an id column mistaken for folds would otherwise exhaust memory.
void check_fold_size(std::size_t folds, std::size_t rows) {
  constexpr std::size_t kAlwaysAllowed = 100;
  constexpr std::size_t kMaxListedRows = 100'000'000;
  const std::size_t allowed = std::max(kAlwaysAllowed, kMaxListedRows / rows);
  if (folds > allowed)
    fail(ErrorKind::usage, "cv has {} folds, but {} rows allow {} at most", folds, rows, allowed);
}

Fold fold_that_tests(std::int64_t id, std::span<const std::int64_t> ids) {
  Fold fold;
  fold.train.reserve(ids.size());
  for (std::uint32_t row = 0; row < ids.size(); ++row) {
    if (ids[row] != kInNoFold) (ids[row] == id ? fold.test : fold.train).push_back(row);
  }
  return fold;
}

}  // namespace

std::vector<Fold> folds_from_ids(std::span<const std::int64_t> ids) {
  std::vector<std::int64_t> distinct(ids.begin(), ids.end());
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  if (distinct.size() < 2) fail(ErrorKind::usage, "cv needs at least two different fold ids");
  check_fold_size(distinct.size(), ids.size());
  std::vector<Fold> folds;
  folds.reserve(distinct.size());
  for (const std::int64_t id : distinct) folds.push_back(fold_that_tests(id, ids));
  return folds;
}

std::vector<Fold> make_folds(const Targets& targets, Task task, std::uint32_t count, std::uint64_t seed) {
  const std::vector<std::uint32_t> order = dealing_order(targets, task, seed);
  if (order.size() < 2) return {};
  // No default asks for more, and the defaults must work on the smallest of tables.
  constexpr std::size_t kMostByDefault = 10;
  if (count > std::max(order.size(), kMostByDefault))
    fail(ErrorKind::usage, "cv is {}, but there are only {} rows to divide into folds", count, order.size());
  const std::size_t fold_count = std::min<std::size_t>(count, order.size());
  check_fold_size(fold_count, targets.rows());
  std::vector<std::int64_t> ids(targets.rows(), kInNoFold);
  for (std::size_t i = 0; i < order.size(); ++i) ids[order[i]] = static_cast<std::int64_t>(i % fold_count);
  std::vector<Fold> folds(fold_count);
  for (std::size_t id = 0; id < fold_count; ++id)
    folds[id] = fold_that_tests(static_cast<std::int64_t>(id), ids);
  return folds;
}

Fold hold_out(const Targets& targets, Task task, double share, std::uint64_t seed) {
  const std::vector<std::uint32_t> order = dealing_order(targets, task, seed);
  const std::size_t rows = order.size();
  const auto wanted = static_cast<std::size_t>(std::llround(share * static_cast<double>(rows)));
  const std::size_t held = std::min(std::max<std::size_t>(wanted, 1), rows - 1);
  std::vector<std::int64_t> ids(targets.rows(), kInNoFold);
  // A row is held out each time that its running share passes a whole number.
  for (std::size_t i = 0; i < rows; ++i) {
    ids[order[i]] =
        static_cast<std::int64_t>(((i + 1) * held + rows / 2) / rows - (i * held + rows / 2) / rows);
  }
  return fold_that_tests(1, ids);
}

void check_folds(std::span<const Fold> folds, const Targets& targets) {
  const auto has_weight = [&](std::uint32_t row) { return targets.weight(row) > 0; };
  bool tests_any = folds.empty();
  for (std::size_t i = 0; i < folds.size(); ++i) {
    for (const auto* rows : {&folds[i].train, &folds[i].test}) {
      const auto beyond =
          std::ranges::find_if(*rows, [&](std::uint32_t row) { return row >= targets.rows(); });
      if (beyond == rows->end()) continue;
      fail(ErrorKind::usage, "fold {} of cv names row {}, but there are only {} rows", i + 1, *beyond,
           targets.rows());
    }
    if (std::ranges::none_of(folds[i].train, has_weight)) {
      fail(ErrorKind::usage, "fold {} of cv has no rows with any weight to train on", i + 1);
    }
    tests_any = tests_any || std::ranges::any_of(folds[i].test, has_weight);
  }
  if (!tests_any) fail(ErrorKind::usage, "no fold of cv tests a row with any weight");
}

}  // namespace hornbeam
