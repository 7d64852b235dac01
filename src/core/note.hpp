#pragma once

#include <cstdio>
#include <string>

#include "yoke/device.hpp"

namespace yoke::detail {

using NoteSink = decltype(DeviceOptions::on_note);

/// Passes a notice to the user: see `DeviceOptions::on_note`.
inline void note(const NoteSink& on_note, const std::string& text) {
  if (on_note) return on_note(text);
  std::fputs(("yoke: " + text + '\n').c_str(), stderr);
}

}  // namespace yoke::detail
