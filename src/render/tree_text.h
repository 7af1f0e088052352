// A tree as tables of text.
#pragma once

#include "hornbeam/grid.h"
#include "render/outline.h"
#include "render/wording.h"

namespace hornbeam {

// A row for each entry, indented by depth. A `terse` one leaves unsaid that missing values take the branch
// with the most rows, and carries a long list of levels on in further rows.
Grid tree_grid(const Outline& outline, const Wording& wording, bool terse = false);

// A row for each tip, with its rule: a line for each condition.
Grid leaf_grid(const Outline& outline, const Wording& wording);

// "90 rows, yes 83%", "12 rows, exposure 8.5": what is worth knowing of a node beside its prediction.
std::string describe_node(const Outline& outline, std::uint32_t node);

}  // namespace hornbeam
