#include "io/hit_journal.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <utility>

#include "yoke/align/align.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

using files::chars_of, files::Checksum;

constexpr files::CheckpointFormat journal_format{"yoke align", "YOKEALGN", 1};

struct BlockHeader {
  std::uint64_t bytes;
  Checksum checksum;
  std::uint32_t unused;
};

/// The bytes of a hit in the file. Its CIGAR follows.
struct StoredHit {
  std::uint64_t target_index;
  Significance significance;
  std::int32_t score;
  std::array<std::uint32_t, 4> ranges;
  std::uint32_t cigar_runs;
  std::int16_t score_scale;
  Strand strand;
  std::int8_t query_frame;
  std::int8_t target_frame;
  std::uint8_t genetic_code;
  std::uint8_t has_significance;
  std::uint8_t mapping_quality;  ///< 255 if there is none.
};
static_assert(sizeof(StoredHit) == 56);

template <class Plain>
void append_bytes(std::string& bytes, const Plain& value) {
  bytes.append(chars_of(value).data(), sizeof value);
}

template <class Plain>
Plain take_bytes(std::string_view& bytes) {
  if (bytes.size() < sizeof(Plain)) throw BadInput("a block of the checkpoint ends within a record");
  Plain value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

Hit take_hit(std::string_view& bytes) {
  const auto stored = take_bytes<StoredHit>(bytes);
  const auto [query_begin, query_end, target_begin, target_end] = stored.ranges;
  Hit hit{.target_index = stored.target_index,
          .alignment = {stored.score, stored.strand, query_begin, query_end, target_begin, target_end, Cigar(),
                        stored.score_scale, stored.query_frame, stored.target_frame, stored.genetic_code}};
  if (stored.has_significance != 0) hit.significance = stored.significance;
  if (stored.mapping_quality != UINT8_MAX) hit.mapping_quality = stored.mapping_quality;
  for (std::uint32_t run = 0; run < stored.cigar_runs; ++run)
    hit.alignment.cigar.push_back({take_bytes<Edit>(bytes), take_bytes<std::uint32_t>(bytes)});
  return hit;
}

}  // namespace

HitJournal::HitJournal(std::string path, Identity identity, const TakeQuery& take)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "ae"), std::fclose) {
  if (!file_) fail();
  if (!std::filesystem::is_regular_file(path_)) throw IoError(fmt::format("the checkpoint {} must be a file", path_));
  // Some cluster file systems have no locks, and fail with other errors.
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw IoError(fmt::format("another run is using {}", path_));
  if (std::filesystem::file_size(path_) > 0) {
    if (ftruncate(fileno(file_.get()), static_cast<off_t>(read(identity, take))) != 0) fail();
    return;
  }
  std::string header = journal_format.preamble();
  append_bytes(header, identity);
  append(header);
}

std::uint64_t HitJournal::read(Identity identity, const TakeQuery& take) const {
  files::ByteInput input(path_);
  journal_format.read_preamble(input);
  if (!input.surely_has(sizeof(Identity))) throw BadInput(fmt::format("{} is compressed or cut short", path_));
  Identity stored;
  input.read(chars_of(stored));
  if (stored.options != identity.options || stored.targets != identity.targets) {
    throw ForeignCheckpoint(
        fmt::format("{} is the checkpoint of a job with other {}; name another file, or add --overwrite", path_,
                    stored.options != identity.options ? "options" : "targets"));
  }
  const std::uint64_t file_bytes = std::filesystem::file_size(path_);
  for (std::string block;;) {
    const std::uint64_t whole_bytes = input.offset();
    BlockHeader header{};
    if (!input.surely_has(sizeof header)) return whole_bytes;
    input.read(chars_of(header));
    if (header.bytes == 0 || header.bytes > file_bytes - input.offset()) return whole_bytes;
    block.resize(header.bytes);
    input.read(block);
    if (files::checksum_of(block) != header.checksum) return whole_bytes;
    for (std::string_view rest = block; !rest.empty();) {
      const auto records = take_bytes<Checksum>(rest);
      std::vector<Hit> hits;
      for (auto count = take_bytes<std::uint32_t>(rest); count > 0; --count) hits.push_back(take_hit(rest));
      take(records, hits);
    }
  }
}

void HitJournal::add(const Hit& hit) {
  const Alignment& found = hit.alignment;
  const bool has_target = !hit.target->name.empty() || !hit.target->letters.empty();
  append_bytes(current_hits_, StoredHit{has_target ? hit.target_index : no_target,
                                        hit.significance.value_or(Significance()),
                                        found.score,
                                        {found.query_begin, found.query_end, found.target_begin, found.target_end},
                                        static_cast<std::uint32_t>(found.cigar.size()),
                                        found.score_scale,
                                        found.strand,
                                        found.query_frame,
                                        found.target_frame,
                                        found.genetic_code,
                                        static_cast<std::uint8_t>(hit.significance.has_value()),
                                        hit.mapping_quality.value_or(UINT8_MAX)});
  for (const CigarRun& run : found.cigar) {
    append_bytes(current_hits_, run.edit);
    append_bytes(current_hits_, run.length);
  }
  ++current_count_;
}

void HitJournal::end_query(Checksum records) {
  append_bytes(block_, records);
  append_bytes(block_, std::exchange(current_count_, 0));
  block_ += current_hits_;
  current_hits_.clear();
}

void HitJournal::write() {
  if (block_.empty()) return;
  std::string bytes;
  append_bytes(bytes, BlockHeader{block_.size(), files::checksum_of(block_)});
  append(bytes.append(block_));
  block_.clear();
}

void HitJournal::append(std::string_view bytes) const {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() || std::fflush(file_.get()) != 0) fail();
}

void HitJournal::fail() const {
  throw IoError(fmt::format("cannot write to {}: {}", path_, std::generic_category().message(errno)));
}

}  // namespace yoke::align
