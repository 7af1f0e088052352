#include "explain/grid_means.h"

#include <algorithm>
#include <numeric>

#include "base/executor.h"
#include "predict/link.h"

namespace hornbeam {
namespace {

constexpr std::size_t kCellsInBlock = 1 << 20;
constexpr std::size_t kMostCellsOfGrid = 1 << 24;
// The trees are dealt to a fixed number of tasks, each with its own sums.
constexpr std::size_t kMostTasks = 32;
constexpr std::size_t kMostSums = 1 << 24;

// Rows or points, in an order that each split rearranges within the run that has reached it.
class Travellers {
 public:
  struct Run {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    bool empty() const { return begin == end; }
  };

  Travellers(WalkCells cells, std::size_t count) : cells_(cells), order_(count), second_(count) {}

  Run start() {
    std::iota(order_.begin(), order_.end(), 0U);
    return {0, static_cast<std::uint32_t>(order_.size())};
  }
  std::span<const std::uint32_t> in(Run run) const {
    return std::span(order_).subspan(run.begin, run.end - run.begin);
  }

  // Puts first those that go to the first child, and returns where the others begin.
  template <bool kSubset>
  std::uint32_t divide(Run run, const WalkNode node, const std::uint64_t* words) {
    const std::uint64_t* column = &cells_.at(node.column, 0);
    std::uint32_t* first = order_.data() + run.begin;
    std::uint32_t* second = second_.data();
    for (const std::uint32_t traveller : in(run)) {
      const std::uint32_t side = node.next<kSubset>(column[traveller], words) - node.child;
      *first = *second = traveller;
      first += 1 - side;
      second += side;
    }
    std::copy(second_.data(), second, first);
    return static_cast<std::uint32_t>(first - order_.data());
  }

 private:
  WalkCells cells_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> second_;
};

// A block of rows and the whole grid, on their way through one tree after another.
struct Journey {
  struct Visit {
    std::uint32_t position = 0;
    Travellers::Run rows;
    Travellers::Run points;
  };

  const Walker& walker;
  const std::vector<bool>& is_held;  // by column
  const double* shares;
  Travellers rows;
  Travellers points;
  double* sums;

  void add_tree(std::size_t tree) {
    std::vector<Visit> pending{{walker.roots[tree], rows.start(), points.start()}};
    while (!pending.empty()) {
      const Visit visit = pending.back();
      pending.pop_back();
      const WalkNode& node = walker.nodes[visit.position];
      if (node.child == visit.position) {
        add_leaf(tree, visit);
        continue;
      }
      Travellers& divided = is_held[node.column] ? points : rows;
      const auto run = is_held[node.column] ? &Visit::points : &Visit::rows;
      Visit first{node.child, visit.rows, visit.points};
      Visit second{node.child + 1, visit.rows, visit.points};
      (first.*run).end = (second.*run).begin =
          node.set_mask != 0 ? divided.divide<true>(visit.*run, node, walker.bits.words())
                             : divided.divide<false>(visit.*run, node, nullptr);
      if (!(second.*run).empty()) pending.push_back(second);
      if (!(first.*run).empty()) pending.push_back(first);
    }
  }

  void add_leaf(std::size_t tree, const Visit& visit) const {
    double share = 0;
    for (const std::uint32_t row : rows.in(visit.rows)) share += shares[row];
    const std::span values = walker.trees[tree].value(visit.position - walker.roots[tree]);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const double part = share * values[k];
      if (part == 0) continue;
      double* of_output = sums + walker.first_outputs[tree] + k;
      for (const std::uint32_t point : points.in(visit.points)) of_output[point * walker.outputs] += part;
    }
  }
};

}  // namespace

bool has_grid_means(const Model& model, const Walker& walker, std::size_t points) {
  const auto has_equations = [](const Tree& tree) { return !tree.equations.empty(); };
  return model.link == Link::identity && !walker.has_detours && walker.room_for(points) <= kMostCellsOfGrid &&
         std::ranges::none_of(model.trees, has_equations);
}

std::vector<double> grid_means(const Model& model, const Walker& walker, const GridQuestion& question,
                               Executor& executor) {
  std::vector<bool> is_held(walker.columns.size() + 1);
  for (const std::uint32_t feature : question.held) is_held[walker.column_of[feature]] = true;
  Buffer<std::uint64_t> point_memory;
  Buffer<std::uint64_t> row_memory;
  const WalkCells points = walker.encode(question.read_points, 0, question.points, point_memory);
  const std::size_t size = question.points * walker.outputs;
  const std::size_t tasks = std::clamp<std::size_t>(kMostSums / size, 1, kMostTasks);
  std::vector<double> sums(tasks * size);
  const std::size_t rows = question.shares.size();
  const std::size_t block = kCellsInBlock / is_held.size() + 1;
  executor.begin_stage("Partial dependence", rows * model.trees.size());
  for (std::size_t begin = 0; begin < rows; begin += block) {
    const std::size_t count = std::min(block, rows - begin);
    const WalkCells cells = walker.encode(question.read_rows, begin, count, row_memory);
    executor.for_each(std::min(tasks, model.trees.size()), [&](std::size_t task, std::size_t) {
      Journey journey{walker,
                      is_held,
                      &question.shares[begin],
                      {cells, count},
                      {points, question.points},
                      &sums[task * size]};
      for (std::size_t tree = task; tree < model.trees.size(); tree += tasks) {
        journey.add_tree(tree);
        executor.advance(count);
        executor.checkpoint();
      }
    });
  }
  for (std::size_t i = size; i < sums.size(); ++i) sums[i % size] += sums[i];
  sums.resize(size);
  sums_to_raw(model, sums);
  return sums;
}

}  // namespace hornbeam
