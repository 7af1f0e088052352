#include "hornbeam/sparse_rows.h"

#include <algorithm>
#include <vector>

#include "predict/engine.h"
#include "predict/link.h"

namespace hornbeam {
namespace {

// With a larger share of its cells listed, a matrix is not worth packing the chains for.
constexpr double kMostDensity = 0.05;
constexpr double kNanosecondsABlock = 2e6;
constexpr std::size_t kMostRowsInABlock = 1024;

bool is_well_formed(const SparseRows& rows) {
  const auto is_column = [&](std::int32_t column) { return static_cast<std::uint32_t>(column) < rows.width; };
  return rows.rows() > 0 && rows.starts.front() == 0 && std::ranges::is_sorted(rows.starts) &&
         std::ssize(rows.columns) == rows.starts.back() && rows.values.size() == rows.columns.size() &&
         std::ranges::all_of(rows.columns, is_column);
}

}  // namespace

bool takes_bare_numbers(const Schema& schema) {
  const auto is_number = [](const Feature& feature) { return feature.kind == ColumnKind::number; };
  return !schema.exposure_column && schema.missing_texts.empty() &&
         std::ranges::all_of(schema.features, is_number);
}

bool try_predict(const Predictor& predictor, const SparseRows& rows, std::span<double> out,
                 const PredictOptions& options) {
  const Model& model = predictor.model();
  const std::size_t width = predictor.width();
  check_size(out.size(), rows.rows() * width);
  const auto count = static_cast<double>(rows.rows());
  if (rows.width != model.schema.columns.size() ||
      static_cast<double>(rows.columns.size()) > kMostDensity * count * static_cast<double>(rows.width))
    return false;
  const std::optional<Chains>& chains = predictor.engine().chains();
  if (!chains || !is_well_formed(rows)) return false;
  const double nanoseconds = chains->nanoseconds(rows);
  if (nanoseconds > chains->nanoseconds_as_table(rows)) return false;
  const auto prompt = static_cast<std::size_t>(kNanosecondsABlock * count / (nanoseconds + 1)) + 1;
  const BlockPlan plan{rows.rows(), std::min(prompt, kMostRowsInABlock), nanoseconds / count, "Scoring"};
  for_each_block(plan, options, [&](const RowBlock& block) {
    std::vector<double> sums(block.count * model.outputs());
    chains->add(rows, block.begin, block.count, sums.data());
    sums_to_raw(model, sums);
    apply_link(model, sums, out.subspan(block.begin * width, block.count * width));
  });
  return true;
}

}  // namespace hornbeam
