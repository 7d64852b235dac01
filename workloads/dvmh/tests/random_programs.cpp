#include "random_programs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

namespace yoke::testing {
namespace {

/// Writes one subroutine. Its arrays a, b and c have the same extents, and their own lower bounds.
class RandomCase {
 public:
  explicit RandomCase(std::mt19937_64& random) : random_(random), rank_(pick<int>({1, 2, 2, 2, 3, 3, 5})) {
    for (int dimension = 0; dimension < rank_; ++dimension) {
      extents_.push_back(rank_ == 5 ? between(2, 4) : between(3, rank_ == 3 ? 9 : chance(4) ? 90 : 14));
      for (std::vector<int>& lower : lower_) lower.push_back(chance(2) ? 1 : between(-2, 2));
    }
  }

  std::string write(int number) {
    text_ =
        fmt::format("subroutine case{}\nimplicit none\ninteger :: i1, i2, i3, i4, i5, s, t, top, at(2), k\n", number);
    declare();
    for (const int array : {0, 1, 2}) fill(array);
    for (int count = between(3, 6); count > 0; --count) {
      (this->*pick({&RandomCase::stencil, &RandomCase::stencil, &RandomCase::sweep, &RandomCase::sweep,
                    &RandomCase::remote, &RandomCase::element, &RandomCase::section, &RandomCase::locate,
                    &RandomCase::remap}))();
    }
    for (const int array : {0, 1, 2}) checksum(array);
    return text_ + fmt::format("print *, {}, s, top, at\nend subroutine\n", number);
  }

