// The entry point of the extension module `yoke._native`.

#include "bindings.hpp"
#include "values.hpp"

namespace yoke::python {
namespace {

/// Translates a `yoke::Error` into the Python exception for its code.
void raise_in_python(const std::exception_ptr& thrown, void* /*context*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object type =
        nb::module_::import_("yoke._errors").attr("BY_CODE")[nb::int_(static_cast<int>(error.code()))];
    PyErr_SetObject(type.ptr(), as_text(error.what()).ptr());
  }
}

}  // namespace
}  // namespace yoke::python

NB_MODULE(_native, module) {  // NOLINT: nanobind's own code
  using namespace yoke::python;
  nb::set_leak_warnings(false);  // daemon threads keep their objects at exit
  nb::register_exception_translator(raise_in_python);
  module.attr("version") = YOKE_VERSION;
  bind_events(module);
  bind_devices(module);
  bind_align(module);
  bind_phylo(module);
  bind_heat(module);
  bind_solvate(module);
}
