#pragma once

#include <dlfcn.h>
#include <fmt/format.h>

#include "yoke/error.hpp"

namespace yoke::cli {

/// A shared library that is loaded at run time and never unloaded. Calls throw `IoError`.
class LoadedLibrary {
 public:
  /// If `file` cannot be loaded, the error message ends with `remedy`.
  LoadedLibrary(const char* file, std::string_view remedy) : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps dlerror's text per thread
    if (!handle_) throw IoError(fmt::format("{}; {}", dlerror(), remedy));
  }

  template <class Function>
  Function* find(const char* name) const {
    void* function = dlsym(handle_, name);
    if (!function) throw IoError(dlerror());  // NOLINT(concurrency-mt-unsafe): likewise
    return reinterpret_cast<Function*>(function);
  }

 private:
  void* handle_;
};

}  // namespace yoke::cli
