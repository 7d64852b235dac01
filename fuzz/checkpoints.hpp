#pragma once

// Makes a sample of each kind of checkpoint, and resumes from edited copies whose checksums are right. It belongs to
// readers.cpp.

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "common/checkpoint_format.hpp"
#include "editor.hpp"
#include "hydration/report.hpp"
#include "hydration/rounds.hpp"
#include "io/hydration_checkpoint.hpp"
#include "yoke/align/align.hpp"
#include "yoke/align/writer.hpp"
#include "yoke/heat/files.hpp"
#include "yoke/heat/solver.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::fuzz {

/// Returns the path of a file in memory that holds `bytes` until the next call.
inline std::string file_with(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) std::abort();
  return "/dev/fd/" + std::to_string(file);
}

inline std::string contents_of(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

inline void discard(std::string_view /*bytes*/) {}

inline const solvate::Molecule& butanol() {
  static const solvate::Molecule molecule = solvate::read_prmtop(YOKE_SOURCE_DIR "/demo/simulated_butanol.prmtop");
  return molecule;
}

inline std::vector<solvate::Coordinates> conformers() {
  return solvate::read_coordinates(YOKE_SOURCE_DIR "/demo/simulated_butanol.pdb", butanol());
}

inline const Device& cores() {
  static const Device device = [] {
    DeviceOptions options{.threads = 1, .memory_bytes = 64 << 20};
    for (const auto add : {align::register_kernels, heat::register_kernels, solvate::register_kernels})
      add(options.kernels);
    return open("cpu", options);
  }();
  return device;
}

/// A valid checkpoint, split into the records that have a checksum each.
class Checkpoint {
 public:
  /// `Layout::solvate` has a checksum after each record, and the preamble counts as a part of the first. In `heat`, the
  /// preamble has none. In `align`, the size and the checksum of a record come before it.
  enum class Layout : std::uint8_t { solvate, heat, align };
  using Resume = std::function<void(const std::string& path)>;

  Checkpoint(Layout layout, std::string_view bytes, Resume resume) : layout_(layout), resume_(std::move(resume)) {
    preamble_ = bytes.substr(0, std::array{0, 12, 20}[static_cast<std::size_t>(layout)]);
    bytes.remove_prefix(preamble_.size());
    while (!bytes.empty()) {
      const std::size_t size = first_record_size(bytes);
      records_.emplace_back(bytes.substr(layout == Layout::align ? 16 : 0, size));
      bytes.remove_prefix(size + (layout == Layout::align ? 16 : 4));
    }
    resume_(file_with(joined(records_)));
  }

  void resume_edited(Editor& editor) const {
    std::vector<std::string> records = records_;
    std::string& record = records[editor.near_ends(records.size())];
    for (std::size_t edits = 1 + editor.below(3); edits > 0 && record.size() >= 8; --edits) {
      if (editor.below(4) > 0) {
        editor.change_number(record, 8);
      } else {
        shorten_list(editor, record);
      }
    }
    resume_(file_with(joined(records)));
  }

 private:
  std::size_t first_record_size(std::string_view bytes) const {
    std::size_t size = 0;
    if (layout_ == Layout::align) {
      bytes.copy(files::chars_of(size).data(), sizeof size);
      return size;
    }
    // A record ends where its checksum follows. The test skips 8 bytes, because an empty record's checksum is 0.
    for (files::Checksum sum = 0; size < 8 || !bytes.substr(size).starts_with(text_of(sum)); size += 4)
      sum = files::checksum_of(bytes.substr(size, 4), sum);
    return size;
  }

  /// Lowers a number that may be the length of a list, and removes as many elements of a guessed size after it.
  static void shorten_list(Editor& editor, std::string& record) {
    for (std::size_t at = 8 * editor.below(record.size() / 8); at + 8 <= record.size(); at += 8) {
      std::uint64_t length = 0;
      record.copy(files::chars_of(length).data(), 8, at);
      if (length == 0 || length > record.size()) continue;
      const std::uint64_t kept = editor.near_ends(length);
      const std::size_t element_bytes = editor.PickValueInArray({0, 8, 24, 68});
      record.replace(at, 8 + (length - kept) * element_bytes, text_of(kept));
      return;
    }
  }

  static std::string text_of(auto number) { return {files::chars_of(number).data(), sizeof number}; }

  std::string joined(const std::vector<std::string>& records) const {
    std::string bytes = preamble_;
    for (const std::string& record : records) {
      const std::string sum = text_of(files::checksum_of(record));
      if (layout_ == Layout::align) bytes.append(text_of(record.size())).append(sum).append(4, '\0');
      bytes.append(record);
      if (layout_ != Layout::align) bytes.append(sum);
    }
    return bytes;
  }

  Layout layout_;
  Resume resume_;
  std::string preamble_;
  std::vector<std::string> records_;
};

inline void resume_heat(const std::string& path) {
  heat::Solver solver(grid::Machine(Pool{cores()}), heat::read_checkpoint(path));
  solver.advance(2);
  solver.survey();
}

inline Checkpoint heat_checkpoint() {
  heat::Problem problem{.size = {5, 4, 3}, .physics = heat::Physics()};
  problem.source = problem.physics->conductivity = heat::field_of(problem.size, [](auto...) { return 1.0; });
  std::string bytes;
  heat::write_checkpoint(heat::Solver(grid::Machine(Pool{cores()}), problem).state(),
                         [&](std::string_view part) { bytes += part; });
  return {Checkpoint::Layout::heat, bytes, resume_heat};
}

/// The checkpoint is of version 2, unless `bytes` has one.
inline Checkpoint sampler_checkpoint(std::string bytes) {
  const auto fresh = [] {
    return solvate::Sampler(butanol(), conformers(),
                            {.waters = 5, .chains = 3, .trajectory_steps = 10, .warm_up_steps = 100, .frame_every = 7});
  };
  const auto sampler = std::make_shared<solvate::Sampler>(fresh());
  const bool is_version_2 = bytes.empty();
  if (is_version_2) {
    sampler->run(cores(), {40});
    sampler->write_checkpoint([&](std::string_view part) { bytes += part; });
  }
  return {Checkpoint::Layout::solvate, bytes, [=](const std::string& path) {
            if (is_version_2 && sampler->settings().unrestrained) *sampler = fresh();
            sampler->resume(path);
            sampler->progress({});
            sampler->run(cores(), {42});
            solvate::write_plot(sampler->report({}), discard);
          }};
}

/// Simulating would take too long, so the samples are made up, and resuming goes straight to the end of a round.
inline Checkpoint hydration_checkpoint() {
  using namespace solvate;
  const auto system = std::make_shared<HydrationSystem>(butanol(), conformers(), HydrationSettings{.replicas = 2});
  HydrationState state(*system);
  state.vacuum_shares.assign(8, std::vector(system->cell_count(), 0.3));
  for (float step = 0; BoxChain & chain : state.chains) {
    for (int sample = 0; sample < 2; ++sample) {
      chain.samples.push_back({.volume = 9000});
      for (float& energy : chain.samples.back().energies) energy = std::sin(++step);
    }
  }
  state.chains[0].segments = 1;
  state.chains[0].state = system->first_state_of(0);
  std::string bytes;
  write_hydration(*system, state, [&](std::string_view part) { bytes += part; });
  return {Checkpoint::Layout::solvate, bytes, [system](const std::string& path) {
            const HydrationState resumed = read_hydration(*system, path);
            const EnsembleEstimate estimate = estimate_ensemble(*system, resumed);
            plan_next_round(*system, resumed.round, estimate, {});
            write_plot(hydration_report(*system, resumed, estimate, false), discard);
          }};
}

/// Resuming writes the stored hits in every format.
inline Checkpoint align_checkpoint(const align::Options& given, bool in_pairs) {
  using namespace align;
  const auto resume = [=](const std::string& path) {
    const std::vector<Sequence> targets{{"t", "ATGGCTTGGAAACATTGTGAATTTCCGTATATGCGTCAGNAC"}, {"u", "TTGACCGATTACAGG"}};
    const std::vector<Sequence> queries{{"q", "GCTTGGAAACATTGTTTTCCGTATATGCGTCAG"}, {"r", "CCTGTAATCGGTC"}};
    std::vector<std::unique_ptr<HitWriter>> writers;
    for (const Format format : {Format::tsv, Format::blast6, Format::paf, Format::pretty, Format::sam, Format::bam}) {
      if (format != Format::tsv && format != Format::blast6 && format != Format::pretty && !given.mapping) continue;
      const auto target = [&](std::size_t index) { return std::make_shared<Sequence>(targets.at(index)); };
      writers.push_back(make_writer({format, given.scoring, false, false, targets.size(), target}, discard));
    }
    const auto write = [&](const Hit& hit) {
      for (const auto& writer : writers) writer->write(hit);
    };
    Options options = given;
    options.checkpoint = path;
    const Aligner aligner(cores(), options);
    in_pairs ? aligner.align_pairs(*list_sequences(queries), *list_sequences(targets), write)
             : Database(aligner, *list_sequences(targets)).align_all(*list_sequences(queries), write);
    for (const auto& writer : writers) writer->finish();
  };
  const std::string path = file_with("");
  resume(path);
  return {Checkpoint::Layout::align, contents_of(path), resume};
}

inline std::vector<Checkpoint> sample_checkpoints() {
  const align::Scoring bases{align::Substitution::match_mismatch(2, -3, align::Alphabet::nucleotide), 5, 2};
  const align::Scoring proteins{*align::Substitution::named("BLOSUM62"), 12, 1};
  return {
      heat_checkpoint(),
      {Checkpoint::Layout::heat, contents_of(YOKE_SOURCE_DIR "/workloads/heat/tests/version1.checkpoint"), resume_heat},
      sampler_checkpoint(""),
      sampler_checkpoint(contents_of(YOKE_SOURCE_DIR "/workloads/solvate/tests/checkpoint_v1.bin")),
      hydration_checkpoint(),
      align_checkpoint({.scoring = bases, .mapping = true}, false),
      align_checkpoint({.scoring = bases, .circular = true}, true),
      align_checkpoint({.scoring = proteins, .translate = align::Translate::both}, false)};
}

}  // namespace yoke::fuzz
