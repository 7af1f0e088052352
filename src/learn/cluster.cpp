#include "hornbeam/cluster.h"

#include <fmt/format.h>

#include <string_view>

#include "base/fail.h"
#include "data/interpret.h"
#include "data/pooled.h"
#include "hornbeam/text.h"
#include "learn/boosting.h"
#include "learn/forest.h"

namespace hornbeam {
namespace {

class Processes final : public Collective {
 public:
  explicit Processes(const Cluster& cluster) : cluster_(cluster) {}
  std::size_t rank() const override { return cluster_.rank; }
  std::size_t size() const override { return cluster_.size; }
  void sum(std::span<std::int32_t> values) override { cluster_.sum32(values); }
  void sum(std::span<std::int64_t> values) override { cluster_.sum64(values); }

 private:
  const Cluster& cluster_;
};

Schema agree_on_schema(const Dataset& own, const Parameters& parameters, Collective& processes,
                       Notices& notices) {
  Dataset alike = own;
  agree_on_kinds(alike.features.columns, processes);
  agree_on_kinds({&alike.target, 1}, processes);
  return infer_schema(alike, parameters, notices, &processes);
}

// Calls `visit` with every list of a boosted tree, and its two numbers.
template <class Grown, class Visit>
void visit_fields(Grown& grown, Visit& visit) {
  visit.list(grown.tree.nodes);
  visit.list(grown.tree.cover);
  visit.list(grown.tree.values);
  visit.list(grown.tree.levels);
  visit.list(grown.gains);
  visit.number(grown.tree.width);
  visit.number(grown.tree.first_output);
}

template <class Journal, class Visit>
void visit_journal(Journal& journal, Visit& visit) {
  visit.length(journal);
  for (auto& trees : journal) {
    visit.length(trees);
    for (auto& grown : trees) visit_fields(grown, visit);
  }
}

struct JournalWriter {
  std::string bytes;

  void number(const auto& value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof(value)); }
  void length(const auto& items) { number(items.size()); }
  void list(const auto& items) {
    length(items);
    for (const auto& item : items) number(item);
  }
};

struct JournalReader {
  std::string_view bytes;

  void number(auto& value) {
    if (bytes.size() < sizeof(value)) fail(ErrorKind::data, "the journal is cut short");
    bytes.copy(reinterpret_cast<char*>(&value), sizeof(value));
    bytes.remove_prefix(sizeof(value));
  }
  void length(auto& items) {
    std::size_t size = 0;
    number(size);
    items.resize(size);
  }
  void list(auto& items) {
    length(items);
    for (auto& item : items) number(item);
  }
};

}  // namespace

void interpret_texts(Table& own, std::span<const std::size_t> plain_text, const Cluster& cluster,
                     Notices& notices) {
  std::vector<std::int32_t> is_text(own.columns.size(), 0);
  for (const std::size_t at : plain_text) is_text.at(at) = 1;
  Processes processes(cluster);
  processes.sum(is_text);
  std::vector<std::size_t> positions;
  for (std::size_t at = 0; at < is_text.size(); ++at) {
    if (is_text[at] == 0) continue;
    positions.push_back(at);
    Column& column = own.columns[at];
    if (column.kind != ColumnKind::category) column = as_categories(column);
  }
  interpret_texts(own, positions, notices, &processes);
}

Model boost_together(const Dataset& own, std::span<const std::uint32_t> row_numbers,
                     const Parameters& parameters, const FitOptions& options, const Cluster& cluster,
                     std::string& journal) {
  parameters.validate();
  if (options.validation && !parameters.takes_validation()) {
    fail(ErrorKind::usage, "validation rows cannot be used with these settings of n_estimators and cv");
  }
  Processes processes(cluster);
  BoostingJournal trees;
  if (JournalReader reader{journal}; !journal.empty()) visit_journal(trees, reader);
  try {
    Notices notices;
    const BoostingShare share{agree_on_schema(own, parameters, processes, notices), &processes, row_numbers,
                              &trees};
    Model model = fit_boosting(own, parameters, options, share);
    model.record.notices.insert(model.record.notices.begin(), notices.begin(), notices.end());
    return model;
  } catch (...) {
    JournalWriter writer;
    visit_journal(trees, writer);
    journal = std::move(writer.bytes);
    throw;
  }
}

ForestPart grow_trees(const Dataset& data, const Parameters& parameters, TreeRange range,
                      const Monitor& monitor, const Cluster* cluster) {
  parameters.validate();
  Model model(parameters);
  if (cluster != nullptr) {
    Processes processes(*cluster);
    model.schema = agree_on_schema(data, parameters, processes, model.record.notices);
  }
  return grow_forest_part(data, std::move(model), range, monitor);
}

Model join_trees_of_shares(std::vector<ForestPart> parts, std::uint64_t rows_in_table) {
  Model model(parts.at(0).model.parameters);
  model.schema = parts[0].model.schema;
  model.base = parts[0].model.base;
  model.record.notices = parts[0].model.record.notices;
  for (const ForestPart& part : parts) {
    model.record.rows += part.model.record.rows;
    model.record.fingerprint += part.model.record.fingerprint;
  }
  model.record.notices.push_back(
      fmt::format("The table is too large for one worker, so each tree was grown on a random share of about "
                  "{} of its {}. "
                  "The forest has no out-of-bag figures.",
                  fmt::group_digits(model.record.rows / parts.size()), counted(rows_in_table, "row")));
  take_trees(std::move(parts), model);
  return model;
}

}  // namespace hornbeam
