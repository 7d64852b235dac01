#pragma once

// Kernels in a shared library, which a server's operator loads:
//
//     YOKE_PLUGIN(registry) { registry.add(saxpy, {.plan = plan_saxpy, .cpu = saxpy_on_cpu}); }

#include <cstdint>
#include <string>

#include "yoke/export.h"
#include "yoke/registry.hpp"
#include "yoke/team.hpp"

/// What a plugin's one entry point, `yoke_plugin`, returns. The version comes first in every release.
struct YokePlugin {
  std::uint32_t version;
  void (*add_kernels)(yoke::Registry& registry);
};

namespace yoke {

inline constexpr std::uint32_t plugin_version = 1;

/// Adds a plugin's kernels. It is trusted as the program's own code is, and stays loaded.
///
/// Throws `IoError` if the file cannot be loaded, is no plugin, is of a version that this release does not know, or
/// fails to add its kernels, as when a name is taken.
YOKE_API void load_plugin(const std::string& path, Registry& registry);

}  // namespace yoke

// NOLINTBEGIN(bugprone-macro-parentheses): the parameter is a name
#define YOKE_PLUGIN(registry)                                                   \
  static void yoke_add_kernels(yoke::Registry&);                                \
  extern "C" [[gnu::visibility("default")]] const YokePlugin* yoke_plugin() {   \
    static constexpr YokePlugin plugin{yoke::plugin_version, yoke_add_kernels}; \
    return &plugin;                                                             \
  }                                                                             \
  static void yoke_add_kernels(yoke::Registry& registry)
// NOLINTEND(bugprone-macro-parentheses)
