#pragma once

// The ways in which a job reads a pair of sequences: which parts, on which strands, and in which reading frames.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace yoke::align {

enum class Side : std::uint8_t { query, target };

/// A reading frame: 1 to 3 on the forward strand, and -1 to -3 on the reverse one. Its magnitude is the first base that
/// is read. A sequence that is not translated has only the frames 1 and -1, which are its strands.
using Frame = std::int8_t;

inline constexpr std::array<Frame, 6> six_frames{1, 2, 3, -1, -2, -3};
inline constexpr std::array<Frame, 2> two_strands{1, -1};

inline std::span<const Frame> only(Frame frame) { return {std::ranges::find(six_frames, frame), 1}; }

/// The frames to try. Each frame of the query meets each of the target, and the first best combination wins.
struct Frames {
  std::span<const Frame> query;
  std::span<const Frame> target;

  std::size_t count() const { return query.size() * target.size(); }
};

/// A part of a sequence, in the positions of its letters as given. On a circle it may extend past the sequence's
/// length.
struct Range {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::uint32_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

/// The rectangle of the score matrix that a part of the query and a part of the target span.
struct Region {
  Range query;
  Range target;

  Range& operator[](Side side) { return side == Side::query ? query : target; }
  const Range& operator[](Side side) const { return side == Side::query ? query : target; }
};

}  // namespace yoke::align
