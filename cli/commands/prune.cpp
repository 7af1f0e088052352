#include "hornbeam/prune.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "hornbeam/text.h"
#include "inputs.h"
#include "results.h"

namespace hornbeam::cli {
namespace {

Options options() {
  return join(
      {{input_argument("MODEL", "A saved tree."),
        {"--leaves", "N",
         "Keep so many leaves or, where no subtree of that size is on the pruning path, the next larger."},
        {"--ccp-alpha", "X",
         "Prune at this cost per leaf, as the pruning table lists it. 0 gives the full tree."},
        {.name = "--validation",
         .value = "FILE",
         .help = "Keep the smallest subtree with the least error on these rows (reduced-error pruning).",
         .path = PathUse::input},
        output_option("Where to save the pruned tree."),
        json_option()},
       labelled_options(),
       reading_options()});
}

Model pruned_on_validation(Session& session, const Model& model) {
  const Labelled validation = read_labelled(session, model.schema, *session.text("--validation"));
  session.report(fmt::format("Validation rows from {}.\n", terminal_safe(validation.description)));
  return prune_on_validation(model, validation.data, session.notices());
}

void check_flags(const Session& session) {
  if (std::ranges::count_if(std::array{"--leaves", "--ccp-alpha", "--validation"},
                            [&](const char* flag) { return session.has(flag); }) != 1) {
    usage_error("give one of --leaves, --ccp-alpha and --validation.");
  }
  for (const Option& option : join({labelled_options(), reading_options()})) {
    if (session.has(option.name) && !session.has("--validation"))
      usage_error(option.name + " applies only with --validation.");
  }
}

void run(Session& session) {
  const auto leaves = session.whole("--leaves", 1);
  const auto alpha = session.real("--ccp-alpha");
  check_flags(session);
  if (alpha && *alpha < 0) usage_error("--ccp-alpha cannot be negative.");
  check_model_output(session);
  const auto model = read_model(session);
  if (session.has("--validation")) {
    deliver_model(session, pruned_on_validation(session, *model));
    return;
  }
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
    .examples = {"prune tree.hb --leaves 5 -o small.hb", "prune tree.hb --ccp-alpha 0.002 -o small.hb",
                 "prune tree.hb --validation check.csv -o small.hb"},
    .options = options,
    .run = run,
});

}  // namespace
}  // namespace hornbeam::cli
