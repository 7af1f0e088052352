// The process's standard streams and signals. A stopping signal ends the process from its handler, so a job
// stops at once even while it waits on a pipe; the handler first removes the unfinished output file.
#pragma once

#include <string>
#include <string_view>

#include "hornbeam/monitor.h"

namespace hornbeam::cli {

// Call once, first.
void prepare_process();
// Names the file that a stopping signal must remove; empty for none.
void remove_on_signal(const std::string& path);

bool stdout_is_terminal();
bool stderr_is_terminal();

// Returns false once the reader has closed the pipe; any other failure is an error. At a terminal, control
// codes other than line ends show as escapes.
bool write_stdout(std::string_view text);

// These go to standard error, always without control codes: whole lines, or one labelled line.
void print_remarks(std::string_view lines);
void print_notice(std::string_view text);
void print_error(std::string_view text);

// At a terminal, a bar that the next output erases. Elsewhere, a plain line every few seconds.
void show_progress(const Progress& progress);
void erase_progress();

}  // namespace hornbeam::cli
