#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "common/checkpoint_format.hpp"
#include "yoke/align/alignment.hpp"

namespace yoke::align {

/// The file of an alignment job's checkpoint, in the format that docs/align-formats.md describes. It grows by whole
/// blocks, so a job that is killed at any moment leaves a file that can be used. It is locked while this object lives.
class HitJournal {
 public:
  /// Identifies the job that a journal belongs to.
  struct Identity {
    files::Checksum options = 0;
    files::Checksum targets = 0;
  };
  /// A stored hit has no sequences. This `target_index` marks one whose target is empty.
  static constexpr std::size_t no_target = SIZE_MAX;
  using TakeQuery = std::function<void(files::Checksum records, std::span<Hit> hits)>;

  /// Opens or creates the file, and passes each query that it holds to `take`. Throws `BadInput` if it is another
  /// job's.
  HitJournal(std::string path, Identity identity, const TakeQuery& take);

  /// Adds a hit of the current query.
  void add(const Hit& hit);
  /// Ends the current query, whose records have this checksum.
  void end_query(files::Checksum records);
  /// Appends the queries that have been ended to the file. Throws `IoError`.
  void write();

 private:
  /// Reads the file, and returns the size of the part that is whole.
  std::uint64_t read(Identity identity, const TakeQuery& take) const;
  void append(std::string_view bytes) const;
  [[noreturn]] void fail() const;

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string current_hits_;
  std::uint32_t current_count_ = 0;
  std::string block_;
};

}  // namespace yoke::align
