// A client that blocks a core, or uploads in a loop, for as long as a test needs. Usage: test_client hold|upload DEVICE

#include <iostream>

#include "hold.hpp"
#include "yoke/device.hpp"
#include "yoke/error.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const yoke::Device device = yoke::open(argv[2]);
  if (std::string_view(argv[1]) == "upload") {
    const std::vector<char> bytes(std::size_t{8} << 20);
    for (yoke::Buffer<char> kept = device.upload(bytes);;) kept = device.upload(bytes);
  }
  device.submit(yoke::testing::hold).wait();
} catch (const yoke::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
