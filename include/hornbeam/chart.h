// Charts of a model, as SVG. Each names its metric and its rows, and follows the rows' weights.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/predict.h"

namespace hornbeam {

struct ChartKind {
  std::string_view name;
  std::string_view help;
  bool needs_rows = false;
  bool takes_features = false;
};
std::span<const ChartKind> chart_kinds();

struct ChartRequest {
  std::string kind;
  const Dataset* data = nullptr;
  std::optional<Sample> sample;       // what those rows are to the model; by default it recognises its own
  std::vector<std::string> features;  // one or two; by default the most important
};

// A kind that is unknown, or that this model or request cannot give, is a usage error that says why.
std::string draw_chart(const Predictor& predictor, const ChartRequest& request,
                       const PredictOptions& options = {});

}  // namespace hornbeam
