// A model in other people's languages. SQL, C and ONNX give the answers of `predict`, with missing values and
// the matching of levels; JSON shows everything that the model holds. docs/exports.md describes each.
#pragma once

#include <string>
#include <string_view>

#include "hornbeam/model.h"

namespace hornbeam {

std::string to_json(const Model& model);

// One SELECT over `table`, with a column `prediction` and one for each class's probability. The dialect is
// "sqlite", "postgresql" or "duckdb".
std::string to_sql(const Model& model, std::string_view table = "data", std::string_view dialect = "sqlite");

// One C99 source file, whose public names start with `prefix`.
std::string to_c(const Model& model, std::string_view prefix = "model");

// The bytes of an ONNX model. Oblique and model trees have no ONNX form, and are a usage error.
std::string to_onnx(const Model& model);

}  // namespace hornbeam
