// Tests the reading of compressed input, from files and pipes, and the detection of truncated or corrupt input.

#include <algorithm>
#include <array>
#include <random>

#include <fcntl.h>

#include "common/byte_input.hpp"
#include "io_support.hpp"

namespace yoke::align::io_support {
namespace {

using ::testing::ElementsAre;
using yoke::testing::ScratchFolder;

constexpr std::size_t bgzf_eof_bytes = 28;

std::string bgzipped(std::string_view text) { return output_of("bgzip < " + ScratchFolder().write("plain", text)); }

/// Makes standard input a pipe that holds `content`, which must fit the pipe's buffer.
class PipedStdin {
 public:
  explicit PipedStdin(std::string_view content) {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    EXPECT_EQ(::write(ends[1], content.data(), content.size()), std::ssize(content));
    dup2(ends[0], STDIN_FILENO);
    for (const int end : ends) close(end);
  }
  PipedStdin(const PipedStdin&) = delete;
  PipedStdin& operator=(const PipedStdin&) = delete;
  ~PipedStdin() {
    dup2(original_, STDIN_FILENO);
    close(original_);
  }

 private:
  int original_ = dup(STDIN_FILENO);
};

std::vector<std::string> records_on_stdin(std::string_view content) {
  const PipedStdin piped(content);
  return drain(*read_sequences("-"));
}

TEST(CompressedInput, MembersJoinEvenInsideARecord) {
  YOKE_NEED_PROGRAM("bgzip");
  for (const auto first : {gzipped, bgzipped}) {
    for (const auto second : {gzipped, bgzipped}) {
      const std::string content = first(">a\nAC") + first("") + second("GT\n>b\nT\n");
      EXPECT_THAT(records_in(content), ElementsAre("a ACGT", "b T"));
      EXPECT_THAT(records_on_stdin(content), ElementsAre("a ACGT", "b T"));
    }
  }
  EXPECT_THAT(records_in(gzipped("")), ElementsAre());
  EXPECT_THAT(records_in(bgzipped("")), ElementsAre());
}

TEST(CompressedInput, EveryTruncationIsNoticed) {
  YOKE_NEED_PROGRAM("bgzip");
  const std::string text = ">a\nACGTTGCA\n>b\nGGGATTACA\n";
  for (const std::string& whole : {gzipped(text), bgzipped(text)}) {
    EXPECT_THROW(records_in(whole.substr(0, 1)), BadInput);
    for (std::size_t size = 2; size < whole.size(); ++size) {
      SCOPED_TRACE(size);
      const std::string cut = whole.substr(0, size);
      EXPECT_THAT([&] { records_in(cut); }, throws_saying<BadInput>("input", "truncated"));
      EXPECT_THAT([&] { records_on_stdin(cut); }, throws_saying<BadInput>("standard input", "truncated"));
    }
  }
}

TEST(CompressedInput, EveryTruncationOfALaterMemberIsNoticed) {
  YOKE_NEED_PROGRAM("bgzip");
  for (const std::string& member : {gzipped(">a\nACGT\n"), bgzipped(">a\nACGT\n")}) {
    for (std::size_t size = 1; size < member.size(); ++size) {
      EXPECT_THAT([&] { records_in(member + member.substr(0, size)); }, throws_saying<BadInput>("truncated")) << size;
    }
  }
}

TEST(CompressedInput, BgzfCutBetweenBlocksLacksItsMarker) {
  YOKE_NEED_PROGRAM("bgzip");
  for (const std::size_t letters : {4, 128 * 1024 - 3, 300'000}) {  // The second fills the reader's buffer exactly.
    std::string cut = bgzipped(">a\n" + std::string(letters, 'A'));
    cut.resize(cut.size() - bgzf_eof_bytes);
    EXPECT_THAT([&] { records_in(cut); }, throws_saying<BadInput>("end-of-file block"));
    EXPECT_THAT([&] { records_on_stdin(cut); }, throws_saying<BadInput>("end-of-file block"));
  }
}

TEST(CompressedInput, TextAfterTheLastMemberIsNoticed) {
  EXPECT_THAT([&] { records_in(gzipped(">a\nA\n") + ">b\nC\n"); }, throws_saying<BadInput>("corrupt"));
}

TEST(CompressedInput, AWrongChecksumIsNoticed) {
  YOKE_NEED_PROGRAM("bgzip");
  constexpr std::size_t trailer_bytes = 8;
  std::string gzip = gzipped(">a\nACGT\n");
  std::string blocks = bgzipped(">a\nACGT\n");
  gzip[gzip.size() - trailer_bytes] ^= 1;
  blocks[blocks.size() - bgzf_eof_bytes - trailer_bytes] ^= 1;
  EXPECT_THAT([&] { records_in(gzip); }, throws_saying<BadInput>("corrupt"));
  EXPECT_THAT([&] { records_in(blocks); }, throws_saying<BadInput>("corrupt"));
}

TEST(CompressedInput, FractionReadRisesEvenly) {
  constexpr int record_count = 2000;
  std::minstd_rand random;
  std::string text;
  for (int record = 0; record < record_count; ++record) {
    text += ">r\n";
    for (int i = 0; i < 1000; ++i) text += "ACGT"[random() % 4];
    text += '\n';
  }
  const auto source = read_sequences(ScratchFolder().write("input", gzipped(text)));
  std::vector<double> fractions;
  while (source->next()) fractions.push_back(source->fraction_read().value());

  ASSERT_EQ(fractions.size(), record_count);
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_NEAR(fractions[record_count / 2], 0.5, 0.12);
  EXPECT_EQ(fractions.back(), 1.0);
}

TEST(CompressedInput, APipeHasNoFractionAndStaysOpen) {
  const PipedStdin piped(">a\nA\n");
  EXPECT_FALSE(read_sequences("-")->fraction_read());
  EXPECT_NE(fcntl(STDIN_FILENO, F_GETFD), -1);
}

/// The parameter is the program that compresses.
class EveryCompressor : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!yoke::testing::has_program(GetParam())) GTEST_SKIP() << "this needs " << GetParam();
  }

