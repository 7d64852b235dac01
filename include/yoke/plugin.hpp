#pragma once

// A plugin is a shared library that adds kernels to a program or a server. Define its entry point with:
//
//     YOKE_PLUGIN(registry) { registry.add(saxpy, {.plan = plan_saxpy, .cpu = saxpy_on_cpu}); }

#include <cstdint>
#include <string>

#include "yoke/export.h"
#include "yoke/registry.hpp"
#include "yoke/team.hpp"

/// What a C++ plugin's entry point, `yoke_plugin`, returns. `version` stays the first member in every release.
struct YokePlugin {
  std::uint32_t version;
  void (*add_kernels)(yoke::Registry& registry);
};

namespace yoke {

/// The version of the plugin interface that this release builds and loads.
inline constexpr std::uint32_t plugin_version = 1;

/// Loads the plugin at `path` and adds its kernels to `registry`. The plugin runs with the program's full privileges,
/// and is never unloaded.
///
/// Throws `IoError` if the file cannot be loaded, is not a plugin, has another `plugin_version`, or fails to add its
/// kernels, for example because a name is taken.
YOKE_API void load_plugin(const std::string& path, Registry& registry);

}  // namespace yoke

/// Defines a plugin's entry point. Follow it with a function body that adds kernels to `registry`.
// NOLINTBEGIN(bugprone-macro-parentheses): the parameter is a name
#define YOKE_PLUGIN(registry)                                                   \
  static void yoke_add_kernels(yoke::Registry&);                                \
  extern "C" [[gnu::visibility("default")]] const YokePlugin* yoke_plugin() {   \
    static constexpr YokePlugin plugin{yoke::plugin_version, yoke_add_kernels}; \
    return &plugin;                                                             \
  }                                                                             \
  static void yoke_add_kernels(yoke::Registry& registry)
// NOLINTEND(bugprone-macro-parentheses)
