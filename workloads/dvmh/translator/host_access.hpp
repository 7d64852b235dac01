#pragma once

// Lets sequential statements use distributed arrays.
//
// A distributed array keeps its declaration, and that storage is the host's copy. Its pages cost no memory until they
// are touched. Before a statement, the elements that it reads are fetched there. Those that it writes are marked, and
// go to the devices before the next loop.

#include "translator/parallel_loop.hpp"

namespace yoke::dvmh {

/// The calls around one statement.
struct HostAccess {
  std::vector<std::string> before;
  std::vector<std::string> after;
};

HostAccess host_access(const Statement& statement, Analyses& analyses);
/// Returns the calls before a construct such as WHERE, inside which no call may stand.
std::vector<std::string> host_access_before(std::span<const Statement> construct, Analyses& analyses);

/// Returns the linker symbol that says that an external procedure maps its dummy at this position.
std::string mapped_dummy_marker(const std::string& procedure, std::size_t position);
/// Returns the linker symbol that says that some unit uses this array of a COMMON block without a directive.
std::string plain_common_marker(const Symbol& array);

}  // namespace yoke::dvmh
