#include "data/names.h"

#include <algorithm>
#include <cstdint>
#include <unordered_set>
#include <utility>

#include "base/fail.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

constexpr std::size_t kSeveral = SIZE_MAX;

// People, R and databases join words differently: "Credit score", Credit.score, credit_score, CreditScore.
// Before a digit the joint may have a meaning, as in "t-1" and "a.1".
std::string loose_key(std::string_view name) {
  const std::string folded = name_key(name);
  std::string key;
  for (std::size_t i = 0; i < folded.size(); ++i) {
    const char c = folded[i];
    const bool joint = i > 0 && i + 1 < folded.size() && (c == ' ' || c == '_' || c == '.' || c == '-');
    if (!joint || (folded[i + 1] >= '0' && folded[i + 1] <= '9')) key += joint && c == ' ' ? '_' : c;
  }
  return key;
}

std::vector<std::string> names_of(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const Column& column : table.columns) names.push_back(column.name);
  return names;
}

std::vector<std::size_t> training_positions(const Schema& schema, bool with_exposure) {
  std::vector<std::size_t> positions;
  positions.reserve(schema.features.size() + 1);
  for (const Feature& feature : schema.features) positions.push_back(feature.column);
  if (with_exposure && schema.exposure_column) positions.push_back(*schema.exposure_column);
  return positions;
}

const std::string& needed_name(const Schema& schema, std::size_t i) {
  return i < schema.features.size() ? schema.features[i].name
                                    : schema.columns[schema.exposure_column.value_or(0)];
}

// Returns the names that no column answers to.
std::vector<std::string> match_names(const NameIndex& index, const Schema& schema,
                                     std::span<std::size_t> found) {
  std::vector<std::string> absent;
  std::unordered_set<std::string_view> trained;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::string& name = needed_name(schema, i);
    auto position = index.try_find(name);
    if (position && index.names()[*position] != name) {
      // Where training had both 'a' and 'A', one cannot stand in for the other.
      if (trained.empty()) trained.insert(schema.columns.begin(), schema.columns.end());
      if (trained.contains(index.names()[*position]) || index.names()[*position] == schema.target)
        position.reset();
    }
    if (!position) absent.push_back(name);
    found[i] = position.value_or(0);
  }
  return absent;
}

// A file's second 'a' was trained on as 'a.1', so a table's second 'a' is that too. Callers may leave out the
// cells of columns whose names no feature bears, so 'a' must be one.
std::vector<std::string> names_as_trained(const Table& table, const Schema& schema) {
  std::vector<std::string> names = names_of(table);
  std::unordered_map<std::string_view, std::size_t> copies;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& name = table.columns[i].name;
    const std::size_t copy = copies[name]++;
    if (copy == 0 || std::ranges::count(schema.features, name, &Feature::name) == 0) continue;
    std::string renamed = fmt::format("{}.{}", name, copy);
    if (std::ranges::count(schema.columns, renamed) > 0) names[i] = std::move(renamed);
  }
  return names;
}

[[noreturn]] void fail_absent(const NameIndex& index, const Schema& schema,
                              std::span<const std::string> absent) {
  const std::unordered_set<std::string_view> trained(schema.columns.begin(), schema.columns.end());
  std::vector<std::string> strangers = index.names();
  std::erase_if(strangers, [&](const std::string& name) { return trained.contains(name); });
  const auto nearest = nearest_name(absent.front(), strangers);
  const bool exposure = schema.exposure_column && absent.front() == schema.columns[*schema.exposure_column];
  fail(ErrorKind::data, "{} lacks the {}{} {}, which the model needs.{}", index.holder(),
       exposure ? "exposure " : "", absent.size() == 1 ? "column" : "columns", quote_list(absent),
       nearest ? fmt::format(" Is {} meant to be {}?", quote(*nearest), quote(absent.front())) : "");
}

}  // namespace

NameIndex::NameIndex(std::vector<std::string> names, std::string holder)
    : names_(std::move(names)), holder_(std::move(holder)) {
  exact_.reserve(names_.size());
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (!exact_.emplace(names_[i], i).second) exact_[names_[i]] = kSeveral;
  }
}

NameIndex::NameIndex(const Table& table) : NameIndex(names_of(table)) {}

std::optional<std::size_t> NameIndex::try_find(std::string_view name) const {
  if (const auto exact = exact_.find(name); exact != exact_.end()) {
    if (exact->second != kSeveral) return exact->second;
    fail(ErrorKind::data, "{} has several columns named {}. Rename or drop all but one.", holder_,
         quote(name));
  }
  if (loose_.empty()) {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const auto [entry, is_new] = loose_.emplace(loose_key(names_[i]), i);
      if (!is_new) entry->second = kSeveral;
    }
  }
  const auto loose = loose_.find(loose_key(name));
  if (loose == loose_.end() || loose->second == kSeveral) return std::nullopt;
  return loose->second;
}

std::size_t NameIndex::find(std::string_view name) const {
  if (const auto position = try_find(name)) return *position;
  constexpr std::size_t kListed = 12;
  std::string hint = did_you_mean(name, names_);
  if (hint.empty()) hint = fmt::format(" Its columns are {}.", quote_list(names_, kListed));
  fail(ErrorKind::data, "{} has no column {}.{}", holder_, quote(name), hint);
}

std::vector<std::string> NameIndex::split_lists(std::span<const std::string> entries) const {
  std::vector<std::string> names;
  for (const std::string& entry : entries) {
    if (try_find(entry)) {
      names.push_back(entry);
      continue;
    }
    for (std::size_t begin = 0; begin < entry.size();) {
      const std::size_t end = std::min(entry.find(',', begin), entry.size());
      const std::string_view name = trim(std::string_view(entry).substr(begin, end - begin));
      if (!name.empty()) names.emplace_back(name);
      begin = end + 1;
    }
  }
  return names;
}

std::vector<std::size_t> NameIndex::find_all(std::span<const std::string> entries) const {
  std::vector<std::size_t> positions;
  for (const std::string& name : split_lists(entries)) positions.push_back(find(name));
  return positions;
}

std::vector<std::size_t> match_columns(const NameIndex& index, bool named, const Schema& schema,
                                       bool with_exposure) {
  const bool same_width = index.names().size() == schema.columns.size();
  if (named) {
    std::vector<std::size_t> positions = training_positions(schema, with_exposure);
    const std::vector<std::string> absent = match_names(index, schema, positions);
    if (absent.empty()) return positions;
    if (schema.named) fail_absent(index, schema, absent);
  }
  if (same_width) return training_positions(schema, with_exposure);
  fail(ErrorKind::data,
       "{} has {}, but the model was fitted on {}. Without names on both sides, columns are matched by "
       "position.",
       index.holder(), counted(index.names().size(), "column"), schema.columns.size());
}

std::vector<std::size_t> match_columns(const Table& table, const Schema& schema, bool with_exposure) {
  // Only training's very columns need no index: any other could repeat the name of a feature.
  const bool in_place = table.named ? std::ranges::equal(table.columns, schema.columns, {}, &Column::name)
                                    : table.columns.size() == schema.columns.size();
  if (in_place) return training_positions(schema, with_exposure);
  return match_columns(NameIndex(names_as_trained(table, schema)), table.named, schema, with_exposure);
}

}  // namespace hornbeam
