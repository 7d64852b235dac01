// Tests the reader of .npy files, the writers, and checkpoints.

#include "yoke/heat/files.hpp"

#include <fmt/format.h>
#include <png.h>
#include <zlib.h>

#include "support/files.hpp"
#include "support/matchers.hpp"
#include "tests/runs.hpp"

namespace yoke::heat::testing {
namespace {

using namespace std::string_literals;
using yoke::testing::ElementsAre;
using yoke::testing::HasSubstr;
using yoke::testing::throws;

class HeatFiles : public ::testing::Test {
 protected:
  template <class Write>
  static std::string bytes_of(const Write& write) {
    std::string bytes;
    write([&](std::string_view piece) { bytes += piece; });
    return bytes;
  }

  static std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                         const char* order = "False") {
    const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", type, order, shape);
    return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + data;
  }

  std::vector<double> values_in(const std::string& bytes) const {
    return Cells(*open_npy(folder.write("x.npy", bytes))).values;
  }
  auto reading(const std::string& bytes) const {
    return [this, bytes] { values_in(bytes); };
  }

  std::string gzipped(const std::string& bytes) const {
    gzFile file = gzopen((folder / "x.gz").c_str(), "wb");
    gzwrite(file, bytes.data(), bytes.size());
    gzclose(file);
    return yoke::testing::read_file(folder / "x.gz");
  }

