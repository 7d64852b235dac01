// Counts the primes below a limit, on the devices that the arguments name.
#include <algorithm>
#include <charconv>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>
#include <yoke/yoke.hpp>

#include "primes.hpp"

namespace {

std::uint32_t primes_below(std::uint32_t limit, const std::vector<std::string>& devices) {
  yoke::DeviceOptions options;
  yoke::load_plugin("build/libprimes.so", options.kernels);  // for "cpu"; a server loads its own copy
  const yoke::Pool pool = yoke::open_pool(devices, options);

  std::vector<yoke::Future<std::vector<std::uint32_t>>> counts;
  for (std::uint32_t begin = 0; begin < limit;) {
    const std::uint32_t end = begin + std::min(limit - begin, 100'000U);
    counts.push_back(pool.submit(count_primes, begin, end));  // does not wait for the task
    begin = end;
  }

  std::uint32_t total = 0;
  for (auto& count : counts) total += count.get()[0];  // waits for the task
  return total;
}

bool parse(const std::string& text, std::uint32_t& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

int main(int argc, char** argv) try {
  std::uint32_t limit = 0;
  if (argc < 3 || !parse(argv[1], limit)) {
    std::cerr << "usage: count LIMIT DEVICE...\n";
    return 2;
  }
  const std::uint32_t primes = primes_below(limit, {argv + 2, argv + argc});
  std::cout << primes << " primes below " << limit << '\n';
} catch (const yoke::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
