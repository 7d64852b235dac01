#include "wire/mpi.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>

#include "text/numbers.hpp"

namespace yoke::wire {
namespace {

std::string_view environment_variable(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

bool variable_exceeds_one(const char* name) { return parse_number<unsigned>(environment_variable(name)) > 1U; }

}  // namespace

bool launched_by_mpi() {
  if (environment_variable("YOKE_MPI") == "0") return false;
  // mpirun may itself run inside a Slurm step, so its variable takes precedence.
  if (!environment_variable("OMPI_COMM_WORLD_SIZE").empty()) return variable_exceeds_one("OMPI_COMM_WORLD_SIZE");
  return variable_exceeds_one("PMI_SIZE") ||
         (variable_exceeds_one("SLURM_STEP_NUM_TASKS") && !environment_variable("PMIX_RANK").empty());
}

std::unique_ptr<MpiWorld> join_mpi_world(const MpiJoinOptions& options) {
  // Open MPI's plugins look up its symbols in the global namespace, hence RTLD_GLOBAL.
  void* module = dlopen(YOKE_MPI_MODULE, RTLD_NOW | RTLD_GLOBAL);
  void* entry = module ? dlsym(module, "yoke_join_mpi_world") : nullptr;
  if (!entry) {
    throw IoError(fmt::format(
        "a launcher has started several ranks, but MPI cannot be loaded: {}; set YOKE_MPI=0 to run each by itself",
        dlerror()));  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread
  }
  std::unique_ptr<MpiWorld> world(reinterpret_cast<decltype(&yoke_join_mpi_world)>(entry)(options));
  if (world->size() == 1 && !options.communicator) {
    throw IoError(
        "a launcher has started several ranks, but MPI sees only one; use the launcher of the MPI that yoke was built "
        "with, or set YOKE_MPI=0 to run each by itself");
  }
  return world;
}

}  // namespace yoke::wire
