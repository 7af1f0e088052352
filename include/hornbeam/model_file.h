// The model file, which docs/model-file.md specifies. The program, the library and pickles all hold these
// bytes. They do not depend on the number of threads: `n_jobs` and `verbose` are not saved.
//
// Loading trusts nothing. What it returns has passed `check_model`; anything else is an error of kind `data`.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "hornbeam/model.h"
#include "hornbeam/monitor.h"
#include "hornbeam/output_file.h"

namespace hornbeam {

std::string to_bytes(const Model& model, const Monitor& monitor = {});
// `source` is what messages call the bytes.
Model from_bytes(std::string_view bytes, std::string_view source = "the input", const Monitor& monitor = {});

// Streams the model into an open file, which the caller commits.
void write_model(const Model& model, OutputFile& file, const Monitor& monitor = {});
void save_model(const Model& model, const std::filesystem::path& path, const Monitor& monitor = {});
// The path may be a pipe, such as /dev/stdin.
Model load_model(const std::filesystem::path& path, const Monitor& monitor = {});

// Throws an error of kind `data` unless the model keeps every invariant of schema.h, tree.h and model.h, on
// which scoring, drawing and exporting rely without checking again.
void check_model(const Model& model);

}  // namespace hornbeam