 private:
  using Offsets = std::vector<int>;

  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool chance(int one_in) { return between(1, one_in) == 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

  template <class Make>
  std::string each_dimension(const Make& make) {
    std::vector<std::string> parts;
    for (int dimension = 0; dimension < rank_; ++dimension) parts.push_back(make(dimension));
    return fmt::to_string(fmt::join(parts, ", "));
  }

  static char name(int array) { return "abc"[array]; }

  /// The indices of all loops count from 0.
  std::string reference(int array, const Offsets& offsets = Offsets(5)) {
    return fmt::format("{}({})", name(array), each_dimension([&](int at) {
                         return fmt::format("i{} + ({})", at + 1, lower_[array][at] + offsets[at]);
                       }));
  }

  std::string random_element(int array) {
    return fmt::format("{}({})", name(array), each_dimension([&](int at) {
                         return std::to_string(lower_[array][at] + between(0, extents_[at] - 1));
                       }));
  }

  std::string formats() {
    return each_dimension([&](int /*at*/) {
      return pick({"BLOCK", "BLOCK", "BLOCK", "*", "MULT_BLOCK(2)", "WGT_BLOCK(weights, 3)", "GEN_BLOCK(sizes)"});
    });
  }

  std::string alignment(int array) {
    const int kind = between(0, 9);
    const auto subscript = [&](int at) {
      const std::string index = fmt::format("(i{} - ({}))", at + 1, lower_[array][at]);
      return kind > 3 || chance(2) ? index + " + 2"
                                   : pick<std::string>({"*", "3", "2 * " + index, "9 - " + index, index + " + 3"});
    };
    const std::string dummies = each_dimension([](int at) { return fmt::format("i{}", at + 1); });
    return fmt::format("ALIGN {}({}) WITH space({})\n", name(array), dummies, each_dimension(subscript));
  }

  void declare() {
    text_ += "integer :: sizes(3) = [2, 0, 200]\nreal(8) :: weights(3) = [1, 4, 2]\n";
    text_ += fmt::format("!DVM$ TEMPLATE space({})\n",
                         each_dimension([&](int at) { return fmt::format("0:{}", extents_[at] + 3); }));
    text_ += fmt::format("!DVM$ DISTRIBUTE space({})\n!DVM$ DYNAMIC space, a, b, c\n", formats());
    for (const int array : {0, 1, 2}) {
      const std::string bounds = each_dimension(
          [&](int at) { return fmt::format("{}:{}", lower_[array][at], lower_[array][at] + extents_[at] - 1); });
      text_ += fmt::format("integer :: {}({})\n!DVM$ ", name(array), bounds);
      text_ += chance(6) ? fmt::format("DISTRIBUTE {}({})\n", name(array), formats()) : alignment(array);
      if (chance(2))
        text_ += fmt::format("!DVM$ SHADOW {}({})\n", name(array),
                             each_dimension([&](int /*at*/) { return std::to_string(between(0, 2)); }));
    }
    text_ += "s = 1; top = -1; at = 0\n";
  }

  Offsets random_offsets(int reach) {
    Offsets offsets(rank_);
    for (int count = chance(4) ? 2 : 1; count > 0; --count) offsets[between(0, rank_ - 1)] = between(-reach, reach);
    return offsets;
  }

  /// Writes a nest that stays `margin` inside the arrays. Unless it is `plain`, its order, steps and shape are random.
  void loop(int target, const std::string& clauses, int margin, const std::string& body, bool is_plain = false) {
    std::vector<int> order(rank_);
    std::iota(order.rbegin(), order.rend(), 0);
    if (!is_plain && chance(3)) std::swap(order[0], order[between(0, rank_ - 1)]);
    std::vector<std::string> indices;
    std::string loops;
    for (const int at : order) {
      const int step = is_plain ? 1 : pick({1, 1, 1, 1, -1, -1, 2, -3});
      std::string low = std::to_string(margin);
      if (!is_plain && !indices.empty() && chance(6)) low += fmt::format(" + mod({}, 2)", indices.back());
      const std::string high = std::to_string(extents_[at] - 1 - margin);
      loops += fmt::format("do {} = {}, {}, {}\n", indices.emplace_back(fmt::format("i{}", at + 1)),
                           step > 0 ? low : high, step > 0 ? high : low, step);
    }
    const bool is_in_region = chance(2);
    text_ += fmt::format("{}!DVM$ PARALLEL ({}) ON {}{}\n{}{}\n", is_in_region ? "!DVM$ REGION\n" : "",
                         fmt::join(indices, ", "), reference(target), clauses, loops, body);
    for (int at = 0; at < rank_; ++at) text_ += "end do\n";
    if (is_in_region) text_ += "!DVM$ END REGION\n";
  }

  std::string random_weighted_indices() {
    std::string sum = "1";
    for (int at = 0; at < rank_; ++at) sum += fmt::format(" + {} * i{}", between(1, 30), at + 1);
    return sum;
  }

  void fill(int array) {
    loop(array, "", 0, fmt::format("{} = mod(({})**2, 101)", reference(array), random_weighted_indices()), true);
  }

  void checksum(int array) {
    loop(between(0, 2), ", REDUCTION (SUM(s))", 0,
         fmt::format("s = s + {} * mod({}, 7)", reference(array), random_weighted_indices()), true);
  }

  void stencil() {
    const int written = between(0, 2);
    const int read = (written + between(1, 2)) % 3;
    const int reach = between(1, 2);
    const std::string first = reference(read, random_offsets(reach));
    const std::string second = reference(read, random_offsets(reach));
    const std::string clause = chance(4) ? "" : fmt::format(", SHADOW_RENEW ({}(CORNER))", name(read));
    loop(chance(5) ? read : written, clause, reach,
         fmt::format("t = {}\n{} = mod(t + 2 * {}, 103)", first, reference(written), second));
  }

  void sweep() {
    const int array = between(0, 2);
    const int reach = chance(4) ? 2 : 1;
    const std::string first = reference(array, random_offsets(reach));
    const std::string second = reference(array, random_offsets(reach));
    const std::string lengths = each_dimension([&](int /*at*/) { return fmt::format("{0}:{0}", reach); });
    const std::string clause = chance(4) ? "" : fmt::format(", ACROSS ({}({}))", name(array), lengths);
    loop(array, clause, reach,
         fmt::format("{0} = mod({0} + {1} + 3 * {2} + {3}, 107)", reference(array), first, second,
                     reference((array + 1) % 3)));
  }

  void remote() {
    const int written = between(0, 2);
    const std::string element = random_element((written + 1) % 3);
    loop(written, chance(3) ? "" : fmt::format(", REMOTE_ACCESS ({})", element), 0,
         fmt::format("{0} = mod({0} + {1}, 109)", reference(written), element));
  }

  void locate() {
    const int array = between(0, 2);
    const std::string test = fmt::format("mod({}, 10) {} top", reference(array), pick({">", ">="}));
    text_ += "s = s + top + at(1) + 3 * at(2); top = -1\n";
    loop(
        array, ", REDUCTION (MAXLOC(top, at, 2))", 0,
        fmt::format("if ({}) then\ntop = mod({}, 10)\nat(1) = i1\nat(2) = i{}\nend if", test, reference(array), rank_));
  }

  void element() {
    const std::string written = random_element(between(0, 2));
    const std::string read = random_element(between(0, 2));
    text_ += fmt::format("do k = 1, {}\n{} = mod({} + k, 113)\nend do\n", between(1, 3), written, read);
  }

  void section() {
    std::vector<int> lengths;
    for (const int extent : extents_) lengths.push_back(between(1, extent));
    const auto part = [&](int array) {
      return fmt::format("{}({})", name(array), each_dimension([&](int at) {
                           const int first = lower_[array][at] + between(0, extents_[at] - lengths[at]);
                           return fmt::format("{}:{}", first, first + lengths[at] - 1);
                         }));
    };
    const std::string left = part(between(0, 2));
    text_ += fmt::format("{} = {} + 1\n", left, part(between(0, 2)));
  }

  void remap() {
    text_ +=
        chance(2) ? fmt::format("!DVM$ REDISTRIBUTE space({})\n", formats()) : "!DVM$ RE" + alignment(between(0, 2));
  }

  std::mt19937_64& random_;
  int rank_;
  std::vector<int> extents_;
  std::array<std::vector<int>, 3> lower_;
  std::string text_;
};

}  // namespace

std::string random_program(std::uint64_t seed, int cases) {
  std::mt19937_64 random(seed);
  std::string program = "program random\n";
  std::string subroutines;
  for (int number = 1; number <= cases; ++number) {
    program += fmt::format("call case{}\n", number);
    subroutines += RandomCase(random).write(number);
  }
  return program + "end program\n" + subroutines;
}

}  // namespace yoke::testing
