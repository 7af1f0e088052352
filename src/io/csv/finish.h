// From a reader's builders to columns, either as the file itself suggests or as a model knows them.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/interpret.h"
#include "hornbeam/schema.h"
#include "io/csv/reader.h"

namespace hornbeam::csv {

// One column that is being read. It lasts from batch to batch.
struct Wanted {
  std::size_t position = 0;
  std::string name;
  bool as_levels = false;            // the user has asked for categories
  const Feature* feature = nullptr;  // what the model knows of it, if anything
  // The target. Among classes no text is a stray word, and an unknown one is for the caller to refuse.
  bool is_label = false;

  std::optional<LevelMatcher> matcher;
  Misfits misfits;
  std::size_t fitting = 0;
  Notices notices;
  bool dropped_na = false;

  Request request() const;
};

// The column at `witness` is read only to tell totals from rows.
void plan_columns(Reader& reader, std::span<const Wanted> wanted,
                  std::optional<std::size_t> witness = std::nullopt);

// The rows that were read since the last call, with one column for each that is wanted.
Table take_table(Reader& reader, std::span<Wanted> wanted);

// The reader's notices and the columns'.
Notices notices_of(const Reader& reader, std::span<const Wanted> wanted);

// A schema's features, and then its exposure, which `exposure` is set to describe.
std::vector<Wanted> wanted_for(const Reader& reader, const Schema& schema, Feature& exposure);

// The options for a file that a model reads: those given, and the texts that were missing in training.
CsvOptions options_for(const Schema& schema, CsvOptions given);

}  // namespace hornbeam::csv
