// The module's entry point, and the one translation of errors.
#include "bindings.h"

namespace hornbeam::python {
namespace {

std::vector<void (*)(nb::module_&)>& registered() {
  static std::vector<void (*)(nb::module_&)> binders;
  return binders;
}

PyObject* exception_type(ErrorKind kind) {
  if (kind == ErrorKind::file) return PyExc_OSError;
  if (kind == ErrorKind::interrupted) return PyExc_KeyboardInterrupt;
  return PyExc_ValueError;
}

// nanobind itself turns std::bad_alloc into MemoryError.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // Formatting replaces invalid UTF-8, which a file's name may hold.
    PyErr_Format(exception_type(error.kind()), "%s", error.what());
  }
}

}  // namespace

Bindings::Bindings(void (*bind)(nb::module_&)) { registered().push_back(bind); }

}  // namespace hornbeam::python

NB_MODULE(_core, module) {
  module.doc() = "The compiled part of Hornbeam. It is private: use the names in `hornbeam`.";
  module.attr("version") = HORNBEAM_VERSION;
  // A model that a daemon thread or a notebook still holds at exit is no fault.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(&hornbeam::python::translate);
  for (const auto bind : hornbeam::python::registered()) bind(module);
}
