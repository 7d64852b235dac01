// The kernel's code. A server loads it, and so does a program that runs the kernel on its own cores.
#include <cstdint>
#include <yoke/plugin.hpp>
#include <yoke/team.hpp>

#include "primes.hpp"

namespace {

bool is_prime(std::uint32_t number) {
  if (number < 2) return false;
  for (std::uint32_t divisor = 2; divisor <= number / divisor; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return true;
}

yoke::Plan plan_count(std::uint32_t begin, std::uint32_t end) {
  if (begin > end) throw yoke::InvalidArgument("demo.primes: begin must not exceed end");
  return {.work = static_cast<double>(end - begin), .result_size = 1};
}

void count_on_cpu(yoke::Team& team, std::uint32_t begin, std::uint32_t end, yoke::Result<std::uint32_t> result) {
  std::uint32_t primes = 0;
  for (std::uint32_t number = begin; number < end; ++number) {
    if (number % 1000 == 0) team.throw_if_cancelled();
    if (is_prime(number)) ++primes;
  }
  result.elements()[0] = primes;
}

}  // namespace

YOKE_PLUGIN(registry) { registry.add(count_primes, {.plan = plan_count, .cpu = count_on_cpu}); }
