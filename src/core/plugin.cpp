#include "yoke/plugin.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "core/c_status.hpp"

namespace yoke {
namespace {

/// Returns the function that registers the library's kernels. C and Fortran plugins export `yoke_plugin_v1`, and C++
/// plugins export `yoke_plugin`.
std::function<void(Registry&)> entry_point(void* library, const std::string& path) {
  if (const auto entry = reinterpret_cast<decltype(&yoke_plugin_v1)>(dlsym(library, "yoke_plugin_v1"))) {
    return [entry](Registry& registry) {
      detail::call_checked([&] { return entry(reinterpret_cast<yoke_registry*>(&registry)); });
    };
  }
  const auto entry = reinterpret_cast<const YokePlugin* (*)()>(dlsym(library, "yoke_plugin"));
  if (!entry) {
    throw IoError(fmt::format("{} is no plugin: define YOKE_PLUGIN in C++, or yoke_plugin_v1 in C or Fortran", path));
  }
  const YokePlugin& plugin = *entry();
  if (plugin.version != plugin_version) {
    throw IoError(
        fmt::format("{} is a plugin of version {}, and this release loads version {}; build it against this release",
                    path, plugin.version, plugin_version));
  }
  return plugin.add_kernels;
}

}  // namespace

void load_plugin(const std::string& path, Registry& registry) {
  const auto refusal = [&](const char* cause) {
    return IoError(fmt::format("cannot load the plugin {}: {}", path, cause));
  };
  // Make the path absolute. Given a bare name, `dlopen` would search the library path.
  const std::string file = path.starts_with('/') ? path : std::string(std::filesystem::current_path() / path);
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) throw refusal(dlerror());  // NOLINT(concurrency-mt-unsafe): glibc's message is thread-local
  const std::function<void(Registry&)> add_kernels = entry_point(library, path);
  try {
    add_kernels(registry);
  } catch (const std::exception& error) {
    throw refusal(error.what());
  }
}

}  // namespace yoke
