// Finding columns by name: exactly first, then ignoring case, outer spaces, Unicode form and how words are
// joined, where only one column fits.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hornbeam/schema.h"
#include "hornbeam/table.h"

namespace hornbeam {

class NameIndex {
 public:
  // `holder` is what messages call the table.
  explicit NameIndex(std::vector<std::string> names, std::string holder = "the table");
  explicit NameIndex(const Table& table);
  NameIndex(const NameIndex&) = delete;
  NameIndex& operator=(const NameIndex&) = delete;
  ~NameIndex() = default;

  const std::vector<std::string>& names() const { return names_; }
  const std::string& holder() const { return holder_; }
  bool has_exactly(std::string_view name) const { return exact_.contains(name); }

  // A name that two columns bear is an error.
  std::optional<std::size_t> try_find(std::string_view name) const;
  std::size_t find(std::string_view name) const;
  // Each entry is a name, or else a comma-separated list of names.
  std::vector<std::size_t> find_all(std::span<const std::string> entries) const;
  // The names in such entries, whether or not columns bear them.
  std::vector<std::string> split_lists(std::span<const std::string> entries) const;

 private:
  std::vector<std::string> names_;
  std::string holder_;
  std::unordered_map<std::string_view, std::size_t> exact_;
  mutable std::unordered_map<std::string, std::size_t> loose_;  // filled at the first miss
};

// For each of the schema's columns that a prediction needs, which are its features and then any exposure,
// the position of the column that holds it. One that is absent is an error.
std::vector<std::size_t> match_columns(const NameIndex& index, bool named, const Schema& schema,
                                       bool with_exposure);
std::vector<std::size_t> match_columns(const Table& table, const Schema& schema, bool with_exposure);

}  // namespace hornbeam
