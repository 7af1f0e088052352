// The conditions that take the walker more than one comparison or one bit: multiway and oblique ones. Each is
// named by a 64-bit key, which has its top bit set so that the walker's own comparison fails.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hornbeam/tree.h"
#include "predict/cells.h"

namespace hornbeam {

class Detours {
 public:
  // The routing rule serves where nothing else can.
  enum class Kind : std::uint8_t { table, projection, rule };

  static Kind kind_of(std::uint64_t key) { return static_cast<Kind>(key >> kKindShift & 3); }
  static std::uint32_t index_in(std::uint64_t key) { return static_cast<std::uint32_t>(key); }
  static std::uint64_t for_rule(std::uint32_t position) { return key_of(Kind::rule, 0, position); }

  // Absent where there is no room, as for a few levels out of many thousands.
  std::optional<std::uint64_t> add_table(const Tree& tree, const Node& node, std::uint32_t column,
                                         std::size_t levels) {
    const std::size_t start = children_.size();
    spare_entries_ += kEntriesForAChild * node.child_count();
    if (levels >= spare_entries_ || start + levels >= kMostEntries) return std::nullopt;
    spare_entries_ -= levels + 1;
    children_.resize(start + levels + 1, static_cast<std::uint16_t>(node.missing_child()));
    std::uint16_t child = 0;
    for (const std::uint32_t level : tree.levels_of(node)) children_[start + level] = child++;
    return key_of(Kind::table, column, start);
  }

  std::optional<std::uint64_t> add_projection(const Tree& tree, const Node& node,
                                              std::span<const std::uint32_t> column_of) {
    const Projection& projection = tree.projections[node.index()];
    const std::size_t start = terms_.size();
    if (start + projection.terms.size() >= kMostEntries) return std::nullopt;
    terms_.push_back({projection.threshold, node.missing_child()});
    for (const Projection::Term& term : projection.terms)
      terms_.push_back({term.weight, column_of[term.feature]});
    return key_of(Kind::projection, projection.terms.size(), start);
  }

  // These give the child that a row takes, counting from 0.
  std::uint32_t by_table(std::uint64_t key, WalkCells row) const {
    return children_[index_in(key) + row.at(detail_in(key), 0)];
  }
  std::uint32_t by_projection(std::uint64_t key, WalkCells row) const {
    const Term* head = &terms_[index_in(key)];
    double sum = 0;
    for (const Term& term : std::span(head + 1, detail_in(key)))
      sum += term.weight * number_in(row.at(term.column, 0));
    return static_cast<std::uint32_t>(sum > head->weight) |
           (static_cast<std::uint32_t>(std::isnan(sum)) & head->column);
  }

 private:
  static constexpr int kKindShift = 61;
  static constexpr std::size_t kMostEntries = 0xFFFFFFFF;
  static constexpr std::size_t kEntriesForAChild = 8;  // as large as the child's node

  // A projection's terms follow one that holds its threshold and its missing child.
  struct Term {
    double weight = 0;
    std::uint32_t column = 0;
  };

  // The detail is a table's column, or a projection's number of terms.
  static std::uint64_t key_of(Kind kind, std::uint64_t detail, std::uint64_t index) {
    return kCellSign | static_cast<std::uint64_t>(kind) << kKindShift | detail << 32 | index;
  }
  static std::size_t detail_in(std::uint64_t key) { return key >> 32 & (2 * Node::kMaxFeatures - 1); }

  std::vector<std::uint16_t> children_;  // for each table, one for each level and one for missing values
  std::size_t spare_entries_ = std::size_t{16} << 20;
  std::vector<Term> terms_;
};

}  // namespace hornbeam
