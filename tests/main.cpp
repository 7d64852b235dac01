#include <gmock/gmock.h>

#include <optional>

#include "conformance/other_rank.hpp"

int main(int argc, char** argv) try {
  ::testing::InitGoogleMock(&argc, argv);
  std::optional<yoke::testing::OtherRank> other_rank;
  if (yoke::wire::launched_by_mpi() && other_rank.emplace().is_this_one()) {
    other_rank->serve_requests();
    return 0;
  }
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
