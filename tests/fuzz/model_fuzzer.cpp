// No file may crash, hang or exhaust the loader, or anything that then uses the model. The input is a model
// file whose checksum is put right first, so that mutations reach the checks behind it.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "hornbeam/error.h"
#include "hornbeam/explain.h"
#include "hornbeam/export.h"
#include "hornbeam/model_file.h"
#include "hornbeam/predict.h"
#include "hornbeam/prune.h"
#include "hornbeam/render.h"
#include "support/model_bytes.h"

namespace hornbeam {
namespace {

// A clear refusal is a fine answer to a strange model.
template <class Use>
void attempt(const Use& use) {
  try {
    use();
  } catch (const Error&) {
    return;
  }
}

Table rows_for(const Schema& schema, std::size_t rows) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<double> samples{
      0, 1, -1, 0.5, 40, 1e9, kInfinity, -kInfinity, std::numeric_limits<double>::quiet_NaN()};
  Table table{.named = schema.named};
  for (const std::string& name : schema.columns)
    table.columns.push_back(Column::numbers(name, std::vector<double>(rows, 1)));
  for (const Feature& feature : schema.features) {
    std::vector<double> numbers(rows);
    std::vector<std::int32_t> codes(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t pick = row / (feature.column % 5 + 1);
      numbers[row] = samples[pick % samples.size()];
      codes[row] = static_cast<std::int32_t>(pick % (feature.levels.size() + 1)) - 1;
    }
    Column& column = table.columns[feature.column];
    column = feature.kind == ColumnKind::category ? Column::categories(feature.name, codes, feature.levels)
                                                  : Column::numbers(feature.name, numbers);
    column.kind = feature.kind;
  }
  return table;
}

void score(const Predictor& predictor) {
  // Enough rows that the packed engines take over from the plain walk.
  const Table many = rows_for(predictor.model().schema, 300);
  const Table few = rows_for(predictor.model().schema, 9);
  const PredictOptions options{.n_jobs = 1};
  attempt([&] { predictor.predict(many, options); });
  std::vector<std::int32_t> leaves(few.rows() * predictor.model().trees.size());
  attempt([&] { predictor.apply(few, leaves, options); });
  std::vector<double> shares(few.rows() * few.columns.size() * explained_width(predictor.model()));
  attempt([&] { Explainer(predictor).shap_values(few, shares, options); });
}

void show(const Model& model) {
  const TreeView first{.tree = 0};
  attempt([&] { summary(model); });
  attempt([&] { to_text(model, first); });
  attempt([&] { to_rules(model, first); });
  attempt([&] { to_svg(model, first); });
  attempt([&] { to_dot(model, first); });
}

void send_abroad(const Model& model) {
  attempt([&] { to_json(model); });
  attempt([&] { to_sql(model); });
  attempt([&] { to_c(model); });
  attempt([&] { to_onnx(model); });
}

}  // namespace
}  // namespace hornbeam

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hornbeam;
  const std::string unchecked(reinterpret_cast<const char*>(data), size - std::min<std::size_t>(size, 4));
  std::shared_ptr<const Model> model;
  attempt([&] { model = std::make_shared<const Model>(from_bytes(testing::with_checksum(unchecked))); });
  if (!model) return 0;
  const std::string saved = to_bytes(*model);
  if (to_bytes(from_bytes(saved)) != saved) std::abort();
  score(Predictor(model));
  show(*model);
  send_abroad(*model);
  attempt([&] { summary(prune_to_leaves(*model, 2)); });
  attempt([&] { summary(prune_to_alpha(*model, 0.01)); });
  return 0;
}
