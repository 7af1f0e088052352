// What the model file holds, in order, for the writer and the reader alike. docs/model-file.md specifies it.
//
// Saved files must open in every later release. So a field is only ever added at the end of its list, by a
// further call of `added`, and an enumeration only grows at its end. A field that
// changes predictions also needs a new version number, since earlier releases would skip it.
#pragma once

#include <map>
#include <string>

#include "hornbeam/model.h"
#include "hornbeam/settings.h"
#include "io/model_file/wire.h"

namespace hornbeam::wire {

constexpr ColumnKind last_of(const Reader& /*io*/, ColumnKind /*any*/) { return ColumnKind::category; }
constexpr DateOrder last_of(const Reader& /*io*/, DateOrder /*any*/) { return DateOrder::ymd; }
constexpr LabelType last_of(const Reader& /*io*/, LabelType /*any*/) { return LabelType::boolean; }
constexpr Learner last_of(const Reader& /*io*/, Learner /*any*/) { return Learner::boosting; }
constexpr Link last_of(const Reader& /*io*/, Link /*any*/) { return Link::exp; }
constexpr Sample last_of(const Reader& /*io*/, Sample /*any*/) { return Sample::test; }
constexpr Task last_of(const Reader& /*io*/, Task /*any*/) { return Task::regression; }

// `Parameters` by name, so that the file does not depend on its layout or on a release's defaults.
struct Estimator {
  Learner learner = Learner::tree;
  Task task = Task::classification;
  std::map<std::string, Value> settings;
};

void fields(auto& io, Is<Estimator> auto& it) { io(it.learner, it.task, it.settings); }

void fields(auto& io, Is<TextFormat> auto& it) { io(it.date_order, it.decimal); }

void fields(auto& io, Is<Feature> auto& it) {
  io(it.name, it.kind, it.column, it.levels, it.unit);
  io.added(it.format);
}

void fields(auto& io, Is<Schema> auto& it) {
  io(it.columns, it.named, it.features, it.exposure_column, it.target, it.weight, it.task, it.label_type,
     it.classes, it.absent_is_missing, it.missing_texts);
  io.added(it.date_target, it.target_format);
}

void fields(auto& io, Is<Projection::Term> auto& it) { io(it.feature, it.weight); }
void fields(auto& io, Is<Projection> auto& it) { io(it.terms, it.threshold); }

void fields(auto& io, Is<Equation::Term> auto& it) {
  io(it.feature, it.coefficient, it.if_missing, it.low, it.high);
}
void fields(auto& io, Is<Equation> auto& it) { io(it.intercept, it.terms); }

void fields(auto& io, Is<NodeStatistics> auto& it) {
  io(it.rows, it.exposure, it.impurity, it.deviance, it.risk, it.collapse_alpha, it.margin);
}

// The nodes with their covers are most of a file, and have a packed form of their own (nodes.cpp).
void packed_nodes(Writer& io, const Tree& tree);
void packed_nodes(Reader& io, Tree& tree);

void fields(auto& io, Is<Tree> auto& it) {
  packed_nodes(io, it);
  io(it.width, it.first_output, it.values, it.levels, it.projections, it.statistics, it.equations,
     it.sample_starts, it.samples);
}

void fields(auto& io, Is<Figure> auto& it) { io(it.metric, it.sample, it.value); }
void fields(auto& io, Is<Curve> auto& it) { io(it.metric, it.sample, it.values); }

void fields(auto& io, Is<PruningStep> auto& it) {
  io(it.alpha, it.leaves, it.training_loss, it.cv_loss, it.cv_standard_error);
}
void fields(auto& io, Is<Pruning> auto& it) { io(it.metric, it.path, it.alpha, it.full_tree); }

void fields(auto& io, Is<PermutationImportance> auto& it) { io(it.metric, it.mean, it.standard_error); }

void fields(auto& io, Is<Record> auto& it) {
  io(it.rows, it.notices, it.importances, it.figures, it.curves, it.pruning, it.oob_importance);
  io.added(it.fingerprint);
}

// The parameters come before this record, and the trees after it, so that they can be streamed.
void fields(auto& io, Is<Model> auto& it) {
  io(it.schema, it.trees_per_round, it.base, it.scale, it.link, it.record);
}

}  // namespace hornbeam::wire
