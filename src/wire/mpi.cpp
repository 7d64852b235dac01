#include "wire/mpi.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>

#include "text/numbers.hpp"

namespace yoke::wire {
namespace {

std::string_view variable(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

bool counts_several(const char* name) { return parse_number<unsigned>(variable(name)) > 1U; }

}  // namespace

bool launched_by_mpi() {
  if (variable("YOKE_MPI") == "0") return false;
  // mpirun may itself run in a step of Slurm, so it has the last word.
  if (!variable("OMPI_COMM_WORLD_SIZE").empty()) return counts_several("OMPI_COMM_WORLD_SIZE");
  return counts_several("PMI_SIZE") || (counts_several("SLURM_STEP_NUM_TASKS") && !variable("PMIX_RANK").empty());
}

std::unique_ptr<MpiWorld> join_mpi_world(const MpiJoining& joining) {
  // Open MPI's own plugins look for its symbols among the global ones.
  void* module = dlopen(YOKE_MPI_MODULE, RTLD_NOW | RTLD_GLOBAL);
  void* entry = module ? dlsym(module, "yoke_join_mpi_world") : nullptr;
  if (!entry) {
    throw IoError(fmt::format(
        "a launcher has started several ranks, but MPI cannot be loaded: {}; set YOKE_MPI=0 to run each by itself",
        dlerror()));  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread
  }
  std::unique_ptr<MpiWorld> world(reinterpret_cast<decltype(&yoke_join_mpi_world)>(entry)(joining));
  if (world->size() == 1 && !joining.communicator) {
    throw IoError(
        "a launcher has started several ranks, but MPI sees only one; use the launcher of the MPI that yoke was built "
        "with, or set YOKE_MPI=0 to run each by itself");
  }
  return world;
}

}  // namespace yoke::wire
