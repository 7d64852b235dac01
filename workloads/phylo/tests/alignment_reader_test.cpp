// Tests `read_alignment` on FASTA, PHYLIP and NEXUS, well-formed and malformed.

#include <gmock/gmock.h>

#include <array>
#include <random>

#include "support/files.hpp"
#include "yoke/error.hpp"
#include "yoke/phylo/alignment.hpp"

namespace yoke::phylo::alignment_reader_test {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using yoke::testing::ScratchFolder;
using namespace std::string_literals;

/// A file's text, and either the `listing` that it must give or a part of the error message.
struct Case {
  std::string content;
  std::string expected;
};

Alignment alignment_in(std::string_view content) { return read_alignment(ScratchFolder().write("input", content)); }

/// Formats an alignment as in "a=ACGT b=ACGA".
std::string listing(const Alignment& alignment) {
  std::string text;
  for (std::size_t i = 0; i < alignment.names.size(); ++i) {
    text += (i == 0 ? "" : " ") + alignment.names[i] + '=' + alignment.rows.at(i);
  }
  return text;
}

std::string replaced(std::string_view text, char old, std::string_view replacement) {
  std::string result;
  for (const char& character : text) result += character == old ? replacement : std::string_view(&character, 1);
  return result;
}

/// Returns variants of a file as different editors save it: with other line ends, a byte order mark, or extra blanks.
std::vector<std::string> saved_forms(const std::string& content) {
  return {content,
          replaced(content, '\n', "\r\n"),
          replaced(content, '\n', "\r"),
          "\xEF\xBB\xBF" + content,
          "\n \n" + replaced(content, '\n', " \t\n\n"),
          content.substr(0, content.find_last_not_of('\n') + 1)};
}

void expect_read(const std::vector<Case>& cases) {
  for (const Case& test : cases) {
    for (const std::string& form : saved_forms(test.content)) {
      SCOPED_TRACE(form);
      EXPECT_EQ(listing(alignment_in(form)), test.expected);
    }
  }
}

void expect_refused(const std::vector<Case>& cases) {
  for (const Case& test : cases) {
    for (const std::string& form : {test.content, replaced(test.content, '\n', "\r\n")}) {
      EXPECT_THAT([&] { alignment_in(form); }, ThrowsMessage<BadInput>(HasSubstr(test.expected))) << form;
    }
  }
}

/// Returns a NEXUS file with two taxa and four sites. The matrix starts on line 3.
std::string nexus(const std::string& format, const std::string& matrix) {
  return "#NEXUS\nbegin data; dimensions ntax=2 nchar=4; format " + format + "; matrix\n" + matrix + "\n;\nend;\n";
}

TEST(AlignmentReader, ReadsFasta) {
  expect_read({
      {">a\nACGT\n>b\nac-?\n", "a=ACGT b=AC-?"},
      {">a_1 isolate 7, (partial)\nAC\nGU\n> b\tx\n A C\tG * \n", "a_1=ACGU b=ACG*"},
      {";first\n>a\n;second\nAC\n>A\n.~\n", "a=AC A=.~"},
      {">a\xC2\xA0one\nAC\xC2\xA0GT\n\xC2\xA0>Müller\nACGA\n", "a=ACGT Müller=ACGA"},
  });
}

TEST(AlignmentReader, ReadsPhylip) {
  expect_read({
      {"2 4\na ACGT\na_name_past_ten_columns\tacga\n", "a=ACGT a_name_past_ten_columns=ACGA"},
      {" 2 4\nTaxon_000aACGT\nTaxon_000bACGA\n", "Taxon_000a=ACGT Taxon_000b=ACGA"},
      {"2 4\nH. sapiensACGT\nPan 2     AC GA\n", "H. sapiens=ACGT Pan 2=ACGA"},
      {"2 4\nHomo sapiens 1  ACGT\nPan troglodytes  ACGA\n", "Homo sapiens 1=ACGT Pan troglodytes=ACGA"},
      {"2 6\na ACG T\nb ACG A\n\n  CC\n  GG\n", "a=ACGTCC b=ACGAGG"},
      {"2 6\nTaxon_000aACGT\nTaxon_000bACGA\nCC\nGG\n", "Taxon_000a=ACGTCC Taxon_000b=ACGAGG"},
      {"2 6\none ACGT\nCC\ntwo ACGA\nGG\n", "one=ACGTCC two=ACGAGG"},
      {"2 4\n1 ACGT\n2 ..-A\n", "1=ACGT 2=AC-A"},
      {"2 4\na\xC2\xA0TCGT\nb\xC2\xA0\xC2\xA0TCGA\n", "a=TCGT b=TCGA"},
      {"2 4 I\nA C\nD EF\nG HI\nK L\n", "A=CGHI D=EFKL"},
      {"2 4 s\nA C\nD EF\nG HI\nK L\n", "A=CDEF G=HIKL"},
  });
}

TEST(AlignmentReader, ReadsPamlsVariantsOfPhylip) {
  for (const char* content : {
           "2 6\nhuman\nACG  3\nTCC  6\n\nchimp\nACG  3\nAGG  6\n",
           "2 6 I\nhuman\nchimp\n1\nACG\n...\n4\nTCC\nAGG\n",
           "2 6 G\nG 2 3 3\nhuman  ACGTCC\nchimp  ACGAGG\n",
           "2 6 G\nG 2\n121\n212\nhuman  ACGTCC\nchimp  ACGAGG\n",
           "2 6 G\nG2\n121212\nhuman  ACGTCC\nchimp  ACGAGG\n",
           "2 6 GC\nhuman  ACG TCC\nchimp  ACG AGG\n\nThese notes (1982) are not data.\n",
       }) {
    expect_read({{content, "human=ACGTCC chimp=ACGAGG"}});
  }
}

TEST(AlignmentReader, ReadsNexus) {
  expect_read({
      {nexus("datatype=dna", "a_1 ACGT\n'it''s [b]' ac ga"), "a_1=ACGT it's [b]=ACGA"},
      {nexus("datatype=dna", "a\nAC\nGT\nb [a [nested]\ncomment] AC[2]GA [4]"), "a=ACGT b=ACGA"},
      {nexus("interleave=no", "a ACGT b ACGA"), "a=ACGT b=ACGA"},
      {nexus("INTERLEAVE", "[1]\na AC\nb AC\n\n[3]\nb GA\na GT"), "a=ACGT b=ACGA"},
      {nexus("missing = x gap=~ matchchar=.", "a ACxT\nb .~X."), "a=AC?T b=A-?T"},
      {nexus("datatype=rna", "a {AG}(C,U){a c g}{ACGT}\nb {A}{A-}(R/C)U"), "a=RYVN b=A?VU"},
      {nexus("datatype=protein", "a {DN}{EQ}{IL}{AG}\nb MK*-"), "a=BZJX b=MK*-"},
      {nexus("equate=\"1={AG} z=N\" datatype=dna", "a 1CZT\nb ACGA"), "a=RCNT b=ACGA"},
      {"[saved by hand]\n#nexus\nBEGIN TAXA; TITLE t; DIMENSIONS NTAX=2; TAXLABELS a 'b c'; END;\n"
       "Notes begin here, between blocks;\n"
       "BEGIN NOTES; TEXT TEXT='end; matrix'; MATRIX x; CHARSET 5'UTR=1-2; ENDBLOCK;\n"
       "BEGIN CHARACTERS; DIMENSIONS NCHAR=2; MATRIX\n2 GT\na AC;\nEND;\nbegin trees; tree t = (1,2); end;\n",
       "b c=GT a=AC"},
  });
}

TEST(AlignmentReader, OnlyNexusDeclaresAType) {
  const auto type_of = [](const char* format) { return alignment_in(nexus(format, "a ACGT\nb ACGA")).declared_type; };
  for (const char* format : {"datatype=DNA", "datatype=rna", "DataType = Nucleotide"}) {
    EXPECT_TRUE(type_of(format) == DataType::dna) << format;
  }
  EXPECT_TRUE(type_of("datatype=protein") == DataType::protein);
  EXPECT_FALSE(type_of("gap=-"));
  EXPECT_FALSE(alignment_in(">a\nACGT\n").declared_type);
}

TEST(AlignmentReader, RefusesUnknownFormats) {
  expect_refused({
      {" \n", "input holds no sequences"},
      {"\nCLUSTAL W\n", "input, line 2: expected FASTA ('>'), PHYLIP (two counts) or NEXUS"},
      {"#mega\n", "line 1: expected #NEXUS, found '#mega'; convert other formats"},
      {"\xFF\xFE>\0a\0"s, "line 1: the file is UTF-16 text"},
      {">a\nACGT\n\x1A", R"(line 3: the byte '\x1A' is not text)"},
      {nexus("", "a AC\x01GT"), R"(line 3: the byte '\x01' is not text)"},
  });
  EXPECT_THROW(read_alignment(ScratchFolder() / "absent"), IoError);
}

TEST(AlignmentReader, RefusesBadFasta) {
  expect_refused({
      {">a\nACGT\n\n>b\nACG\n", "line 4: the sequence 'b' has 3 sites and 'a' has 4; align the sequences first"},
      {">Homo sapiens\nA\n>Homo erectus\nC\n",
       "line 3: the name 'Homo' is also on line 1; give each sequence its own, with underscores for blanks"},
      {">a\n>b\nA\n", "line 1: the sequence 'a' has no sites"},
      {">a\nA\n> \nC\n", "line 3: the header has no name"},
      {";note\nACGT\n", "line 2: expected a FASTA header"},
      {">a\nAC>b\nGT\n", "line 2: a '>' comes inside a sequence; were files joined"},
      {">a\nAC–T\n", R"(line 1: the sequence 'a' holds '\xE2' at site 3)"},
  });
}

TEST(AlignmentReader, LeavesOutTheSitesThatNexusExcludes) {
  const std::string data = nexus("datatype=dna", "a ACGT\nb ..A.");
  const auto with = [&](const std::string& block) { return data + "begin " + block + "; end;"; };
  expect_read({{with("assumptions; exset unused = 1-9"), "a=ACGT b=ACAT"},
               {with("assumptions; exset * first = 1; exset *bad = 2 - 3"), "a=AT b=AT"},
               {with("sets; charset Odd = 1-.\\2; exset * x (CHARACTERS = 'my data') = odd 2"), "a=T b=T"},
               {with("assumptions; exset * x (vector) = 01 01"), "a=AG b=AA"},
               {with("mrbayes; charset one = 1; exclude all; include one 4"), "a=AT b=AT"}});
  expect_refused({{with("assumptions; exset * x = 2-5"), "line 7: '2-5' is no CHARSET"},
                  {with("mrbayes; exclude 1-4"), "excludes all its sites"}});
  const Alignment read = alignment_in(with("assumptions; exset * x = 1 3"));
  EXPECT_THAT(read.site_numbers, ::testing::ElementsAre(2, 4));
  EXPECT_THAT(read.notes, ::testing::ElementsAre(HasSubstr("excludes 2 of its 4 sites")));
}

TEST(AlignmentReader, RefusesBadPhylip) {
  expect_refused({
      {"2\na A\n", "line 1: the PHYLIP header is '2'"},
      {"2 0\n", "line 1: the PHYLIP header is '2 0'"},
      {"99999999999999999999 4\n", "line 1: the PHYLIP header is"},
      {"2 4\n", "line 1: no sequences follow the header"},
      {"999999999999 4\na ACGT\nb ACGT\n", "line 3: the file ends after 2 sequences"},
      {"2 999999999999\na ACGT\nb ACGT\n", "line 2: the sequence 'a' has"},
      {"3 4\na ACGT\nb ACG\nc ACGT\n", "line 3: the sequence 'b' has 3 sites"},
      {"2 8\na ACGT\nACGT\nb ACGT\nACGTA\n", "line 4: the sequence 'b' has 9 sites"},
      {"2 4\na ACGT\nb ACGT\n\nc ACGT\n", "line 5: 'c ACGT' comes after the header's 2 sequences"},
      {"2 4\na ACGT\nb ACGT\n\nCC\nGG\n", "line 5: 'CC' comes after the header's 2 sequences of 4 sites"},
      {"1 2\na AC\n1 2\na CA\n", "line 3: a second alignment begins here"},
      {"2 4\nA C\nD EF\nG HI\nK L\n", "can be read in two ways that differ; add I (interleaved) or S"},
      {"2 2\na A.\nb AC\n", "line 2: the first sequence, 'a', has the match symbol at site 2"},
      {"2 2\na AC\na AC\n", "line 3: the name 'a' is also on line 2"},
  });
}

TEST(AlignmentReader, RefusesBadNexus) {
  const std::string whole = nexus("", "a ACGT\nb ACGA");
  expect_refused({
      {nexus("", "a ACG\nb ACGA"), "line 3: the sequence 'a' has 3 sites, but NCHAR is 4"},
      {nexus("", "a A\nCGTT\nb ACGA"), "line 3: the sequence 'a' has 5 sites, but NCHAR is 4"},
      {nexus("", "a AC\nb AC\na GT\nb GA"), "FORMAT says INTERLEAVE"},
      {nexus("", "a ACGT"), "line 4: MATRIX has 1 sequences, but NTAX is 2"},
      {nexus("", "a ACGT\nb ACGT\nc ACGT"), "line 5: 'c' would be sequence 3, but NTAX is 2"},
      {nexus("", "a ACGT\na ACGT"), "line 4: the name 'a' is also on line 3"},
      {nexus("interleave", "a AC\na GT"), "line 4: the name 'a' comes again after 1 sequences"},
      {nexus("", "'a ACGT\nb ACGT"), "line 3: the quote before 'a ACGT' never closes"},
      {nexus("", "a [ACGT\nb ACGT"), "line 3: a comment opens with '[' and never closes"},
      {nexus("", "a {AG\n;"), "expected the letters of a set, and then '}'"},
      {nexus("datatype=dna", "a {AE}CGT"), "line 3: the set 'AE' holds more than nucleotides"},
      {nexus("datatype=standard", ""), "line 2: DATATYPE is 'standard'; only DNA"},
      {nexus("symbols=\"01\"", ""), "line 2: DATATYPE is 'STANDARD'"},
      {nexus("datatype=mixed(dna:1-2, standard:3-4)", ""), "DATATYPE is 'standard'"},
      {nexus("transpose", ""), "line 2: a matrix with TRANSPOSE cannot be read"},
      {nexus("labels=no", ""), "line 2: a matrix with LABELS=NO cannot be read"},
      {nexus("gap=--", ""), "line 2: GAP is '--'; it must be one character"},
      {nexus("equate=\"R\"", ""), "expected definitions such as R={AG}"},
      {whole + "begin data;", "line 7: a second matrix begins here"},
      {whole.substr(0, whole.find("\n;")), "the input ends; is it truncated?"},
      {"#NEXUS\nbegin data; matrix a A;", "line 2: MATRIX needs DIMENSIONS with NCHAR"},
      {"#NEXUS\nbegin data; dimensions nchar=1; matrix a A;", "line 2: MATRIX needs DIMENSIONS with NTAX"},
      {"#NEXUS\nbegin data; dimensions ntax=-1;", "line 2: NTAX is '-1'"},
      {"#NEXUS\nbegin taxa; dimensions ntax=1; taxlabels a b;", "line 2: TAXLABELS has 2 names, but NTAX is 1"},
      {"#NEXUS\nbegin trees; tree t = (a,b); end;", "it needs a DATA or CHARACTERS block"},
  });
}

TEST(AlignmentReader, ReadsGzipAndRefusesTruncatedGzip) {
  const std::string gzip =
      "\x1F\x8B\x08\x00\x00\x00\x00\x00\x02\x03\xB3\x4B\xE4\x72\x74\x76\x0F\xE1"
      "\xB2\x4B\x02\xD1\x8E\x5C\x00\xB3\x84\x32\x54\x10\x00\x00\x00"s;
  EXPECT_EQ(listing(alignment_in(gzip)), "a=ACGT b=ACGA");
  EXPECT_THAT([&] { alignment_in(gzip.substr(0, 22)); }, ThrowsMessage<BadInput>(HasSubstr("gzip data is truncated")));
}

/// Writes an alignment as FASTA, and as sequential and interleaved PHYLIP and NEXUS, with `width` sites to a line.
std::array<std::string, 5> in_every_layout(const Alignment& alignment, std::size_t width) {
  const std::size_t sites = alignment.rows.front().size();
  std::string fasta;
  std::string sequential;
  for (std::size_t taxon = 0; taxon < alignment.names.size(); ++taxon) {
    std::string lines;
    for (std::size_t site = 0; site < sites; site += width) lines += alignment.rows[taxon].substr(site, width) + '\n';
    fasta += '>' + alignment.names[taxon] + '\n' + lines;
    sequential += alignment.names[taxon] + ' ' + lines;
  }
  std::string named_once;
  std::string named_always;
  for (std::size_t site = 0; site < sites; site += width) {
    for (std::size_t taxon = 0; taxon < alignment.names.size(); ++taxon) {
      const std::string piece = ' ' + alignment.rows[taxon].substr(site, width) + '\n';
      named_once += site == 0 ? alignment.names[taxon] + piece : piece;
      named_always += alignment.names[taxon] + piece;
    }
  }
  const std::string taxa = std::to_string(alignment.names.size());
  const std::string header = taxa + ' ' + std::to_string(sites) + '\n';
  const std::string block = "#NEXUS\nbegin data; dimensions ntax=" + taxa + " nchar=" + std::to_string(sites) + ';';
  return {fasta, header + sequential, header + named_once, block + "matrix\n" + sequential + ";end;",
          block + "format interleave; matrix\n" + named_always + ";end;"};
}

void expect_every_layout_agrees(std::size_t taxa, std::size_t sites, std::size_t width, std::mt19937& random) {
  std::string letters(sites + taxa, ' ');
  for (char& letter : letters) letter = "ACGT-?NR"[random() % 8];
  Alignment written;
  for (std::size_t taxon = 0; taxon < taxa; ++taxon) {
    written.names.push_back(std::string(random() % 14, 't') + '_' + std::to_string(taxon));
    written.rows.push_back(letters.substr(taxon, sites));
  }
  for (const std::string& content : in_every_layout(written, width)) {
    const Alignment read = alignment_in(content);
    EXPECT_TRUE(read.names == written.names && read.rows == written.rows) << content.substr(0, 1000);
  }
}

TEST(AlignmentReader, EveryLayoutGivesTheSameAlignment) {
  std::mt19937 random(1);
  for (int i = 0; i < 60; ++i) {
    const std::size_t taxa = 1 + random() % 6;
    const std::size_t sites = 1 + random() % 40;
    expect_every_layout_agrees(taxa, sites, 1 + random() % 40, random);
  }
}

TEST(AlignmentReader, TakesManyTaxaAndLongLines) {
  std::mt19937 random(2);
  expect_every_layout_agrees(100'000, 4, 4, random);
  expect_every_layout_agrees(2, 400'000, 300'000, random);  // Each line spans several input blocks.
}

using RealAlignments = yoke::testing::WithTestData;

TEST_F(RealAlignments, AgreeWithBiopython) {
  struct Known {
    const char* file;
    std::size_t taxa;
    std::size_t sites;
    const char* last_name;
    std::uint32_t checksum;  ///< Over the bytes of `listing`, with sum = 31 * sum + byte.
  };
  for (const Known& known : {
           Known{"primates.nex", 12, 898, "Tarsius_syrichta", 0xDCD94938},
           Known{"plants22.phy", 22, 4533, "Gymno_Juniperus", 0xF88A93D7},
           Known{"protein37.phy", 37, 547, "tax37", 0x595901E7},
           Known{"rabies372.fasta", 372, 1353, "TX3545_2004.5", 0x661B1154},
           Known{"sim20.nex", 20, 30771, "t20", 0x52B84DBA},
       }) {
    SCOPED_TRACE(known.file);
    const Alignment alignment = read_alignment(yoke::testing::test_data() / "phylo" / known.file);
    ASSERT_EQ(alignment.names.size(), known.taxa);
    EXPECT_EQ(alignment.rows.back().size(), known.sites);
    EXPECT_EQ(alignment.names.back(), known.last_name);
    std::uint32_t checksum = 0;
    for (const char byte : listing(alignment)) checksum = 31 * checksum + static_cast<unsigned char>(byte);
    EXPECT_EQ(checksum, known.checksum);
  }
}

}  // namespace
}  // namespace yoke::phylo::alignment_reader_test
