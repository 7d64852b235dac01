// The declaration that the plugin and its callers share.
#pragma once

#include <cstdint>
#include <yoke/kernel.hpp>

/// Returns one element: the number of primes p with begin <= p < end.
inline constexpr yoke::Kernel<std::uint32_t, std::uint32_t, yoke::Result<std::uint32_t>> count_primes{"demo.primes"};
