#pragma once

#include <string>
#include <string_view>

namespace yoke::text {

/// Throws `IoError` with the text of `errno`, as in "cannot open x.fa: Permission denied".
[[noreturn]] void throw_io_error(std::string_view verb, const std::string& name);

/// Throws `IoError`, which calls the file `name`.
void write_all(int descriptor, std::string_view bytes, const std::string& name);

}  // namespace yoke::text
