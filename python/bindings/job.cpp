#include "bindings.h"

namespace hornbeam::python {

void warn(const Notices& notices) {
  if (!notices.empty()) nb::module_::import_("hornbeam._notices").attr("warn")(notices);
}

Job::Job(const JobSettings& settings)
    : verbose_(settings.second),
      options_{.n_jobs = settings.first,
               .monitor = [this](const Progress& progress) { return report(progress); },
               .notices = &notices_} {}

Job::~Job() {
  try {
    close_bar();
  } catch (nb::python_error& error) {
    error.discard_as_unraisable("closing the progress bar");
  }
}

bool Job::report(const Progress& progress) {
  const nb::gil_scoped_acquire acquired;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!bar_) bar_ = nb::module_::import_("hornbeam._progress").attr("ProgressBar")(verbose_);
    bar_.attr("update")(progress.stage, progress.done, progress.total, progress.detail);
    return true;
  } catch (const nb::python_error&) {
    interruption_ = std::current_exception();
    return false;
  }
}

void Job::close_bar() {
  if (bar_) std::exchange(bar_, nb::object()).attr("close")();
}

void Job::raise_interruption() {
  if (interruption_) std::rethrow_exception(interruption_);
}

void Job::finish() {
  // The work may have ended before it noticed the request to stop, which must not be lost.
  raise_interruption();
  close_bar();
  warn(notices_);
}

}  // namespace hornbeam::python
