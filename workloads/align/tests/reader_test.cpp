// Tests the FASTA and FASTQ reader on untidy and malformed input, and the other functions of sequence.hpp.

#include "io/sequence_reader.hpp"
#include "io_support.hpp"

namespace yoke::align::io_support {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using yoke::testing::ScratchFolder;
using namespace std::string_literals;

auto reading(const std::string& content) {
  return [content] { records_in(content); };
}

TEST(Reader, UntidyFastaGivesTheCleanResult) {
  for (const char* content : {
           ">a one\nACGT\n>b\nmk*\n",
           ">a\nAC\nGT\n>b\nm\nk\n*",
           ">a\tone\r\nAC\r\nGT\r\n>b\r\nmk*\r\n",
           ">a\rAC\rGT\r>b\rmk*\r",
           "\xEF\xBB\xBF>a\nACGT\n>b\nmk*\n",
           "\n \n>a\n\nAC\n\t\nGT\n\n>b\nmk*\n\n\n",
           "> a one\n A C\tGT \n  >\tb \nmk *\t\n",
           ";first\n>a\n;second\nAC\n;third\nGT\n>b\nmk*\n;last",
           ">a\xC2\xA0one\nACGT\n>\xC2\xA0\x62\nmk*\n",
       }) {
    EXPECT_THAT(records_in(content), ElementsAre("a ACGT", "b mk*")) << content;
  }
}

TEST(Reader, QualityMayStartWithAnyMarkAndSpanLines) {
  for (const char* content : {
           "@a one\nACGT\n+\n@+>;\n@b\nn\n+\n~\n",
           "@a\nAC\nGT\n+a\n@\n+\n>\n;\n@b\nn\n+b\n~",
           "\xEF\xBB\xBF@a\r\nACGT \r\n+\r\n@+>; \r\n\r\n@b\r\nn\r\n+\r\n~\r\n\r\n",
       }) {
    EXPECT_THAT(records_in(content), ElementsAre("a ACGT @+>;", "b n ~")) << content;
  }
}

TEST(Reader, EmptySequencesAreRecordsAndAnEmptyFileHasNone) {
  EXPECT_THAT(records_in(">a\n>b\nA\n>c"), ElementsAre("a ", "b A", "c "));
  EXPECT_THAT(records_in("@a\n\n+\n\n@b\n+\n"), ElementsAre("a ", "b "));
  EXPECT_THAT(records_in(""), IsEmpty());
  EXPECT_THAT(records_in("\xEF\xBB\xBF\r\n"), IsEmpty());
}

TEST(Reader, BlockEdgesFallAnywhereInARecord) {
  const std::string tail = "\r\n@ name x\r\nAC\r\n+\r\nII\r\n";
  for (std::size_t before_edge = 0; before_edge <= tail.size(); ++before_edge) {
    const std::string content = ';' + std::string(std::size_t{256} * 1024 - 1 - before_edge, 'x') + tail;
    EXPECT_THAT(records_in(content), ElementsAre("name AC II")) << before_edge;
    EXPECT_THAT(reading(content + "?"), throws_saying<BadInput>("line 6:")) << before_edge;
  }
}

TEST(Reader, LinesMayBeLongerThanTheBuffer) {
  const std::string letters(1'000'000, 'G');
  EXPECT_TRUE(records_in(">a " + letters + '\n' + letters) == std::vector{"a " + letters});
}

TEST(Reader, MalformedFastaNamesTheLineAndTheCause) {
  EXPECT_THAT(reading("\nACGT\n>a\n"), throws_saying<BadInput>("input, line 2:", "'ACGT'", "before the first header"));
  EXPECT_THAT(reading(">a\nA\n> \nA\n"), throws_saying<BadInput>("line 3:", "no name"));
  EXPECT_THAT(reading(">a\r\n\r\nAC1T\r\n"), throws_saying<BadInput>("line 3:", "'a' holds '1'", "only letters"));
  EXPECT_THAT(reading(">a\nAC-T\n"), throws_saying<BadInput>("line 2:", "'-'", "aligned FASTA"));
  EXPECT_THAT(reading(">a\nAC.T\n"), throws_saying<BadInput>("line 2:", "'.'", "aligned FASTA"));
  EXPECT_THAT(reading(">a\nAC>b\nGT\n"), throws_saying<BadInput>("line 2:", "joined without a final newline"));
  EXPECT_THAT(reading(">a\x01z\nA\n"), throws_saying<BadInput>("line 1:", R"('a\x01z')", "control character"));
}

TEST(Reader, AcceptsExactlyLettersAndStar) {
  const std::string accepted = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz*";
  EXPECT_THAT(records_in(">a\n" + accepted), ElementsAre("a " + accepted));
  for (int code = 0; code < 256; ++code) {
    const auto character = static_cast<char>(code);
    if ((accepted + " \t\r\n").find(character) != std::string::npos) continue;
    EXPECT_THAT(reading(">a\nA"s + character), throws_saying<BadInput>("line 2:")) << code;
  }
}

TEST(Reader, MalformedFastqNamesTheLineAndTheCause) {
  EXPECT_THAT(reading("@a\nACGT\n+\nIIIII\n"), throws_saying<BadInput>("line 4:", "4 letters and 5 quality"));
  EXPECT_THAT(reading("@a\nACGT\n+\nIII\n@b\nA\n+\nI\n"),
              throws_saying<BadInput>("line 4:", "4 letters and 3 quality"));
  EXPECT_THAT(reading("@a\nACGT\n+\nII\n@b\nA\n+\nI\n"), throws_saying<BadInput>("line 6:", "length of the quality"));
  EXPECT_THAT(reading("@a\nAC\n+\nI\x7F\n"), throws_saying<BadInput>("line 4:", R"('\x7F')", "'!' to '~'"));
  EXPECT_THAT(reading("@a\nAC\n@b\nAC\n"), throws_saying<BadInput>("line 3:", "'+' line"));
  EXPECT_THAT(reading("@a\nA\n+\nI\n>b\nA\n"), throws_saying<BadInput>("line 5:", "'>b'"));
}

TEST(Reader, FastqCutInsideARecordIsTruncated) {
  const std::string first = "@a\nAC\n+\nII\n";
  const std::string second = "@b x\nACGT\n+\nIIII";
  for (std::size_t size = 2; size < second.size(); ++size) {
    EXPECT_THAT(reading(first + second.substr(0, size)), throws_saying<BadInput>("'b'", "truncated")) << size;
  }
  EXPECT_THAT(reading(first + '@'), throws_saying<BadInput>("line 5:"));
}

TEST(Reader, OtherEncodingsAndFormatsAreRefused) {
  for (const std::string& content : {"\xFF\xFE>\0a\0"s, "BZh91AY&SY"s, "\xFD\x37zXZ\0"s, "\x28\xB5\x2F\xFD"s,
                                     gzipped("BAM\1"), std::string(1000, '\0')}) {
    EXPECT_THAT(reading(content), throws_saying<BadInput>("line 1:", "UTF-16, bzip2, xz, zstd, BAM"));
  }
  EXPECT_THAT(reading(">\0a\0\n\0"s), throws_saying<BadInput>("line 1:", "UTF-8"));
}

TEST(Reader, LimitsAreInclusive) {
  const std::string name(max_name_bytes, 'n');
  EXPECT_THAT(records_in('>' + name), ElementsAre(name + ' '));
  EXPECT_THAT(reading('>' + name + 'n'), throws_saying<BadInput>("line 1:", "longer than 4096 bytes"));

  SequenceReader reader(ScratchFolder().write("input", ">a\nAC\nGT\n>b\nACG\nTA\n"), 4);
  EXPECT_EQ(reader.next().value().letters, "ACGT");
  EXPECT_THAT([&] { reader.next(); }, throws_saying<BadInput>("line 6:", "'b'", "limit of 4 letters"));
}

TEST(Reader, PathsThatAreNotFilesAreNamed) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { read_sequences(folder / "absent"); }, throws_saying<IoError>(folder / "absent", "No such file"));
  EXPECT_THAT([&] { read_sequences(folder.path()); }, throws_saying<BadInput>(folder.path().string(), "directory"));
  // It is a path, though it looks like an inline URL.
  EXPECT_THAT([] { read_sequences("data:,>a"); }, throws_saying<IoError>("No such file"));
}