  static std::string compressed(std::string_view text) {
    return output_of(GetParam() + " -1 < " + ScratchFolder().write("plain", text));
  }

  static auto is_refused() { return throws_saying<BadInput>("the " + GetParam() + " data is truncated or corrupt"); }

  /// Returns letters that fill several buffers even when compressed.
  static std::string many_letters() {
    std::minstd_rand random;
    std::string letters(400'000, 'A');
    for (char& letter : letters) letter = static_cast<char>('A' + random() % 26);
    return letters;
  }
};

TEST_P(EveryCompressor, StreamsJoinEvenInsideARecord) {
  const std::string content = compressed(">a\nAC") + compressed("") + compressed("GT\n>b\nT\n");
  EXPECT_THAT(records_in(content), ElementsAre("a ACGT", "b T"));
  EXPECT_THAT(records_on_stdin(content), ElementsAre("a ACGT", "b T"));
  EXPECT_THAT(records_in(compressed("")), ElementsAre());
}

TEST_P(EveryCompressor, DataMaySpanOrExactlyFillBuffers) {
  for (const std::string& letters : {many_letters(), std::string(std::size_t{256} * 1024 - 3, 'A')}) {
    EXPECT_TRUE(records_in(compressed(">a\n" + letters)) == std::vector{"a " + letters});
  }
}

TEST_P(EveryCompressor, EveryTruncationIsNoticed) {
  constexpr std::size_t magic_bytes = 4;
  const std::string stream = compressed(">a\nACGTTGCA\n");
  for (std::size_t size = 1; size < stream.size(); ++size) {
    SCOPED_TRACE(size);
    const std::string cut = stream.substr(0, size);
    EXPECT_THAT([&] { records_in(stream + cut); }, is_refused());
    EXPECT_THROW(records_in(cut), BadInput);
    if (size < magic_bytes) continue;
    EXPECT_THAT([&] { records_in(cut); }, is_refused());
  }
}

TEST_P(EveryCompressor, DamageAndTrailingBytesAreNoticed) {
  std::string stream = compressed(">a\nACGTTGCA\n");
  EXPECT_THAT([&] { records_in(stream + ">b\nACGTTGCAACGTTGCA\n"); }, is_refused());
  EXPECT_THAT([&] { records_in(stream + '\n'); }, is_refused());
  stream[stream.size() - (GetParam() == "xz" ? 12 : 3)] ^= 1;  // This byte belongs to a checksum.
  EXPECT_THAT([&] { records_in(stream); }, is_refused());
}

TEST_P(EveryCompressor, BinaryInputSeeksInBothDirections) {
  const std::string letters = many_letters();
  files::ByteInput input(ScratchFolder().write("input", compressed(letters)));
  for (const std::size_t offset : {300'000, 5, 399'990, 0}) {
    std::string found(10, ' ');
    input.seek(offset);
    input.read(found);
    EXPECT_EQ(found, letters.substr(offset, found.size()));
  }
}

INSTANTIATE_TEST_SUITE_P(CompressedInput, EveryCompressor, ::testing::Values("gzip", "bzip2", "xz", "zstd"));

TEST(CompressedInput, ZstdMayBeginWithASkippableFrame) {
  YOKE_NEED_PROGRAM("pzstd");
  EXPECT_THAT(records_in(output_of(R"(printf '>a\nAC\n' | pzstd -q -p 1 -c)")), ElementsAre("a AC"));
}

TEST(CompressedInput, AWindowPastTheLimitIsRefused) {
  YOKE_NEED_PROGRAM("zstd");
  YOKE_NEED_PROGRAM("xz");
  const auto with = [](const std::string& program) { return output_of(R"(printf '>a\nAC\n' | )" + program); };
  EXPECT_THAT(records_in(with("zstd -1 --zstd=wlog=29")), ElementsAre("a AC"));
  for (const char* program : {"zstd -1 --zstd=wlog=30", "xz -T1 --lzma2=dict=768MiB,mf=hc3,nice=8,mode=fast"}) {
    EXPECT_THAT([&] { records_in(with(program)); }, throws_saying<BadInput>("limit of 512 MiB")) << program;
  }
}

using RealSequences = yoke::testing::WithTestData;

TEST_F(RealSequences, ProteinDatabaseHasItsPublishedSize) {
  const auto source = read_sequences(yoke::testing::test_data() / "align/protein_db.fa.gz");
  std::size_t records = 0;
  std::size_t residues = 0;
  for (; const std::optional<Sequence> record = source->next(); ++records) residues += record->letters.size();
  EXPECT_EQ(records, 5000);
  EXPECT_EQ(residues, 2'308'183);
}

}  // namespace
}  // namespace yoke::align::io_support
