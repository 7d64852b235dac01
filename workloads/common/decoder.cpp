#include "common/decoder.hpp"

#include <bzlib.h>
#include <fmt/format.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstdint>
#include <new>

#include "yoke/error.hpp"

namespace yoke::files {
namespace {

[[noreturn]] void reject_damage(std::string_view format) {
  throw BadInput(fmt::format("the {} data is truncated or corrupt; copy or download the file again", format));
}

[[noreturn]] void reject_window(std::string_view format) {
  throw BadInput(fmt::format("the {0} data needs more than the limit of {1} MiB to decompress; decompress it with {0}",
                             format, max_window_bytes >> 20));
}

/// Calls `step` on a stream of zlib, libbz2 or liblzma, whose members have the same names, and returns its status.
template <typename Stream, typename Step>
auto advance_stream(Stream& stream, std::span<char>& input, std::span<char>& output, Step step) {
  const std::size_t input_bytes = std::min<std::size_t>(input.size(), UINT_MAX);
  const std::size_t output_bytes = std::min<std::size_t>(output.size(), UINT_MAX);
  stream.next_in = reinterpret_cast<decltype(stream.next_out)>(input.data());
  stream.avail_in = input_bytes;
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(output.data());
  stream.avail_out = output_bytes;
  const auto status = step();
  input = input.subspan(input_bytes - stream.avail_in);
  output = output.subspan(output_bytes - stream.avail_out);
  return status;
}

/// It does not use zlib's `gzread`, which ignores a damaged later member and a BGZF file that is truncated between two
/// blocks. Either would silently lose records.
class GzipDecoder final : public Decoder {
 public:
  GzipDecoder() {
    constexpr int gzip_only = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { inflateEnd(&stream_); }

  bool decode(std::span<char>& input, std::span<char>& output) override {
    if (!in_member_) {
      if (input.empty()) {
        check_bgzf_end();
        return false;
      }
      extra_field_ = {};
      header_ = {.extra = extra_field_.data(), .extra_max = 2};
      inflateReset(&stream_);
      inflateGetHeader(&stream_, &header_);
    }
    const int status = advance_stream(stream_, input, output, [&] { return inflate(&stream_, Z_NO_FLUSH); });
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END) reject_damage("gzip");
    in_member_ = status == Z_OK;
    return true;
  }

 private:
  void check_bgzf_end() const {
    if (extra_field_[0] != 'B' || extra_field_[1] != 'C' || stream_.total_out == 0) return;
    throw BadInput("the gzip data is truncated: it lacks BGZF's end-of-file block; copy or download the file again");
  }

  z_stream stream_{};
  // These describe the current member. BGZF marks its members with "BC" in the header's extra field.
  gz_header header_{};
  std::array<Bytef, 2> extra_field_{};
  bool in_member_ = false;
};

class Bzip2Decoder final : public Decoder {
 public:
  ~Bzip2Decoder() override {
    if (in_stream_) BZ2_bzDecompressEnd(&stream_);
  }

  bool decode(std::span<char>& input, std::span<char>& output) override {
    if (!in_stream_) {
      if (input.empty()) return false;
      if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
      in_stream_ = true;
    }
    const std::size_t bytes_before = input.size() + output.size();
    const int status = advance_stream(stream_, input, output, [&] { return BZ2_bzDecompress(&stream_); });
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status == BZ_STREAM_END) {
      BZ2_bzDecompressEnd(&stream_);
      in_stream_ = false;
    } else if (status != BZ_OK || input.size() + output.size() == bytes_before) {
      reject_damage("bzip2");
    }
    return true;
  }

 private:
  bz_stream stream_{};
  bool in_stream_ = false;
};

class XzDecoder final : public Decoder {
 public:
  XzDecoder() {
    constexpr std::size_t state_bytes = std::size_t{1} << 20;  // liblzma's limit covers its own state too.
    if (lzma_stream_decoder(&stream_, max_window_bytes + state_bytes, LZMA_CONCATENATED) != LZMA_OK) {
      throw std::bad_alloc();
    }
  }
  ~XzDecoder() override { lzma_end(&stream_); }

  bool decode(std::span<char>& input, std::span<char>& output) override {
    const lzma_action action = input.empty() ? LZMA_FINISH : LZMA_RUN;
    const lzma_ret status = advance_stream(stream_, input, output, [&] { return lzma_code(&stream_, action); });
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status == LZMA_MEMLIMIT_ERROR) reject_window("xz");
    if (status != LZMA_OK && status != LZMA_STREAM_END) reject_damage("xz");
    return status == LZMA_OK;
  }

 private:
  lzma_stream stream_{};
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder() {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, std::countr_zero(max_window_bytes));
  }
  ~ZstdDecoder() override { ZSTD_freeDCtx(context_); }

  bool decode(std::span<char>& input, std::span<char>& output) override {
    if (input.empty() && !in_frame_) return false;
    ZSTD_inBuffer from{.src = input.data(), .size = input.size()};
    ZSTD_outBuffer to{.dst = output.data(), .size = output.size()};
    const std::size_t result = ZSTD_decompressStream(context_, &to, &from);
    const ZSTD_ErrorCode error = ZSTD_getErrorCode(result);
    if (error == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (error == ZSTD_error_frameParameter_windowTooLarge) reject_window("zstd");
    in_frame_ = result != 0;
    if (error != ZSTD_error_no_error || (in_frame_ && input.empty() && to.pos == 0)) reject_damage("zstd");
    input = input.subspan(from.pos);
    output = output.subspan(to.pos);
    return true;
  }

 private:
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
  bool in_frame_ = false;
};

}  // namespace

std::unique_ptr<Decoder> decoder_for(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return std::make_unique<GzipDecoder>();
  if (start.size() < 4) return nullptr;
  if (start.starts_with("BZh") && start[3] >= '1' && start[3] <= '9') return std::make_unique<Bzip2Decoder>();
  if (start.starts_with("\xFD\x37zX")) return std::make_unique<XzDecoder>();
  // The files of pzstd begin with a skippable frame.
  const bool skippable_frame = (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2A\x4D\x18";
  if (start.starts_with("\x28\xB5\x2F\xFD") || skippable_frame) return std::make_unique<ZstdDecoder>();
  return nullptr;
}

}  // namespace yoke::files
