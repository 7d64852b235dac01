#include "align/flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "support/flags.hpp"

namespace yoke::cli {
namespace {

using align::Format;
using align::Mode;

std::vector<std::pair<std::string, Mode>> mode_words() {
  return {{"local", Mode::local}, {"global", Mode::global}, {"semiglobal", Mode::semiglobal}, {"infix", Mode::infix}};
}

std::vector<std::pair<std::string, Format>> format_words() {
  return {{"tsv", Format::tsv}, {"blast6", Format::blast6}, {"sam", Format::sam},
          {"bam", Format::bam}, {"paf", Format::paf},       {"pretty", Format::pretty}};
}

std::optional<std::size_t> parse_hits(const std::string& text) {
  if (CLI::detail::to_lower(text) == "all") return align::all_hits;
  const std::optional<std::size_t> count = parse_argument<std::size_t>(text);
  return count > 0U ? count : std::nullopt;
}

void add_cutoffs(CLI::App& command, align::Cutoffs& cutoffs) {
  const auto add = [&](const std::string& name, std::optional<double>& value, const char* type,
                       const std::string& help) {
    add_parsed(command, name, value, parse_argument<double>, "a number", help)->type_name(type)->group("Cut-offs");
  };
  add("--evalue", cutoffs.e_value, "E",
      "The highest E-value (default: 0.001 for SAM, BAM, PAF and a plain --hits all)");
  add("--min-score", cutoffs.min_score, "S", "The lowest score");
  add("--min-identity", cutoffs.min_identity, "PERCENT", "The lowest identity");
  add("--min-coverage", cutoffs.min_coverage, "PERCENT", "The least of the query that a hit covers");
}

}  // namespace

void AlignFlags::add_to(CLI::App& command) {
  command.add_option("QUERIES", queries, "FASTA, FASTQ, GenBank or EMBL, plain or compressed; - is standard input")
      ->type_name("")
      ->required();
  command
      .add_option_function<std::string>(
          "TARGETS", [this](const std::string& given) { targets = given; },
          "Likewise. Without it, each pair of queries is aligned once")
      ->type_name("");
  CLI::Option* const pairs_option =
      command.add_flag("--pairs", pairs, "Record i against record i, not all against all");
  command.add_option("--top", top, "Keep each query's N best targets, best first")
      ->type_name("N")
      ->transform(whole_number(1, 1'000'000'000))
      ->excludes(pairs_option);
  command.add_flag("--ties", ties, "With --top, also keep the targets that tie with the last")->needs("--top");
  add_parsed(command, "--hits", hits, parse_hits, "a positive whole number or 'all'",
             "The alignments to report for each pair, best first (default: 1)")
      ->type_name("N|all");
  add_choice(command, "--mode", mode, mode_words(),
             "semiglobal frees all end gaps, infix the target's ends (default: local)");
  add_choice<bool>(command, "--strand", both_strands, {{"forward", false}, {"both", true}},
                   "both reports the better strand of the query (default: both for nucleotides in local and infix "
                   "mode, unless --pairs)");
  command.add_flag("--circular", circular, "The targets are circles");
  scoring.add_to(command);
  add_cutoffs(command, cutoffs);

  const auto output_options = {
      command.add_option("-o,--output", output, "Write there, whole or not at all (default: standard output)")
          ->type_name("FILE"),
      add_choice(command, "--format", format, format_words(), "(default: by the suffix of -o, or tsv)"),
      command
          .add_option("--columns", columns,
                      fmt::format("For tsv, or to add to blast6: {}", fmt::join(align::column_names(), ", ")))
          ->type_name("NAME,NAME")
          ->delimiter(',')
          ->allow_extra_args(false),
      command.add_flag("--score-only", score_only, "Print query, target and score alone, which is faster"),
      command.add_flag("--significance", significance, "Add the columns bit_score and e_value, as --top does"),
      command.add_option("--score-matrix", score_matrix_path, "Also write every cell of the one pair's matrix")
          ->type_name("FILE.npy"),
      command
          .add_option("--checkpoint", checkpoint,
                      "Record the hits there as they come. The same command goes on from it")
          ->type_name("FILE")
          ->check([](const std::string& path) { return path.empty() || path == "-" ? "it must name a file" : ""; }),
      command.add_flag("--overwrite", overwrites, "Begin anew, even if the checkpoint is there")->needs("--checkpoint"),
      command.add_flag("-q,--quiet", quiet, "Print no settings, progress or summary")};
  for (CLI::Option* option : output_options) option->group("Output");
  devices.add_to(command);
  command
      .add_flag("--share-targets", share_targets,
                "Use one copy of the targets with a server's other clients, and trust them with it")
      ->group("Device");
  command.footer(
      "A gap of k letters costs open + (k-1)*extend, so BLAST's 11/1 is 12/1 here.\n"
      "Ranges in tsv are 0-based and half open. In a CIGAR, I consumes the query.");
}

void AlignFlags::check() const {
  const auto refuse_if = [](bool wrong, const char* cause) {
    if (wrong) throw UsageError(cause);
  };
  const auto is_standard_input = [](const std::string& path) { return path == "-" || path == "/dev/stdin"; };
  for (const char* suffix : {".gz", ".bgz", ".xz", ".zst", ".bz2", ".cram"}) {
    refuse_if(chosen_format() != Format::bam && output.ends_with(suffix),
              "yoke writes no gzip or CRAM; pipe its output through gzip or samtools, or write BAM");
  }
  refuse_if(is_standard_input(queries) && is_standard_input(targets.value_or("")),
            "standard input can hold the queries or the targets, but not both");
  refuse_if(!targets && (pairs || !score_matrix_path.empty()), "--pairs and --score-matrix need a file of targets");
  refuse_if(score_only && chosen_format() != Format::tsv, "only the format tsv can hold --score-only");
  refuse_if(significance && chosen_format() != Format::tsv && chosen_format() != Format::blast6,
            "only the formats tsv and blast6 can hold --significance");
  refuse_if(both_strands.value_or(false) && !score_matrix_path.empty(),
            "--score-matrix is of the forward strand; leave out --strand both");
  const std::array outputs{output, score_matrix_path, devices.trace_path, checkpoint};
  refuse_if(std::ranges::count(outputs, "-") > 1,
            "standard output can hold one output only; name a file for the others");
  check_distinct(outputs, std::array{queries, targets.value_or(""), scoring.matrix.value_or("")});
}

Format AlignFlags::chosen_format() const {
  if (format) return *format;
  for (const auto& [word, value] : format_words()) {
    if (CLI::detail::to_lower(output).ends_with("." + word)) return value;
  }
  return Format::tsv;
}

bool AlignFlags::maps_queries() const {
  return chosen_format() == Format::sam || chosen_format() == Format::bam || chosen_format() == Format::paf;
}

std::string AlignFlags::describe(const align::Options& resolved) const {
  const align::Substitution& substitution = resolved.scoring.substitution;
  const double scale = substitution.scale();
  const bool translated = resolved.translate != align::Translate::none;
  return fmt::format("{} {} alignment, scores {}, gap open {}, gap extend {}{}",
                     mode_words()[static_cast<int>(resolved.mode)].first,
                     translated ? "translated" : name_of(substitution.alphabet()), substitution.name(),
                     resolved.scoring.gap_open / scale, resolved.scoring.gap_extend / scale,
                     uses_both_strands(resolved, pairs) ? ", both strands" : "");
}

}  // namespace yoke::cli