TEST(Reader, FractionReadFollowsTheRecords) {
  const auto source = read_sequences(ScratchFolder().write("input", ">a\nACGT\n>b\nACGT\n"));
  EXPECT_EQ(source->fraction_read(), 0.0);
  source->next();
  EXPECT_EQ(source->fraction_read(), 0.5);
  source->next();
  EXPECT_EQ(source->fraction_read(), 1.0);
  EXPECT_FALSE(source->next());
  EXPECT_FALSE(source->next());
}

TEST(SequenceList, OffersItsSequencesOnce) {
  const auto source = list_sequences({{"a", "AC", "II"}, {"b", "G"}}, "memory");
  EXPECT_EQ(source->origin(), "memory");
  EXPECT_THAT(drain(*source), ElementsAre("a AC II", "b G"));
  EXPECT_EQ(source->fraction_read(), 1.0);
  EXPECT_FALSE(source->next());
}

TEST(ReverseComplement, FollowsIupacAndKeepsCase) {
  EXPECT_EQ(reverse_complement("ACGTURYSWKMBDHVNX"), "XNBDHVKMWSRYAACGT");
  EXPECT_EQ(reverse_complement("acgturyswkmbdhvnX"), "Xnbdhvkmwsryaacgt");
}

}  // namespace
}  // namespace yoke::align::io_support
