#pragma once

// Fortran's arrays, complex numbers and intrinsic functions, for the GPU code that `yoke fc --cuda` writes.
//
// C++ promotes mixed operands as Fortran does, so that code leaves the types of its expressions to the C++ compiler.

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "yoke/anywhere.hpp"
#include "yoke/grid/box.hpp"

namespace yoke::dvmh::fortran {

using grid::Index;

/// Elements in Fortran's order, which this does not own.
template <class T, std::size_t Rank>
struct Array {
  template <class... Subscripts>
  YOKE_ANYWHERE T& operator()(Subscripts... subscripts) const {
    const std::array<Index, Rank> at{static_cast<Index>(subscripts)...};
    Index offset = 0;
    for (std::size_t dimension = Rank; dimension-- > 0;)
      offset = offset * extent(dimension) + (at[dimension] - bounds[2 * dimension]);
    return data[offset];
  }

  YOKE_ANYWHERE Index extent(std::size_t dimension) const {
    return bounds[2 * dimension + 1] - bounds[2 * dimension] + 1;
  }
  YOKE_ANYWHERE int lbound(int dimension) const { return static_cast<int>(bounds[2 * dimension - 2]); }
  YOKE_ANYWHERE int ubound(int dimension) const { return static_cast<int>(bounds[2 * dimension - 1]); }
  YOKE_ANYWHERE int size(int dimension) const { return static_cast<int>(std::max<Index>(extent(dimension - 1), 0)); }
  YOKE_ANYWHERE int size() const {
    int product = 1;
    for (int dimension = 1; dimension <= int{Rank}; ++dimension) product *= size(dimension);
    return product;
  }

  T* data;
  std::array<Index, 2 * Rank> bounds;  ///< The lower and the upper one of each dimension.
};

template <class T, class... Bounds>
YOKE_ANYWHERE Array<T, sizeof...(Bounds) / 2> array(T* data, Bounds... bounds) {
  return {data, {static_cast<Index>(bounds)...}};
}

/// Counts the iterations of a DO loop, whose number is fixed at its start.
template <class T>
class Loop {
 public:
  YOKE_ANYWHERE Loop(T& index, T start, T end, T step)
      : index_(index), step_(step), left_((end - start + step) / step) {
    index = start;
  }
  YOKE_ANYWHERE bool goes_on() const { return left_ > 0; }
  YOKE_ANYWHERE void advance() {
    --left_;
    index_ += step_;
  }

 private:
  T& index_;
  T step_;
  T left_;
};

/// Returns whether a DO loop gives its index this value.
YOKE_ANYWHERE inline bool visits(Index index, Index start, Index end, Index step) {
  return (step > 0 ? index >= start && index <= end : index <= start && index >= end) && (index - start) % step == 0;
}

template <class T>
struct Complex {
  Complex() = default;
  YOKE_ANYWHERE Complex(T real_part, T imaginary_part) : re(real_part), im(imaginary_part) {}
  template <class U>
  YOKE_ANYWHERE Complex(const Complex<U>& other) : re(static_cast<T>(other.re)), im(static_cast<T>(other.im)) {}
  template <class U, class = std::enable_if_t<std::is_arithmetic_v<U>>>
  YOKE_ANYWHERE Complex(U number) : re(static_cast<T>(number)), im(0) {}
  /// An assignment to a real or an integer takes the real part.
  template <class U, class = std::enable_if_t<std::is_arithmetic_v<U>>>
  YOKE_ANYWHERE operator U() const {
    return static_cast<U>(re);
  }

