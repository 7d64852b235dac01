#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace yoke::files {

/// The most memory that xz or zstd data may demand for its window. The presets of both programs need at most 128 MiB,
/// and the windows of gzip and bzip2 are always small.
inline constexpr std::size_t max_window_bytes = std::size_t{512} << 20;

/// Decompresses one file, which may hold several streams of the same format in a row.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// Decompresses some of `input` into `output`, and removes what it has used from the front of both. An empty `input`
  /// means that the file has ended; `output` must not be empty. Returns false once all data has been delivered.
  ///
  /// Throws `BadInput`, without the file's name, if the data is damaged, cut short, followed by other bytes, or needs
  /// a window above `max_window_bytes`.
  virtual bool decode(std::span<char>& input, std::span<char>& output) = 0;
};

/// Returns the decoder for a gzip, bzip2, xz or zstd file that begins with `start`, or null for any other file.
std::unique_ptr<Decoder> decoder_for(std::string_view start);

}  // namespace yoke::files
