// A model in other people's languages. SQL, C and ONNX give the answers of `predict`, with missing values and
// the matching of levels; JSON shows everything that the model holds. docs/exports.md describes each.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/model.h"
#include "hornbeam/monitor.h"

namespace hornbeam {

std::string to_json(const Model& model, const Monitor& monitor = {});

struct SqlOptions {
  std::string table = "data";
  std::string dialect = "sqlite";  // or "postgresql" or "duckdb"
  std::string schema;              // the table's, where it is not the default one
  std::vector<std::string> keep;   // columns of the table, such as its key, to put before the answers
};

// One SELECT over the table, with a column `prediction` and one for each class's probability.
std::string to_sql(const Model& model, const SqlOptions& options = {}, const Monitor& monitor = {});

// One C99 source file, whose public names start with `prefix`.
std::string to_c(const Model& model, std::string_view prefix = "model", const Monitor& monitor = {});

// The bytes of an ONNX model. Oblique and model trees have no ONNX form, and are a usage error.
std::string to_onnx(const Model& model, const Monitor& monitor = {});

}  // namespace hornbeam
