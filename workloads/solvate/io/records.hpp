#pragma once

// The records that checkpoints consist of, and the digests that tie a checkpoint to its inputs.

#include <fmt/format.h>

#include <utility>

#include "common/checkpoint_format.hpp"
#include "yoke/error.hpp"
#include "yoke/sink.hpp"
#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

/// Writes plain values and lists in records, each of which ends with a checksum.
class CheckpointWriter {
 public:
  CheckpointWriter(const files::CheckpointFormat& format, const Sink& sink)
      : sink_(sink), pending_(format.preamble()) {}

  template <class... Plain>
  void values(const Plain&... each) {
    (pending_.append(files::chars_of(each).data(), sizeof(each)), ...);
  }
  template <class Plain>
  void list(const std::vector<Plain>& elements, std::size_t /*max*/) {
    values(std::uint64_t{elements.size()});
    for (const Plain& element : elements) values(element);
  }
  void end_record() {
    values(files::checksum_of(pending_));
    sink_(std::exchange(pending_, {}));
  }

 private:
  const Sink& sink_;
  std::string pending_;
};

/// Reads what `CheckpointWriter` wrote. It has the same functions, so that one template can serve both directions.
class CheckpointReader {
 public:
  CheckpointReader(const files::CheckpointFormat& format, const std::string& path)
      : path_(path), input_(path), format_(format) {
    format_.version = format.read_preamble(input_);
    checksum_ = files::checksum_of(format_.preamble());
  }

  std::uint32_t version() const { return format_.version; }

  template <class... Plain>
  void values(Plain&... each) {
    (read(files::chars_of(each)), ...);
  }
  template <class Plain>
  void list(std::vector<Plain>& elements, std::size_t max) {
    std::uint64_t size = 0;
    values(size);
    require(size <= max);
    // The list grows as it is read, so that a damaged length cannot claim much memory.
    for (elements.clear(); elements.size() < size;) values(elements.emplace_back());
  }
  void end_record() {
    const files::Checksum expected = checksum_;
    files::Checksum stored = 0;
    values(stored);
    require(stored == expected);
    checksum_ = 0;
    if (!difference_.empty()) differs(difference_);
  }

  /// Reads a value. If it is not the expected one, the end of its record calls `differs` with `name`, in which `{}`
  /// stands for the stored value.
  template <class Plain>
  void expect(std::string_view name, Plain expected) {
    Plain stored{};
    values(stored);
    if (stored != expected && difference_.empty()) difference_ = fmt::format(fmt::runtime(name), stored);
  }
  /// Throws `InvalidArgument`, saying that the file belongs to another run.
  [[noreturn]] void differs(std::string_view how) const {
    throw InvalidArgument(fmt::format("{} is of a run with {}", path_, how));
  }

  void require(bool is_valid) const {
    if (!is_valid) throw BadInput(fmt::format("{} is damaged, so the run cannot be resumed", input_.origin()));
  }

 private:
  void read(std::span<char> bytes) {
    input_.read(bytes);
    checksum_ = files::checksum_of(bytes, checksum_);
  }

  std::string path_;
  std::string difference_;
  files::ByteInput input_;
  files::CheckpointFormat format_;
  files::Checksum checksum_ = 0;
};

/// A checksum of numbers. They are rounded to float first, so that machines whose maths libraries differ in the last
/// bit of a double get the same digest.
class Digest {
 public:
  template <class... Numbers>
  void add(Numbers... numbers) {
    const std::array<float, sizeof...(Numbers)> rounded{static_cast<float>(numbers)...};
    checksum_ = files::checksum_of(files::chars_of(rounded), checksum_);
  }
  std::uint64_t value() const { return checksum_; }

 private:
  files::Checksum checksum_ = 0;
};

inline std::uint64_t digest_of(const Molecule& molecule) {
  Digest digest;
  for (const Atom& atom : molecule.atoms)
    digest.add(atom.atomic_number, atom.mass, atom.charge, atom.sigma, atom.epsilon);
  for (const auto& [atoms, stiffness, length] : molecule.bonds) digest.add(atoms[0], atoms[1], stiffness, length);
  for (const auto& [atoms, stiffness, rest] : molecule.angles)
    digest.add(atoms[0], atoms[1], atoms[2], stiffness, rest);
  for (const auto& [atoms, barrier, periodicity, phase] : molecule.torsions) {
    digest.add(atoms[0], atoms[1], atoms[2], atoms[3], barrier, periodicity, phase);
  }
  for (const auto& [atoms, coulomb, lj] : molecule.pairs14) digest.add(atoms[0], atoms[1], coulomb, lj);
  for (const auto& [first, second] : molecule.exclusions) digest.add(first, second);
  return digest.value();
}

}  // namespace yoke::solvate
