#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace yoke::testing {

/// Open MPI does not run clean under the sanitizers.
inline constexpr bool has_mpirun = !std::string_view(YOKE_MPIRUN).empty() && std::string_view(YOKE_SANITIZE).empty();

inline std::string mpirun(int ranks, std::string_view command) {
  // By default a failed job lingers for up to two seconds.
  return fmt::format(
      "exec '{}' --allow-run-as-root --oversubscribe --bind-to none --mca odls_base_sigkill_timeout 0 -n {} {}",
      YOKE_MPIRUN, ranks, command);
}

}  // namespace yoke::testing
