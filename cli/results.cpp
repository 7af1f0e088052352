#include "results.h"

#include <fmt/format.h>

#include "hornbeam/render.h"
#include "hornbeam/settings.h"
#include "hornbeam/text.h"

namespace hornbeam::cli {
namespace {

struct ValueJson {
  Json operator()(std::monostate) const { return {}; }
  Json operator()(const std::map<std::string, double>& mapping) const {
    Json object = Json::object();
    for (const auto& [key, number] : mapping) object.set(key, number);
    return object;
  }
  Json operator()(const auto& value) const { return value; }
};

Json settings_json(const Parameters& parameters) {
  Json object = Json::object();
  for (const Setting* setting : settings_of(parameters.learner, parameters.task)) {
    if (setting->saved) object.set(setting->name, std::visit(ValueJson{}, setting->get(parameters)));
  }
  return object;
}

Json features_json(const Model& model) {
  const Record& record = model.record;
  Json list = Json::array();
  for (std::size_t i = 0; i < model.schema.features.size(); ++i) {
    const Feature& feature = model.schema.features[i];
    const char* kind = feature.kind == ColumnKind::date ? "date" : "number";
    Json item = Json::object(
        {{"name", feature.name}, {"kind", feature.kind == ColumnKind::category ? "category" : kind}});
    if (i < record.importances.size()) item.set("importance", record.importances[i]);
    if (const auto& shuffled = record.oob_importance) {
      item.set("oob_importance", Json::object({{"metric", shuffled->metric},
                                               {"mean", shuffled->mean[i]},
                                               {"standard_error", shuffled->standard_error[i]}}));
    }
    list.push(std::move(item));
  }
  return list;
}

Json pruning_json(const Pruning& pruning) {
  Json path = Json::array();
  for (const PruningStep& step : pruning.path) {
    path.push(Json::object({{"alpha", step.alpha},
                            {"leaves", step.leaves},
                            {"training_loss", step.training_loss},
                            {"cv_loss", step.cv_loss},
                            {"cv_standard_error", step.cv_standard_error}}));
  }
  return Json::object({{"metric", pruning.metric}, {"alpha", pruning.alpha}, {"path", path}});
}

Json model_json(const Model& model) {
  std::size_t leaves = 0;
  for (const Tree& tree : model.trees) leaves += tree.leaf_count();
  Json object = Json::object({{"model", name_of(model.parameters.learner)},
                              {"task", name_of(model.schema.task)},
                              {"target", model.schema.target},
                              {"rows", model.record.rows},
                              {"trees", model.trees.size()},
                              {"leaves", leaves}});
  if (model.trees.size() == 1) object.set("depth", model.trees.front().depth());
  if (model.schema.task == Task::classification) object.set("classes", model.schema.classes);
  object.set("figures", figures_json(model.record.figures));
  object.set("features", features_json(model));
  if (model.record.pruning) object.set("pruning", pruning_json(*model.record.pruning));
  Json curves = Json::array();
  for (const Curve& curve : model.record.curves) {
    curves.push(
        Json::object({{"metric", curve.metric}, {"rows", name_of(curve.sample)}, {"values", curve.values}}));
  }
  object.set("curves", std::move(curves));
  object.set("settings", settings_json(model.parameters));
  return object;
}

}  // namespace

Json figures_json(std::span<const Figure> figures) {
  Json list = Json::array();
  for (const Figure& figure : figures) {
    list.push(
        Json::object({{"metric", figure.metric}, {"rows", name_of(figure.sample)}, {"value", figure.value}}));
  }
  return list;
}

void check_model_output(const Session& session) {
  session.check_output_ending(".hb");
  if (session.has("--output") && session.writes_to_terminal())
    usage_error("a model is not text. Give -o a file, or pipe the output.");
}

void deliver_model(Session& session, const Model& model, const std::string& more) {
  if (session.has("--output")) session.save(model);
  if (session.wants_json()) {
    Json object = model_json(model);
    object.set("output", session.output_path());
    session.report_json(std::move(object));
    return;
  }
  session.report(summary(model) + more);
  if (const auto& path = session.output_path())
    session.report(fmt::format("\nSaved the model to {}.\n", terminal_safe(*path)));
  if (!session.has("--output"))
    session.notices().emplace_back("The model was not saved. Add -o FILE to keep it.");
}

}  // namespace hornbeam::cli
