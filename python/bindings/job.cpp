#include <chrono>
#include <thread>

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

// Python ends a daemon thread that asks for the GIL during shutdown by unwinding its stack, which C++ turns
// into an abort. So such a thread waits here for the process to end, as it does in Python 3.14.
void Job::wait_if_python_has_ended() const {
  while (python_was_running_ && Py_IsInitialized() == 0) std::this_thread::sleep_for(std::chrono::hours(1));
}

void Job::run(const std::function<void()>& work) {
  std::exception_ptr failure;
  {
    const nb::gil_scoped_release released;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    wait_if_python_has_ended();
  }
  // Even where the work ended before it noticed the request to stop, that request must not be lost.
  if (interruption_) std::rethrow_exception(interruption_);
  if (failure) std::rethrow_exception(failure);
  close_bar();
  warn(notices_);
}

bool Job::report(const Progress& progress) {
  wait_if_python_has_ended();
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

}  // namespace hornbeam::python
