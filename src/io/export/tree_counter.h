// An export of a large forest takes seconds, so it shows its progress and can be interrupted between trees.
#pragma once

#include "base/executor.h"
#include "hornbeam/model.h"

namespace hornbeam {

class TreeCounter {
 public:
  // `passes` is how often the export goes over each tree.
  TreeCounter(const Model& model, const Monitor& monitor, std::size_t passes = 1) : executor_(1, monitor) {
    executor_.begin_stage("Exporting the model", model.trees.size() * passes);
  }
  void count() {
    executor_.advance();
    executor_.checkpoint();
  }

 private:
  Executor executor_;
};

}  // namespace hornbeam
