// What a model knows of its training table: enough to find its features in any later table, and to speak of
// them in the user's words.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/table.h"
#include "hornbeam/task.h"

namespace hornbeam {

enum class LabelType : std::uint8_t { text, integer, boolean };

struct Feature {
  std::string name;
  ColumnKind kind = ColumnKind::number;
  std::uint32_t column = 0;         // position among the training table's columns
  std::vector<std::string> levels;  // in an order that depends on their texts alone
  std::string unit;                 // empty where training's numbers were bare
  TextFormat format;                // for a later table whose own cells leave it open
};

struct Schema {
  std::vector<std::string> columns;  // all that training was given, with the exposure and any left out
  bool named = true;
  std::vector<Feature> features;
  std::optional<std::uint32_t> exposure_column;  // position in `columns`
  std::string target;
  std::optional<std::string> weight;  // the weight column's name, where it had one
  Task task = Task::regression;
  LabelType label_type = LabelType::text;
  std::vector<std::string> classes;        // ascending: by value for integers and booleans, else by bytes
  bool absent_is_missing = false;          // in a sparse column, as a model imported from XGBoost has it
  std::vector<std::string> missing_texts;  // named by the user in training, beyond the usual spellings
  bool date_target = false;                // so predictions are dates too, as seconds since 1970
  TextFormat target_format;
};

// The numbers or dates that the schema's missing texts spell, such as -999, in ascending order. A cell of the
// feature that holds one is missing, however it is written or stored. A category feature has none.
std::vector<double> missing_values(const Schema& schema, const Feature& feature);

}  // namespace hornbeam
