// The parameter table as flags. In each function, `names` picks settings, and no names mean all.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arguments.h"
#include "hornbeam/parameters.h"

namespace hornbeam::cli {

using SettingNames = std::vector<std::string_view>;

// The flags of the learner, for either task.
Options setting_options(Learner learner, const SettingNames& names = {});

// The defaults with the given flags applied, and checked. Columns are named as the user typed them.
Parameters parameters_from(const Arguments& arguments, Learner learner, Task task,
                           const SettingNames& names = {});

// The task that takes more of the given flags, as regression does `--exposure`; nothing on a tie.
std::optional<Task> task_implied_by_flags(const Arguments& arguments, Learner learner);

// The column that `--cv` names, where it is not a number of folds.
std::optional<std::string> fold_column(const Arguments& arguments);

}  // namespace hornbeam::cli
