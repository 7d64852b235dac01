#pragma once

#include <array>

namespace yoke::dvmh {

/// The functions of the C library that the linker redirects to `system_calls.cpp`, and `main`.
inline constexpr std::array wrapped_functions{
    "main",   "exit",  "open",       "mkostemp", "close",       "read",       "write",     "writev",        "lseek",
    "fstat",  "stat",  "lstat",      "access",   "isatty",      "fcntl",      "ftruncate", "unlink",        "remove",
    "rename", "link",  "symlink",    "chmod",    "system",      "waitpid",    "getenv",    "clock_gettime", "getrusage",
    "time",   "clock", "getentropy", "getpid",   "gethostname", "posix_spawn"};

}  // namespace yoke::dvmh
