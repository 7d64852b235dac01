// Implements the loops over letters. They use the 16-byte vectors that every supported processor has, which are about
// as fast as memory and suit short reads.

#include <hwy/highway.h>

#include <algorithm>

#include "io/letter_loops.hpp"
#include "io/sequence_text.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t width = 16;
constexpr hn::FixedTag<std::uint8_t, width> tag;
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
  constexpr std::uint8_t count = 4 * width;
  const Bytes characters = load(letters);
  if (!hn::AllTrue(tag, is_in_range(characters, first, count))) return look_up_singly(table, letters);
  Bytes values = hn::Zero(tag);
  for (std::uint8_t row = first; row < first + count; row += width) {
    // The index of a character in another row gets its highest bit set, which selects zero.
    const Bytes offsets = hn::Xor(characters, hn::Set(tag, row));
    const Bytes indices = hn::And(hn::Add(offsets, hn::Set(tag, 0x70)), hn::Set(tag, 0x8F));
    values = hn::Or(values, hn::TableLookupBytesOr0(hn::LoadU(tag, &table[row]), indices));
  }
  return values;
}

/// Calls `take(position, values)` for each vector of the letters, which must fill one. The last two may overlap.
template <class Take>
HWY_INLINE void for_each_vector(const LetterTable& table, std::string_view letters, Take take) {
  const std::size_t last = letters.size() - width;
  for (std::size_t at = 0; at < last; at += width) take(at, look_up(table, &letters[at]));
  take(last, look_up(table, &letters[last]));
}

}  // namespace

void map_letters(const LetterTable& table, std::string_view letters, std::uint8_t* values) {
  if (letters.size() < width) {
    for (const char letter : letters) *values++ = value_of(table, letter);
    return;
  }
  for_each_vector(table, letters, [&](std::size_t at, Bytes found) { hn::StoreU(found, tag, values + at); });
}

void map_letters_reversed(const LetterTable& table, std::string_view letters, std::uint8_t* values) {
  std::uint8_t* end = values + letters.size();
  if (letters.size() < width) {
    for (const char letter : letters) *--end = value_of(table, letter);
    return;
  }
  const Bytes backwards = hn::Sub(hn::Set(tag, width - 1), hn::Iota(tag, 0));
  for_each_vector(table, letters, [&](std::size_t at, Bytes found) {
    hn::StoreU(hn::TableLookupBytes(found, backwards), tag, end - at - width);
  });
}

std::uint8_t highest_value(const LetterTable& table, std::string_view letters) {
  std::array<std::uint8_t, width> by_lane{};
  if (letters.size() < width) {
    map_letters(table, letters, by_lane.data());
  } else {
    Bytes highest = hn::Zero(tag);
    for_each_vector(table, letters, [&](std::size_t /*at*/, Bytes found) { highest = hn::Max(highest, found); });
    hn::StoreU(highest, tag, by_lane.data());
  }
  return std::ranges::max(by_lane);
}

std::size_t count_leading_letters(std::string_view text) {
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

}  // namespace yoke::align
HWY_AFTER_NAMESPACE();
