#pragma once

namespace yoke::cli {

/// Makes the process name the kernel on standard error, if one crashes it or calls `exit`.
void report_crashing_kernels();

}  // namespace yoke::cli