  yoke::testing::ScratchFolder folder;
};

TEST_F(HeatFiles, NpyOfAnyNumberTypeAndOrder) {
  EXPECT_THAT(values_in(npy("'>i2'", "(2, 1, 1)", "\xFF\xFE\x01\x00"s)), ElementsAre(-2, 256));
  EXPECT_THAT(values_in(npy("'<f2'", "(1, 1, 3)", "\x00\x3E\x00\xC0\x01\x00"s)), ElementsAre(1.5, -2, 0x1p-24));
  EXPECT_THAT(values_in(npy("'>f4'", "(1L, 1L, 1L)", "\x40\x20\x00\x00"s)), ElementsAre(2.5));
  EXPECT_THAT(values_in(npy("\"|b1\"", "(1,2,1)", "\x01\x00"s)), ElementsAre(1, 0));
  const std::string counting = "\0\1\2\3\4\5\6\7\10\11\12\13"s;
  EXPECT_THAT(values_in(npy("'|u1'", "(2, 3, 2)", counting, "True")),
              ElementsAre(0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11));
  EXPECT_EQ(values_in(gzipped(npy("'|u1'", "(2, 3, 2)", counting))), values_in(npy("'|u1'", "(2, 3, 2)", counting)));
}

TEST_F(HeatFiles, PlanesComeInAnyOrderFromPlainAndGzipFiles) {
  const std::shared_ptr<Field> field = noise({200, 100, 4}, 1);  // a plane is larger than one read
  const std::string plain = bytes_of([&](const Sink& sink) { write_npy(*field, Precision::full, sink); });
  for (const std::string& bytes : {plain, gzipped(plain)}) {
    const std::shared_ptr<Field> stored = open_npy(folder.write("x.npy", bytes));
    for (const std::int64_t z : {2, 0, 3, 1, 1}) {
      std::vector<double> expected(20'000);
      std::vector<double> found(expected.size());
      field->read_plane(z, expected);
      stored->read_plane(z, found);
      EXPECT_TRUE(found == expected) << z;
    }
  }
}

TEST_F(HeatFiles, BadNpyNamesTheCause) {
  const std::string good = npy("'|u1'", "(2, 1, 2)", "abcd");
  for (std::size_t size = 0; size < good.size(); ++size)
    EXPECT_THAT(reading(good.substr(0, size)), throws<BadInput>("x.npy"));
  EXPECT_THAT(reading(good + good), throws<BadInput>("goes on after its array"));
  EXPECT_THAT(reading("PK\3\4 and so on"), throws<BadInput>("numpy.savez"));
  EXPECT_THAT(reading("1,2,3\n4,5,6\n"), throws<BadInput>("not a .npy file", "1,2,3"));
  EXPECT_THAT(reading(npy("'<c16'", "(1, 1, 1)", "")), throws<BadInput>("<c16"));
  EXPECT_THAT(reading(npy("[('a', '<f8')]", "(1, 1, 1)", "")), throws<BadInput>("records"));
  EXPECT_THAT(reading(npy("", "(1, 1, 1)", "")), throws<BadInput>("not plain real numbers"));
  EXPECT_THAT(reading(npy("'<f8'", "(4, 5)", "")), throws<BadInput>("shape (4, 5)", "three axes"));
  EXPECT_THAT(reading(npy("'<f8'", "(1, -1, 1)", "")), throws<BadInput>("damaged shape"));
  EXPECT_THAT(reading(npy("'<f8'", "(4294967296, 4294967296, 2)", "")), throws<BadInput>("no file can hold"));
  std::string damaged = gzipped(good);
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_THAT(reading(damaged), throws<BadInput>("gzip data is truncated or corrupt"));
}

TEST_F(HeatFiles, WritersKeepEveryCell) {
  const std::shared_ptr<Field> field = noise({4, 3, 2}, 1);
  for (const Precision precision : {Precision::single, Precision::full}) {
    const std::string bytes = bytes_of([&](const Sink& sink) { write_npy(*field, precision, sink); });
    EXPECT_EQ(values_in(bytes), Cells(*field).values);
    const std::uint64_t size = bytes.size() - 128;
    EXPECT_THAT(
        bytes_of([&](const Sink& sink) {
          write_vti(*field, precision, {0.5, 1, 2}, 3, sink);
        }),
        ::testing::AllOf(HasSubstr(R"(WholeExtent="0 3 0 2 0 1" Origin="0 0 0" Spacing="0.5 1 2")"),
                         HasSubstr("_" + std::string(reinterpret_cast<const char*>(&size), 8) + bytes.substr(128))));
  }
}

TEST_F(HeatFiles, PngShowsASliceFromDarkToLight) {
  const auto field = field_of({5, 4, 3}, [](double x, double y, double z) { return 100 * x + y + 4 * z; });
  ColourRange range;
  const std::string bytes = bytes_of([&](const Sink& sink) { range = write_png(*field, {Slice::Axis::x, 2}, sink); });
  EXPECT_THAT((std::array{range.least, range.greatest}), ElementsAre(200, 211));
  png_image image{.version = PNG_IMAGE_VERSION};
  ASSERT_NE(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()), 0);
  ASSERT_THAT((std::array{image.width, image.height}), ElementsAre(4, 3));
  image.format = PNG_FORMAT_GRAY;
  std::array<png_byte, 12> greys{};
  ASSERT_NE(png_image_finish_read(&image, nullptr, greys.data(), 0, nullptr), 0);
  EXPECT_TRUE(std::ranges::is_sorted(greys) && greys.front() == 0 && greys.back() > 240);
}

TEST_F(HeatFiles, CheckpointRestartsOnAnotherSplit) {
  for (int number = 0; number < 12; ++number) {
    const Problem problem = assorted_problem({10, 6, 23}, number);
    Solver first(slabs(2), problem);
    first.advance(37);
    const std::string path =
        folder.write("state", bytes_of([&](const Sink& sink) { write_checkpoint(first.state(), sink); }));
    Solver second(slabs(5), read_checkpoint(path));
    second.advance(63);
    EXPECT_EQ(second.steps_done(), 100);
    EXPECT_EQ(Cells(second).max_difference_from(solved(slabs(1), problem, 100)), 0) << number;
  }
}

TEST_F(HeatFiles, AnyDamageToACheckpointIsFound) {
  const grid::Machine machine = slabs(1);
  const Solver solver(machine, {.size = {3, 3, 3}, .precision = Precision::single});
  const std::string good = bytes_of([&](const Sink& sink) { write_checkpoint(solver.state(), sink); });
  const auto restarting = [&](const std::string& bytes) {
    return [&, bytes] { Solver(machine, read_checkpoint(folder.write("state", bytes))); };
  };
  for (std::size_t offset = 0; offset < good.size(); ++offset) {
    std::string flipped = good;
    flipped[offset] ^= 4;
    EXPECT_THAT(restarting(flipped), throws<BadInput>(offset < 8    ? "not a checkpoint"
                                                      : offset < 12 ? "of version"
                                                                    : "damaged"));
    EXPECT_THAT(restarting(good.substr(0, offset)), throws<BadInput>("cut short"));
  }
}

/// Every release must open the checkpoints that the first release wrote.
TEST_F(HeatFiles, CheckpointOfVersionOne) {
  Solver solver(slabs(2), read_checkpoint(YOKE_SOURCE_DIR "/workloads/heat/tests/version1.checkpoint"));
  EXPECT_EQ(solver.steps_done(), 3);
  EXPECT_EQ(solver.state().latest_change, std::nullopt);
  solver.advance(2);
  const double change = solver.survey().change;
  const std::string migrated = bytes_of([&](const Sink& sink) { write_checkpoint(solver.state(), sink); });
  solver = Solver(slabs(1), read_checkpoint(folder.write("state", migrated)));
  EXPECT_EQ(solver.survey().change, change);
  solver.advance(2);
  EXPECT_LT(Cells(solver).max_difference_from(solved(slabs(1), assorted_problem({4, 3, 5}, 14), 7)), 1e-14);
}

}  // namespace
}  // namespace yoke::heat::testing
