#pragma once

#include <dlfcn.h>
#include <fmt/format.h>

#include "yoke/error.hpp"

namespace yoke::cli {

/// It stays loaded.
class LoadedLibrary {
 public:
  LoadedLibrary(const char* file, std::string_view remedy) : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps it for each thread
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
