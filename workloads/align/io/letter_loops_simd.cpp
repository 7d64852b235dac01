// Implements the loops over letters. Highway compiles this file once for each instruction set.

#include <algorithm>

#include "io/letter_loops.hpp"
#include "io/sequence_text.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/letter_loops_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::align::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Wider vectors would not suit short reads.
constexpr hn::CappedTag<std::uint8_t, 32> tag;
constexpr std::size_t width = hn::MaxLanes(tag);
using Bytes = hn::Vec<decltype(tag)>;

Bytes load(const char* text) { return hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text)); }

/// Marks the bytes that are one of the `count` values from `first` on.
auto is_in_range(Bytes bytes, std::uint8_t first, std::uint8_t count) {
  const Bytes offsets = hn::Sub(bytes, hn::Set(tag, first));
  return hn::Eq(offsets, hn::Min(offsets, hn::Set(tag, count - 1)));
}

std::uint8_t value_of(const LetterTable& table, char letter) { return table[static_cast<unsigned char>(letter)]; }

HWY_NOINLINE Bytes look_up_singly(const LetterTable& table, const char* letters) {
  std::array<std::uint8_t, width> values{};
  for (std::size_t i = 0; i < width; ++i) values[i] = value_of(table, letters[i]);
  return hn::LoadU(tag, values.data());
}

/// Returns the values of one vector of letters. Both cases of the alphabet lie in four rows of 16 table entries.
HWY_INLINE Bytes look_up(const LetterTable& table, const char* letters) {
  constexpr std::uint8_t first = 0x40;
  constexpr std::uint8_t row_size = 16;
  constexpr std::uint8_t count = 4 * row_size;
  const Bytes characters = load(letters);
  if (!hn::AllTrue(tag, is_in_range(characters, first, count))) return look_up_singly(table, letters);
  const Bytes columns = hn::And(characters, hn::Set(tag, row_size - 1));
  const auto in_row = [&](std::size_t row) HWY_ATTR {
    return hn::TableLookupBytes(hn::LoadDup128(tag, &table[first + row * row_size]), columns);
  };
  const auto is_in_odd_row = hn::TestBit(characters, hn::Set(tag, row_size));
  return hn::IfThenElse(hn::TestBit(characters, hn::Set(tag, 2 * row_size)),
                        hn::IfThenElse(is_in_odd_row, in_row(3), in_row(2)),
                        hn::IfThenElse(is_in_odd_row, in_row(1), in_row(0)));
}

/// Calls `take(position, values)` for each vector of the letters, which must fill one. The last two may overlap.
template <class Take>
HWY_INLINE void for_each_vector(const LetterTable& table, std::string_view letters, Take take) {
  const std::size_t last = letters.size() - width;
  for (std::size_t at = 0; at < last; at += width) take(at, look_up(table, &letters[at]));
  take(last, look_up(table, &letters[last]));
}

void map_forwards(const LetterTable& table, std::string_view letters, std::uint8_t* values) {
  if (letters.size() < width) {
    for (const char letter : letters) *values++ = value_of(table, letter);
    return;
  }
  for_each_vector(table, letters, [&](std::size_t at, Bytes found) HWY_ATTR { hn::StoreU(found, tag, values + at); });
}

void map_backwards(const LetterTable& table, std::string_view letters, std::uint8_t* values) {
  std::uint8_t* end = values + letters.size();
  if (letters.size() < width) {
    for (const char letter : letters) *--end = value_of(table, letter);
    return;
  }
  const hn::Repartition<std::uint64_t, decltype(tag)> words;
  const Bytes within_words = hn::Xor(hn::And(hn::Iota(tag, 0), hn::Set(tag, 15)), hn::Set(tag, 7));
  for_each_vector(table, letters, [&](std::size_t at, Bytes found) HWY_ATTR {
    const auto reversed = hn::Reverse(words, hn::BitCast(words, hn::TableLookupBytes(found, within_words)));
    hn::StoreU(hn::BitCast(tag, reversed), tag, end - at - width);
  });
}

std::uint8_t find_highest(const LetterTable& table, std::string_view letters) {
  std::array<std::uint8_t, width> by_lane{};
  if (letters.size() < width) {
    map_forwards(table, letters, by_lane.data());
  } else {
    Bytes highest = hn::Zero(tag);
    for_each_vector(table, letters,
                    [&](std::size_t /*at*/, Bytes found) HWY_ATTR { highest = hn::Max(highest, found); });
    hn::StoreU(highest, tag, by_lane.data());
  }
  return std::ranges::max(by_lane);
}

std::size_t count_letters(std::string_view text) {
  std::size_t count = 0;
  for (; count + width <= text.size(); count += width) {
    const Bytes characters = load(&text[count]);
    const auto is_letter = is_in_range(hn::Or(characters, hn::Set(tag, 0x20)), 'a', 26);
    const auto is_other = hn::Not(hn::Or(is_letter, hn::Eq(characters, hn::Set(tag, '*'))));
    if (const std::intptr_t other = hn::FindFirstTrue(tag, is_other); other >= 0) return count + other;
  }
  while (count < text.size() && sequence_text::is_letter_or_stop(text[count])) ++count;
  return count;
}

}  // namespace
}  // namespace yoke::align::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::align {

HWY_EXPORT(map_forwards);
HWY_EXPORT(map_backwards);
HWY_EXPORT(find_highest);
HWY_EXPORT(count_letters);

void map_letters(const LetterTable& table, std::string_view letters, std::uint8_t* values) {
  HWY_DYNAMIC_DISPATCH(map_forwards)(table, letters, values);
}

void map_letters_reversed(const LetterTable& table, std::string_view letters, std::uint8_t* values) {
  HWY_DYNAMIC_DISPATCH(map_backwards)(table, letters, values);
}

std::uint8_t highest_value(const LetterTable& table, std::string_view letters) {
  return HWY_DYNAMIC_DISPATCH(find_highest)(table, letters);
}

std::size_t count_leading_letters(std::string_view text) { return HWY_DYNAMIC_DISPATCH(count_letters)(text); }

}  // namespace yoke::align
#endif
