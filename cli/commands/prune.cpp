#include "hornbeam/prune.h"

#include <fmt/format.h>

#include "hornbeam/text.h"
#include "inputs.h"
#include "results.h"

namespace hornbeam::cli {
namespace {

Options options() {
  return {input_argument("MODEL", "A saved tree."),
          {"--leaves", "N",
           "Keep so many leaves or, where no subtree of that size is on the pruning path, the next larger."},
          {"--ccp-alpha", "X",
           "Prune at this cost per leaf, as the pruning table lists it. 0 gives the full tree."},
          output_option("Where to save the pruned tree."),
          json_option()};
}

void run(Session& session) {
  const auto leaves = session.whole("--leaves", 1);
  const auto alpha = session.real("--ccp-alpha");
  if (leaves.has_value() == alpha.has_value()) usage_error("give one of --leaves and --ccp-alpha.");
  if (alpha && *alpha < 0) usage_error("--ccp-alpha cannot be negative.");
  check_model_output(session);
  const auto model = read_model(session);
  const Model pruned = leaves ? prune_to_leaves(*model, *leaves) : prune_to_alpha(*model, *alpha);
  const std::size_t kept = pruned.trees.front().leaf_count();
  if (leaves && kept != *leaves) {
    session.notices().push_back(
        fmt::format("No subtree on the pruning path has {}; this one, the {}, has {}.",
                    counted(*leaves, "leaf", "leaves"), kept > *leaves ? "next larger" : "largest", kept));
  }
  deliver_model(session, pruned);
}

const Registration kPrune({
    .name = "prune",
    .order = 31,
    .summary = "Cut a saved tree to another size, without refitting",
    .details = "A saved tree keeps its unpruned nodes, so the result may also be larger. "
               "'hornbeam show MODEL --format summary' lists the sizes.",
    .examples = {"prune tree.hb --leaves 5 -o small.hb", "prune tree.hb --ccp-alpha 0.002 -o small.hb"},
    .options = options,
    .run = run,
});

}  // namespace
}  // namespace hornbeam::cli
