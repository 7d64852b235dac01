// A plugin that claims a later version of the plugin interface, and must be refused.

#include "yoke/plugin.hpp"

extern "C" YOKE_API const YokePlugin* yoke_plugin() {
  static constexpr YokePlugin plugin{.version = 1000};
  return &plugin;
}
