#include <gtest/gtest.h>

#include "yoke/units.hpp"

namespace yoke::testing {
namespace {

TEST(FormatBytes, PicksTheLargestBinaryUnitThatFits) {
  EXPECT_EQ(format_bytes(0), "0 bytes");
  EXPECT_EQ(format_bytes(1023), "1023 bytes");
  EXPECT_EQ(format_bytes(1024), "1 KiB");
  EXPECT_EQ(format_bytes(std::size_t{3} << 29), "1.5 GiB");
  EXPECT_EQ(format_bytes(SIZE_MAX), "16 EiB");
}

}  // namespace
}  // namespace yoke::testing
