// Tests reading trees from Newick and NEXUS, and writing them as Newick.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "support/files.hpp"
#include "yoke/error.hpp"
#include "yoke/phylo/alignment.hpp"
#include "yoke/phylo/tree.hpp"

namespace yoke::phylo::tree_reader_test {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using yoke::testing::ScratchFolder;
using namespace std::string_literals;

/// A file's text, and either the `listing` that it must give or a part of the error message.
struct Case {
  std::string content;
  std::string expected;
};

std::unique_ptr<TreeSource> trees_in(std::string_view content) {
  return read_trees(ScratchFolder().write("input", content));
}

/// Reads all trees in `content`, and returns each one's name followed by its Newick.
std::string listing(std::string_view content) {
  std::string text;
  const std::unique_ptr<TreeSource> source = trees_in(content);
  while (const std::optional<Tree> tree = source->next()) text += tree->name + to_newick(*tree);
  return text;
}

std::string with_line_ends(std::string_view content, std::string_view line_end) {
  std::string result;
  for (const char& character : content) result += character == '\n' ? line_end : std::string_view(&character, 1);
  return result;
}

void expect_read(const std::vector<Case>& cases) {
  for (const Case& test : cases) {
    for (const std::string& form :
         {test.content, with_line_ends(test.content, "\r\n"), with_line_ends(test.content, "\r"),
          "\xEF\xBB\xBF\n" + with_line_ends(test.content + '\n', " \t\n\n")}) {
      SCOPED_TRACE(form);
      EXPECT_EQ(listing(form), test.expected);
    }
  }
}

void expect_refused(const std::vector<Case>& cases) {
  for (const Case& test : cases) {
    for (const std::string& form : {test.content, with_line_ends(test.content, "\r\n")}) {
      EXPECT_THAT([&] { listing(form); }, ThrowsMessage<BadInput>(HasSubstr(test.expected))) << form.substr(0, 200);
    }
  }
}

TEST(TreeReader, NodesComeInPreorder) {
  const std::vector<Tree::Node> expected = {{0, "root", {}}, {0, "a_1", 0.1}, {0, "95/100", 2e-3},
                                            {2, "it's", {}}, {2, "c", -1.0},  {0, "d", 0.0}};
  EXPECT_TRUE(parse_newick("(a_1:0.1,('it''s',c:-1)95/100:2E-3,d:0)root;").nodes == expected);
}

TEST(TreeReader, ReadsNewick) {
  expect_read({
      {"(a,b,c,d,(e,f,g));", "(a,b,c,d,(e,f,g));"},
      {"( a : .5 ,\n(b:+1.,\nc:1e+01) 0.95 :\n2 ) : 0.0 ;", "(a:0.5,(b:1,c:10)0.95:2):0;"},
      {"((a):1,b)", "((a):1,b);"},
      {"[&R] (a[&x={1,2}]:[&r=1]1[it's [nested];\n],(b,c):2[100])[&&NHX:S=x];", "(a:1,(b,c):2);"},
      {"('a (x):1;',\"b c\",5'UTR,'plain',Müller);", "('a (x):1;','b c','5''UTR',plain,Müller);"},
      {"(a,b);\n\n(b,a);;(c,d);", "(a,b);(b,a);(c,d);"},
      {" 3 1\n(1,2,3);", "(1,2,3);"},
      {"2\n(a,b)[0.5];\n(b,a)[0.5];", "(a,b);(b,a);"},
  });
}

TEST(TreeReader, ReadsNexus) {
  expect_read({
      {"#NEXUS\n[ID: 1]\nbegin trees;\n translate\n 1 a_1,\n 2 'b c',\n 3 d;\n"
       " tree gen.0 = [&U] (3:2.0e-02,(1:1,2:1)1:1);\n tree gen.50 = [&U] (1,2,3);\nend;\n",
       "gen.0(d:0.02,(a_1:1,'b c':1)1:1);gen.50(a_1,'b c',d);"},
      {"#nexus\nBegin trees; Translate 1 2, 2 1,\n;\ntree STATE_0 [&lnP=-1.5,posterior=2] = [&R] "
       "(1[&rate=1]:1,2[&rate=1]:2);\n",
       "STATE_0(2:1,1:2);"},
      {"#NEXUS\nBEGIN TAXA; DIMENSIONS NTAX=3; TAXLABELS a[&x=1] b 1; END;\nBEGIN TREES; TITLE 'x; y'; LINK Taxa = t;\n"
       "TREE * 'my tree'=(a,2,1); UTREE u = (2,a,1); ENDBLOCK;",
       "my tree(a,b,1);u(b,a,1);"},
      {"#NEXUS\nbegin data; matrix a AC{AG}; end;\nbegin trees; translate 1 a; tree x=(1,b); end;\n"
       "begin figtree; tree y=(c,d); set font=\"a;b\"; end;\nbegin trees; tree z=(1,b); end;",
       "x(a,b);z(1,b);"},
  });
}

TEST(TreeReader, RefusesBadNewick) {
  expect_refused({
      {"[only a comment]\n", "input holds no tree"},
      {">a\nACGT\n", "input, line 1: expected a tree, which starts with '(', found '>a'"},
      {"\xFF\xFE(\0a\0"s, "line 1: the file is UTF-16 text"},
      {"(a,b);\n// notes", "line 2: expected a tree"},
      {"(a,\nHomo sapiens);", "line 2: expected ',' or ')', found 'sapiens);'; a name with blanks"},
      {"(a,,b);", "line 1: expected a taxon's name or '('"},
      {"((a,b),c;", "the tree has more '(' than ')'"},
      {"(a,b),c);", "line 1: expected ';' after the tree, found ',c);'"},
      {"(a,b)\n(a,b)", "line 2: expected ';' after the tree"},
      {"(a:,b);", "line 1: expected a branch length after ':'"},
      {"(chr1:x,b);", "line 1: the branch length 'x' is not a finite number"},
      {"(a:nan,b);", "the branch length 'nan'"},
      {"(a:1e999,b);", "the branch length '1e999'"},
      {"(a:1:90,b);", "the branch length '1:90'"},
      {"(a,\n'b,\nc');", "line 2: the quote before 'b,' never closes"},
      {"(a,\nb[,\nc);", "line 2: a comment opens with '[' and never closes"},
  });
  EXPECT_THAT([] { parse_newick("(a,b);(c,d);"); }, ThrowsMessage<BadInput>(HasSubstr("nothing after the tree")));
  EXPECT_THROW(parse_newick(""), BadInput);
  EXPECT_THROW(parse_newick("('a\rb',c);"), BadInput);
}

TEST(TreeReader, RefusesBadNexus) {
  const std::string start = "#NEXUS\nbegin trees;\n";
  expect_refused({
      {start + "end;", "input holds no tree"},
      {start + "tree (a,b);", "line 3: expected '=' after the tree's name"},
      {start + "translate 1 a, 1 b;", "line 3: TRANSLATE has the key '1' twice"},
      {start + "translate 1 Homo sapiens;", "line 3: expected ',' or ';' in TRANSLATE"},
      {start + "translate 1;", "line 3: expected a key and a taxon's name"},
      {start + "translate 1 a; tree t=(1,1);", "line 3: the tree has the taxon 'a' twice"},
      {"#NEXUS\nbegin taxa; taxlabels a; end; begin trees; tree t=(1,1);", "line 2: the tree has the taxon 'a' twice"},
      {"#NEXUS\nbegin taxa; taxlabels a a;", "line 2: TAXLABELS has 'a' twice"},
      {"#NEXUS\nbegin trees\ntree x=(a,b);\ntree y=(b,a);", "line 3: expected ';' after BEGIN"},
  });
}

TEST(TreeReader, ATruncatedTreeIsRefusedAfterTheCompleteOnes) {
  const std::string last = "(a:1e-02,[&x]('b':1,c:2):3";
  for (std::size_t size = 0; size <= last.size(); ++size) {
    SCOPED_TRACE(size);
    const std::unique_ptr<TreeSource> source =
        trees_in("#NEXUS\nbegin trees;\ntree x = (a,b);\ntree y = " + last.substr(0, size));
    EXPECT_EQ(source->next().value().name, "x");
    EXPECT_THAT([&] { source->next(); }, ThrowsMessage<BadInput>(HasSubstr("input, line 4:")));
  }
}

TEST(TreeReader, ReportsEachTreesLineAndTheProgress) {
  const std::unique_ptr<TreeSource> source = trees_in("(a,\nb);\n\n[two\nlines]\n(c,d);\n");
  EXPECT_THAT(source->next().value().origin, EndsWith("input, line 1"));
  EXPECT_DOUBLE_EQ(source->fraction_read().value(), 7.0 / 28);
  EXPECT_THAT(source->next().value().origin, EndsWith("input, line 6"));
  EXPECT_FALSE(source->next());
  EXPECT_DOUBLE_EQ(source->fraction_read().value(), 1);
}

TEST(TreeReader, ReadsGzip) {
  EXPECT_EQ(listing("\x1F\x8B\x08\x00\x00\x00\x00\x00\x02\x03\xD3\x48\xB4\x32\xD4\x49\xB2\x32"
                    "\xD2\xB4\xE6\x02\x00\x62\xBF\xEC\x8C\x0B\x00\x00\x00"s),
            "(a:1,b:2);");
}

TEST(TreeReader, BlockEdgesFallAnywhereInATree) {
  const std::string tree = "\r\n(name:1.5e-1,[[x]]'a''b');\r\n";
  for (std::size_t before_edge = 0; before_edge <= tree.size(); ++before_edge) {
    const std::string comment = '[' + std::string(std::size_t{128} * 1024 - 2 - before_edge, 'x') + ']';
    EXPECT_EQ(listing(comment + tree), "(name:0.15,'a''b');") << before_edge;
  }
}

TEST(TreeReader, DepthIsLimitedOnlyByTheNumberOfNodes) {
  constexpr std::size_t taxa = 100'000;
  std::string caterpillar = std::string(taxa - 1, '(') + "t0";
  for (std::size_t taxon = 1; taxon < taxa; ++taxon) caterpillar += ",t" + std::to_string(taxon) + "):0.5";
  const Tree tree = trees_in(caterpillar)->next().value();
  ASSERT_EQ(tree.nodes.size(), 2 * taxa - 1);
  EXPECT_EQ(tree.nodes[taxa - 1].parent, taxa - 2);
  EXPECT_TRUE(to_newick(tree) == caterpillar + ';');

  EXPECT_THAT([] { parse_newick(std::string(2'000'000, '(')); },
              ThrowsMessage<BadInput>(HasSubstr("more than 2000000 nodes")));
}

TEST(NewickWriter, QuotesWhatAnyReaderWouldSplit) {
  for (const char mark : std::string_view(" \t()[],:;\"={}\\")) {
    const std::string label = "a"s + mark + 'b';
    EXPECT_EQ(to_newick({.nodes = {{}, {.label = label}, {.label = "c_d/1"}}}), "('" + label + "',c_d/1);");
  }
}

TEST(NewickWriter, RefusesWhatCannotBeReadBack) {
  for (const Tree::Node& node :
       std::vector<Tree::Node>{{.label = "a\nb"},
                               {.label = "a\r"},
                               {.label = "a\0"s},
                               {.label = "a", .length = std::nan("")},
                               {.label = "a", .length = std::numeric_limits<double>::infinity()}}) {
    EXPECT_THAT([&] { to_newick({.nodes = {{}, node}}); }, ThrowsMessage<InvalidArgument>(HasSubstr("'a")));
  }
}

Tree random_tree(std::mt19937& random) {
  constexpr std::string_view letters = "ab_1 \t'\"()[],:;=#\xC3\xBC";
  Tree tree;
  tree.nodes.resize(1 + random() % 20);
  for (std::size_t index = 0; index < tree.nodes.size(); ++index) {
    Tree::Node& node = tree.nodes[index];
    node.parent = index == 0 ? 0 : index - 1;
    while (random() % 2 == 0) node.parent = tree.nodes[node.parent].parent;
    while (random() % 3 != 0) node.label += letters[random() % letters.size()];
    const double fraction = static_cast<double>(random()) / 3e9 - 0.1;
    if (random() % 4 != 0) node.length = std::ldexp(fraction, static_cast<int>(random() % 2000) - 1060);
  }
  return tree;
}

TEST(NewickWriter, AnyTreeReadsBackTheSame) {
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    const Tree tree = random_tree(random);
    ASSERT_TRUE(parse_newick(to_newick(tree)).nodes == tree.nodes) << to_newick(tree);
  }
}

