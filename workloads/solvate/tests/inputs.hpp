#pragma once

// The molecules, devices and settings that the tests share.

#include <fmt/format.h>

#include "kernels/registration.hpp"
#include "support/files.hpp"
#include "support/matchers.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::solvate::testing {

using namespace yoke::testing;

inline constexpr const char* butanol_prmtop = YOKE_SOURCE_DIR "/demo/simulated_butanol.prmtop";
inline constexpr const char* butanol_pdb = YOKE_SOURCE_DIR "/demo/simulated_butanol.pdb";

inline const Molecule& butanol() {
  static const Molecule molecule = read_prmtop(butanol_prmtop);
  return molecule;
}
/// Returns the trans conformer and then the gauche one.
inline std::vector<Coordinates> butanol_conformers() { return read_coordinates(butanol_pdb, butanol()); }

inline std::string solvate_data(const std::string& name) { return test_data() / "solvate" / name; }

inline DeviceOptions with_kernels(unsigned threads = 1, kernels::CpuCode (*code)() = kernels::simd_code) {
  DeviceOptions options{.threads = threads};
  kernels::register_kernels(options.kernels, code);
  return options;
}
inline Device simd_device(unsigned threads = 1) { return open("cpu", with_kernels(threads)); }
inline Device reference_device() { return open("cpu", with_kernels(1, kernels::reference_code)); }

/// Settings for quick runs.
inline constexpr Settings tiny_droplets{
    .waters = 5, .chains = 3, .trajectory_steps = 10, .warm_up_steps = 100, .frame_every = 7};

inline std::string checkpoint_of(const Sampler& sampler) {
  std::string bytes;
  sampler.write_checkpoint([&](std::string_view part) { bytes += part; });
  return bytes;
}

/// Returns the sampler's checkpoint without its first record, which holds the elapsed time.
inline std::string state_of(const Sampler& sampler) { return checkpoint_of(sampler).substr(136); }

}  // namespace yoke::solvate::testing