  T re;
  T im;
};

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<Complex<T>> = true;

template <class T>
YOKE_ANYWHERE auto real_part(T number) {
  if constexpr (is_complex<T>) {
    return number.re;
  } else {
    return number;
  }
}

/// The type of an operation in which at least one operand is complex.
template <class A, class B>
using CommonComplex =
    std::enable_if_t<is_complex<A> || is_complex<B>, Complex<decltype(real_part(A()) + real_part(B()))>>;

template <class A, class B, class C = CommonComplex<A, B>>
YOKE_ANYWHERE C operator+(A a, B b) {
  return {C(a).re + C(b).re, C(a).im + C(b).im};
}
template <class A, class B, class C = CommonComplex<A, B>>
YOKE_ANYWHERE C operator-(A a, B b) {
  return {C(a).re - C(b).re, C(a).im - C(b).im};
}
template <class A, class B, class C = CommonComplex<A, B>>
YOKE_ANYWHERE C operator*(A a, B b) {
  return {C(a).re * C(b).re - C(a).im * C(b).im, C(a).re * C(b).im + C(a).im * C(b).re};
}
template <class A, class B, class C = CommonComplex<A, B>>
YOKE_ANYWHERE bool operator==(A a, B b) {
  return C(a).re == C(b).re && C(a).im == C(b).im;
}
template <class A, class B, class C = CommonComplex<A, B>>
YOKE_ANYWHERE bool operator!=(A a, B b) {
  return C(a).re != C(b).re || C(a).im != C(b).im;
}
template <class T>
YOKE_ANYWHERE Complex<T> operator-(Complex<T> z) {
  return {-z.re, -z.im};
}

/// Divides by Smith's method, which avoids needless overflow.
template <class A, class B, class C = CommonComplex<A, B>>
YOKE_ANYWHERE C operator/(A dividend, B divisor) {
  const C a(dividend);
  const C b(divisor);
  if (std::fabs(b.re) < std::fabs(b.im)) {
    const auto ratio = b.re / b.im;
    const auto scale = b.re * ratio + b.im;
    return {(a.re * ratio + a.im) / scale, (a.im * ratio - a.re) / scale};
  }
  const auto ratio = b.im / b.re;
  const auto scale = b.im * ratio + b.re;
  return {(a.im * ratio + a.re) / scale, (a.im - a.re * ratio) / scale};
}

/// Makes a complex constant, which has the kind of its wider part.
template <class A, class B>
YOKE_ANYWHERE auto complex_constant(A re, B im) {
  using T = decltype(re + im + 0.0F);
  return Complex<T>(static_cast<T>(re), static_cast<T>(im));
}

template <class T, class A>
YOKE_ANYWHERE Complex<T> cmplx(A a) {
  return Complex<T>(a);
}
template <class T, class A, class B>
YOKE_ANYWHERE Complex<T> cmplx(A a, B b) {
  return {static_cast<T>(a), static_cast<T>(b)};
}
template <class T>
YOKE_ANYWHERE T aimag(Complex<T> z) {
  return z.im;
}
template <class T>
YOKE_ANYWHERE Complex<T> conjg(Complex<T> z) {
  return {z.re, -z.im};
}

/// REAL without a kind keeps that of a complex number.
template <class Default, class A>
YOKE_ANYWHERE auto real(A a) {
  return static_cast<std::conditional_t<is_complex<A>, decltype(real_part(a)), Default>>(real_part(a));
}
template <class T, class A>
YOKE_ANYWHERE T convert(A a) {
  return static_cast<T>(real_part(a));
}
template <class T, class A>
YOKE_ANYWHERE T nint(A a) {
  return static_cast<T>(std::round(a));
}
template <class T, class A>
YOKE_ANYWHERE T floor(A a) {
  return static_cast<T>(std::floor(a));
}
template <class T, class A>
YOKE_ANYWHERE T ceiling(A a) {
  return static_cast<T>(std::ceil(a));
}

template <class T>
YOKE_ANYWHERE auto abs(T a) {
  if constexpr (is_complex<T>) {
    return std::hypot(a.re, a.im);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::fabs(a);
  } else {
    return static_cast<T>(a < 0 ? -a : a);
  }
}

template <class A, class B>
YOKE_ANYWHERE auto power(A base, B exponent) {
  if constexpr (std::is_integral_v<B>) {
    A result = 1;
    for (B left = abs(exponent); left > 0; left /= 2) {
      if (left % 2 == 1) result = result * base;
      if (left > 1) base = base * base;
    }
    return exponent < 0 ? static_cast<A>(A(1) / result) : result;
  } else {
    using T = decltype(base + exponent);
    return std::pow(static_cast<T>(base), static_cast<T>(exponent));
  }
}

template <class A, class B, class... More>
YOKE_ANYWHERE auto max(A a, B b, More... more) {
  const auto larger = b > a ? b : a;
  if constexpr (sizeof...(More) == 0) {
    return larger;
  } else {
    return max(larger, more...);
  }
}

template <class A, class B, class... More>
YOKE_ANYWHERE auto min(A a, B b, More... more) {
  const auto smaller = b < a ? b : a;
  if constexpr (sizeof...(More) == 0) {
    return smaller;
  } else {
    return min(smaller, more...);
  }
}

template <class A, class B>
YOKE_ANYWHERE auto mod(A a, B b) {
  if constexpr (std::is_integral_v<A>) {
    return a % b;
  } else {
    return std::fmod(a, b);
  }
}

template <class A, class B>
YOKE_ANYWHERE auto modulo(A a, B b) {
  const auto rest = mod(a, b);
  if (rest == 0) return b < 0 ? -decltype(rest){} : decltype(rest){};
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

template <class A, class B>
YOKE_ANYWHERE A sign(A a, B b) {
  return std::signbit(static_cast<double>(b)) ? -abs(a) : abs(a);
}
template <class A, class B>
YOKE_ANYWHERE auto dim(A a, B b) {
  return a > b ? a - b : 0;
}
template <class A, class B, class Mask>
YOKE_ANYWHERE auto merge(A a, B b, Mask mask) {
  return mask ? a : static_cast<A>(b);
}

template <class A>
YOKE_ANYWHERE A huge(A /*like*/) {
  return std::numeric_limits<A>::max();
}
template <class A>
YOKE_ANYWHERE A tiny(A /*like*/) {
  return std::numeric_limits<A>::min();
}
template <class A>
YOKE_ANYWHERE A epsilon(A /*like*/) {
  return std::numeric_limits<A>::epsilon();
}

template <class A, class B>
YOKE_ANYWHERE auto iand(A a, B b) {
  return a & b;
}
template <class A, class B>
YOKE_ANYWHERE auto ior(A a, B b) {
  return a | b;
}
template <class A, class B>
YOKE_ANYWHERE auto ieor(A a, B b) {
  return a ^ b;
}
template <class A>
YOKE_ANYWHERE A bit_not(A a) {
  return static_cast<A>(~a);
}

/// Shifts to the left, or for a negative count to the right, and fills with zeros.
template <class A>
YOKE_ANYWHERE A ishft(A a, Index count) {
  const auto bits = static_cast<std::make_unsigned_t<A>>(a);
  return abs(count) >= Index{8 * sizeof(A)} ? A{0} : static_cast<A>(count >= 0 ? bits << count : bits >> -count);
}
template <class A>
YOKE_ANYWHERE A shiftr(A a, Index count) {
  return ishft(a, -count);
}
template <class A>
YOKE_ANYWHERE bool btest(A a, Index bit) {
  return (shiftr(a, bit) & 1) != 0;
}

}  // namespace yoke::dvmh::fortran
