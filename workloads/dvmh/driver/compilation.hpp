#pragma once

#include "driver/toolchain.hpp"

namespace yoke::dvmh {

/// Translates and compiles one source into `output`, in the way that the command line asks. It writes its intermediate
/// files to `folder`. Throws `CompileError` or `ToolFailed`.
void compile_source(const SourceArgument& source, const std::filesystem::path& output, const CommandLine& command,
                    const Toolchain& tools, const std::filesystem::path& folder);

}  // namespace yoke::dvmh
