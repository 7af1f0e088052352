// How figures and fitted models appear in a report.
#pragma once

#include <span>

#include "hornbeam/model.h"
#include "json.h"
#include "session.h"

namespace hornbeam::cli {

// A list of objects with `metric`, `rows` (such as "out-of-bag") and `value`.
Json figures_json(std::span<const Figure> figures);

// Refuses, before the work, an output that cannot hold a model.
void check_model_output(const Session& session);
// Saves the model if `-o` is given, then reports it: its summary and `more`, or the same facts as JSON.
void deliver_model(Session& session, const Model& model, const std::string& more = {});

}  // namespace hornbeam::cli
