// The trees of the ONNX export. `TreeEnsembleRegressor`, which every runtime has, compares in double
// precision but returns only floats. So it is asked which value each tree reaches, a whole number that a
// float holds exactly, and the values are then gathered and added as doubles.
#pragma once

#include <string>

#include "hornbeam/model.h"
#include "hornbeam/monitor.h"
#include "io/export/onnx_graph.h"

namespace hornbeam::onnx {

// `rows` has a double for each of the schema's columns: a number or NaN, or a level's position + 1, or 0.
// Returns rows × outputs sums of leaf values.
std::string add_trees(Graph& graph, const Model& model, const std::string& rows, const Monitor& monitor);

}  // namespace hornbeam::onnx
