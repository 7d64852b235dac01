#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace yoke::testing {

/// The MPI tests are skipped under the sanitizers, which report errors inside Open MPI.
inline constexpr bool has_mpirun = !std::string_view(YOKE_MPIRUN).empty() && std::string_view(YOKE_SANITIZE).empty();

/// Returns a script that runs `command` on `ranks` MPI ranks.
inline std::string mpirun(int ranks, std::string_view command) {
  // Without odls_base_sigkill_timeout, a failed job takes up to two more seconds to exit.
  return fmt::format(
      "exec '{}' --allow-run-as-root --oversubscribe --bind-to none --mca odls_base_sigkill_timeout 0 -n {} {}",
      YOKE_MPIRUN, ranks, command);
}

}  // namespace yoke::testing