using RealTrees = yoke::testing::WithTestData;

TEST_F(RealTrees, AreUnrootedAndHaveTheirAlignmentsTaxa) {
  for (const char* file :
       {"primates.nex", "plants22.phy", "protein37.phy", "rabies372.fasta", "sim20.nex", "cases/strict.phy"}) {
    SCOPED_TRACE(file);
    std::filesystem::path path = yoke::testing::test_data() / "phylo" / file;
    const std::vector<std::string> taxa = read_alignment(path).names;
    const Tree tree = read_trees(path.replace_extension("nwk"))->next().value();
    EXPECT_EQ(tree.nodes.size(), 2 * taxa.size() - 2);
    for (const std::string& taxon : taxa)
      EXPECT_EQ(std::ranges::count(tree.nodes, taxon, &Tree::Node::label), 1) << taxon;
  }
}

TEST(TreeReader, AppliesTheRatesOfClockTrees) {
  expect_read({{"[&R] ((a:[&rate=0.5]4,b:[&rate=0.25]4):[&rate=2]1,c:[&rate=1]5):[&rate=9]3;", "((a:2,b:1):2,c:5):3;"},
               {"(a[&h={1,2},rate=0.5,rate_median=7]:4,(b[&rate=1]:1,c[&rate=1]:1)[&rate=3]:1);", "(a:2,(b:1,c:1):3);"},
               {"(a[&place.rate=7,default.rate=2]:1,b[&gene.rate=3]:1);", "(a:2,b:3);"},
               {"[&B IgrBrlens] (a:1[&B IgrBrlens 2.5e-01],b:1[&E Cpp 1: (0.1 2)][&B Cpp 3]);", "(a:0.25,b:3);"}});
  for (const Case& test : std::vector<Case>{{"(a[&rate=1]:1,b:2);", "only some"},
                                            {"(a[&x.rate=1,y.rate=2]:1,b:2);", "'x.rate' and 'y.rate'"},
                                            {"(a[&rate=fast]:1,b:2);", "'fast'"}}) {
    EXPECT_THAT([&] { listing(test.content); }, ThrowsMessage<BadInput>(HasSubstr(test.expected)));
  }
}

TEST(TreeReader, KnowsWhenLengthsAreTimes) {
  const auto is_in_time = [](const std::string& tree) {
    return trees_in("#NEXUS begin trees; tree " + tree)->next()->is_in_time;
  };
  EXPECT_TRUE(is_in_time("STATE_0 = [&R] (a:1,b:1);"));
  EXPECT_TRUE(is_in_time("TREE1 = [&R] (a[&height=0]:1,b[&height=0]:1);"));
  EXPECT_FALSE(is_in_time("STATE_0 = [&R] (a:[&rate=1]1,b:[&rate=1]1);"));
  EXPECT_FALSE(is_in_time("gen.0 = [&R] [&clockrate=0.1] (a:1,b:1);"));  // MrBayes has applied this rate
}

}  // namespace
}  // namespace yoke::phylo::tree_reader_test
