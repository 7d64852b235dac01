#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>

namespace yoke::fuzz {

/// Edits valid binary data as the fuzzer's bytes say. It does not know the data's fields, so it guesses their types.
class Editor : public FuzzedDataProvider {
 public:
  using FuzzedDataProvider::FuzzedDataProvider;

  /// Returns a number below `end`, which must not be 0.
  std::size_t below(std::size_t end) { return ConsumeIntegralInRange<std::size_t>(0, end - 1); }

  /// Like `below`, but favours both ends of the range, where headers and special cases tend to be.
  std::size_t near_ends(std::size_t end) {
    const std::size_t distance = below(std::min(end, std::size_t{4} << below(std::bit_width(end) + 1)));
    return below(4) == 3 ? end - 1 - distance : distance;
  }

  /// Changes one aligned number, or now and then the same field of all later elements too.
  void change_number(std::string& bytes, std::size_t element_bytes) {
    if (bytes.size() < element_bytes) return;
    const std::size_t first = near_ends(bytes.size() / element_bytes) * element_bytes;
    const std::size_t offset = element_bytes <= 128 ? below(element_bytes) : near_ends(element_bytes);
    const auto change = [&]<class Number>(Number /*type*/) {
      const std::size_t start = first + offset / sizeof(Number) * sizeof(Number);
      if (start + sizeof(Number) > bytes.size()) return;
      Number number;
      std::memcpy(&number, &bytes[start], sizeof number);
      number = changed(number);
      const std::size_t stride = below(8) == 7 ? element_bytes : bytes.size();
      for (std::size_t at = start; at + sizeof number <= bytes.size(); at += stride)
        std::memcpy(&bytes[at], &number, sizeof number);
    };
    switch (below(8)) {
      case 0: return change(std::uint8_t{});
      case 1: return change(float{});
      case 2:
      case 3: return change(double{});
      case 4:
      case 5: return change(std::uint64_t{});
      default: return change(std::uint32_t{});
    }
  }

 private:
  template <class Number>
  Number changed(Number old) {
    using Limits = std::numeric_limits<Number>;
    if constexpr (Limits::is_integer) {
      const auto power = static_cast<Number>(Number{1} << below(Limits::digits));
      const auto small = static_cast<Number>(below(20));
      return PickValueInArray<Number>({Number(old + 1), Number(old - 1), 0, small, Number(old + small), Number(~small),
                                       Limits::max(), power, Number(power - 1), Number(old ^ power), Number(2 * old)});
    } else {
      const auto scale = static_cast<Number>(std::ldexp(1.0, static_cast<int>(below(140)) - 70));
      return PickValueInArray<Number>({0, -old, old / 2, old * scale, scale, -scale, Limits::quiet_NaN(), Limits::min(),
                                       Limits::infinity(), -Limits::infinity(), Limits::max(), Limits::lowest()});
    }
  }
};

}  // namespace yoke::fuzz
