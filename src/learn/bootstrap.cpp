#include "learn/bootstrap.h"

#include "base/random.h"
#include "learn/limits.h"

namespace hornbeam {

Bootstrap::Bootstrap(const TrainingSet& set, const Parameters& parameters)
    : seed_(parameters.random_state), rows_(set.targets.rows()) {
  std::size_t eligible = 0;
  for (std::size_t row = 0; row < rows_; ++row) eligible += set.counts(row) ? 1 : 0;
  sample_size_ = resolve_amount(parameters.max_samples, eligible, 1, "max_samples");
  if (eligible < rows_ || !set.targets.weights.empty()) fill_cells(set);
}

void Bootstrap::fill_cells(const TrainingSet& set) {
  double total = 0;
  for (std::uint32_t row = 0; row < rows_; ++row) {
    if (!set.counts(row)) continue;
    cells_.push_back({set.targets.weight(row), row, row});
    total += set.targets.weight(row);
  }
  std::vector<Cell*> short_cells;
  std::vector<Cell*> full_cells;
  for (Cell& cell : cells_) {
    cell.chance = cell.chance / total * static_cast<double>(cells_.size());
    (cell.chance < 1 ? short_cells : full_cells).push_back(&cell);
  }
  while (!short_cells.empty() && !full_cells.empty()) {
    Cell& taker = *short_cells.back();
    Cell& giver = *full_cells.back();
    short_cells.pop_back();
    taker.other_row = giver.row;
    giver.chance -= 1 - taker.chance;
    if (giver.chance >= 1) continue;
    short_cells.push_back(&giver);
    full_cells.pop_back();
  }
}

std::uint64_t Bootstrap::key(std::size_t tree) const { return subkey(subkey(subkey(seed_, 0), tree), 0); }

void Bootstrap::draw(std::size_t tree, std::vector<std::uint32_t>& draws) const {
  draws.assign(rows_, 0);
  Random random(subkey(subkey(subkey(seed_, 0), tree), 1));
  if (cells_.empty()) {
    for (std::size_t i = 0; i < sample_size_; ++i) ++draws[random.below(rows_)];
    return;
  }
  for (std::size_t i = 0; i < sample_size_; ++i) {
    const Cell& cell = cells_[random.below(cells_.size())];
    ++draws[random.uniform() < cell.chance ? cell.row : cell.other_row];
  }
}

}  // namespace hornbeam
