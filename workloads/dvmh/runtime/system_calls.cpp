// Gives all ranks one view of the world outside, so that they keep taking the same steps.
//
// Every rank runs every I/O statement. The Fortran library is linked statically, with its system calls redirected here.
// Rank 0 makes each call, and the others receive its result. So files, the standard input, clocks, random seeds and
// IOSTAT are the same everywhere, for all kinds of statements, and in files without directives too.

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstring>
#include <ctime>
#include <map>

#include "runtime/process.hpp"

namespace yoke::dvmh {
namespace {

/// With several ranks, the descriptors of rank 0's files get this offset. They then match none of a rank's own.
constexpr int shared_offset = 1 << 24;

__attribute__((constructor)) void mark_first_thread() { runs_sequential_code = true; }

/// Returns the machine if the calling code runs on several ranks alike, and otherwise null.
const grid::Machine* ranks_in_step() {
  if (!runs_sequential_code) return nullptr;
  const grid::Machine* machine = nullptr;
  run_in_library([&] { machine = &Process::get().machine; });
  return machine->ranks() > 1 ? machine : nullptr;
}

bool is_shared(int descriptor) {
  return descriptor >= shared_offset || (descriptor >= 0 && descriptor <= STDERR_FILENO);
}
int own_descriptor(int descriptor) { return descriptor >= shared_offset ? descriptor - shared_offset : descriptor; }

/// Returns rank 0's result. The other ranks also get its `errno` and the bytes of its output.
long share_outcome(const grid::Machine& machine, long result, char* output, std::size_t bytes) {
  std::array<long, 2> outcome{result, errno};
  std::string message;
  if (machine.rank() == 0)
    message.assign(reinterpret_cast<char*>(outcome.data()), sizeof outcome).append(output ? output : "", bytes);
  std::vector<char> received;
  run_in_library([&] { received = machine.gather(std::vector(message.begin(), message.end())); });
  std::memcpy(outcome.data(), received.data(), sizeof outcome);
  if (output) std::memcpy(output, received.data() + sizeof outcome, received.size() - sizeof outcome);
  errno = static_cast<int>(outcome[1]);
  return outcome[0];
}

/// Has rank 0 make a call, and gives all ranks its result, its `errno`, and the bytes that it has left in `output`.
/// With `result_counts`, the result says how many those are.
template <class Call>
auto on_first_rank(const Call& call, void* output = nullptr, std::size_t bytes = 0, bool result_counts = false) {
  using Result = decltype(call());
  const grid::Machine* machine = ranks_in_step();
  if (!machine || is_ending()) return !machine || machine->rank() == 0 ? call() : Result{};
  const long result = machine->rank() == 0 ? call() : 0;
  if (result_counts) bytes = std::max(result, 0L);
  return static_cast<Result>(share_outcome(*machine, result, static_cast<char*>(output), output ? bytes : 0));
}

/// Does the same for a call on a file, unless that is one of this rank's own.
template <class Call>
auto on_file(int descriptor, const Call& call, void* output = nullptr, std::size_t bytes = 0,
             bool result_counts = false) {
  const auto own_call = [&] { return call(own_descriptor(descriptor)); };
  // The body of a loop can reach only its own rank's files.
  if (!is_shared(descriptor) || !runs_sequential_code) return call(descriptor);
  return on_first_rank(own_call, output, bytes, result_counts);
}

int as_shared(int descriptor) { return descriptor >= 0 && ranks_in_step() ? descriptor + shared_offset : descriptor; }

/// Only rank 0 prints. It does not hold up the others, since a program does not expect printing to fail.
bool drops_output(int descriptor) {
  const grid::Machine* machine = descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO ? ranks_in_step() : nullptr;
  return machine != nullptr && machine->rank() != 0;
}

ssize_t write_bytes(int descriptor, const void* bytes, std::size_t count) {
  const auto call = [&](int own) { return ::write(own, bytes, count); };
  if (drops_output(descriptor)) {
    if (descriptor == STDERR_FILENO) keep_error_text({static_cast<const char*>(bytes), count});
    return static_cast<ssize_t>(count);
  }
  if (descriptor <= STDERR_FILENO) return call(descriptor);
  const ssize_t written = on_file(descriptor, call);
  return written == 0 && is_ending() ? static_cast<ssize_t>(count) : written;
}

ssize_t read_bytes(int descriptor, char* bytes, std::size_t count) {
  const std::size_t piece_bytes = ranks_in_step() ? std::size_t{64} << 20 : count;
  std::size_t done = 0;
  for (;;) {
    const std::size_t wanted = std::min(piece_bytes, count - done);
    const ssize_t got = on_file(
        descriptor, [&](int own) { return ::read(own, bytes + done, wanted); }, bytes + done, wanted, true);
    if (got < 0) return got;
    done += got;
    if (done == count || static_cast<std::size_t>(got) < wanted) return static_cast<ssize_t>(done);
  }
}

char* shared_variable(const char* name) {
  const grid::Machine* machine = is_ending() ? nullptr : ranks_in_step();
  char* own = getenv(name);  // NOLINT(concurrency-mt-unsafe): as the program asks
  if (!machine) return own;
  static auto& values = *new std::map<std::string, std::vector<char>>();
  std::vector<char>& value = values[name];
  run_in_library([&] {
    value = machine->gather(own && machine->rank() == 0 ? std::vector<char>(own, own + std::strlen(own) + 1)
                                                        : std::vector<char>());
  });
  return value.empty() ? nullptr : value.data();
}

struct {
  int count;
  char** values;
} program_arguments;

void run_program() {
  const auto program = reinterpret_cast<int (*)(int, char**)>(dlsym(RTLD_DEFAULT, "main"));
  end_process(program(program_arguments.count, program_arguments.values));
}

/// Returns whether the program runs code on its stack, as it does to pass an internal procedure as an argument.
bool has_executable_stack() {
  const auto asks_for_it = [](dl_phdr_info* object, std::size_t /*size*/, void* /*data*/) {
    return static_cast<int>(std::ranges::any_of(
        std::span(object->dlpi_phdr, object->dlpi_phnum),
        [](const auto& header) { return header.p_type == PT_GNU_STACK && (header.p_flags & PF_X) != 0; }));
  };
  return dl_iterate_phdr(asks_for_it, nullptr) != 0;
}

/// Runs `main` on a stack that holds any local arrays. Loops need them there, where a serial program keeps large ones
/// in static memory. Only the pages in use cost memory.
void run_on_large_stack() {
  constexpr std::size_t stack_bytes = std::size_t{64} << 30;
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const std::size_t bytes = std::min<std::size_t>(stack_bytes, address_space.rlim_cur / 4);
  const int protection = PROT_READ | PROT_WRITE | (has_executable_stack() ? PROT_EXEC : 0);
  void* stack = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) run_program();
  mprotect(stack, getpagesize(), PROT_NONE);
  ucontext_t context{};
  getcontext(&context);
  context.uc_stack = {.ss_sp = stack, .ss_size = bytes};
  makecontext(&context, run_program, 0);
  setcontext(&context);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,concurrency-mt-unsafe,modernize-avoid-variadic-functions): the linker and
// the C library set these forms
extern "C" {

YOKE_API int __wrap_main(int count, char** values) {
  program_arguments = {count, values};
  run_in_library([] { Process::get(); });
  run_on_large_stack();
  return EXIT_FAILURE;
}

YOKE_API void __wrap_exit(int status) { end_process(status); }

YOKE_API int __wrap_open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  // The Fortran library opens the executable for a backtrace, perhaps on this rank alone.
  if (std::string_view(path) == "/proc/self/exe") begin_ending();
  return is_ending() ? ::open(path, flags, mode) : as_shared(on_first_rank([&] { return ::open(path, flags, mode); }));
}

YOKE_API int __wrap_mkostemp(char* name, int flags) {
  return as_shared(on_first_rank([&] { return mkostemp(name, flags); }, name, std::strlen(name)));
}

YOKE_API int __wrap_fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  return on_file(file, [&](int own) { return fcntl(own, command, argument); });
}

YOKE_API ssize_t __wrap_read(int file, void* bytes, std::size_t count) {
  return read_bytes(file, static_cast<char*>(bytes), count);
}
YOKE_API ssize_t __wrap_write(int file, const void* bytes, std::size_t count) {
  return write_bytes(file, bytes, count);
}
YOKE_API ssize_t __wrap_writev(int file, const iovec* parts, int count) {
  if (!drops_output(file)) return writev(file, parts, count);
  ssize_t total = 0;
  for (const iovec& part : std::span(parts, count)) total += write_bytes(file, part.iov_base, part.iov_len);
  return total;
}

YOKE_API int __wrap_close(int file) { return on_file(file, ::close); }
YOKE_API int __wrap_isatty(int file) { return on_file(file, isatty); }
YOKE_API off_t __wrap_lseek(int file, off_t offset, int origin) {
  return on_file(file, [&](int own) { return lseek(own, offset, origin); });
}
YOKE_API int __wrap_ftruncate(int file, off_t size) {
  return on_file(file, [&](int own) { return ftruncate(own, size); });
}
YOKE_API int __wrap_fstat(int file, struct stat* status) {
  return on_file(
      file, [&](int own) { return fstat(own, status); }, status, sizeof *status);
}

YOKE_API int __wrap_stat(const char* path, struct stat* status) {
  return on_first_rank([&] { return stat(path, status); }, status, sizeof *status);
}
YOKE_API int __wrap_lstat(const char* path, struct stat* status) {
  return on_first_rank([&] { return lstat(path, status); }, status, sizeof *status);
}
YOKE_API int __wrap_access(const char* path, int mode) {
  return on_first_rank([&] { return access(path, mode); });
}
YOKE_API int __wrap_chmod(const char* path, mode_t mode) {
  return on_first_rank([&] { return chmod(path, mode); });
}
YOKE_API int __wrap_unlink(const char* path) {
  return on_first_rank([&] { return unlink(path); });
}
YOKE_API int __wrap_remove(const char* path) {
  return on_first_rank([&] { return std::remove(path); });
}
YOKE_API int __wrap_rename(const char* from, const char* to) {
  return on_first_rank([&] { return std::rename(from, to); });
}
YOKE_API int __wrap_link(const char* from, const char* to) {
  return on_first_rank([&] { return link(from, to); });
}
YOKE_API int __wrap_symlink(const char* from, const char* to) {
  return on_first_rank([&] { return symlink(from, to); });
}

YOKE_API int __wrap_system(const char* command) {
  return on_first_rank([&] { return std::system(command); });
}
YOKE_API int __wrap_posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                                const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
  return on_first_rank([&] { return posix_spawn(child, path, actions, attributes, arguments, environment); }, child,
                       sizeof *child);
}
YOKE_API pid_t __wrap_waitpid(pid_t child, int* status, int options) {
  const auto call = [&] { return waitpid(child, status, options); };
  return child < 0 ? call() : on_first_rank(call, status, sizeof *status);  // a signal's handler waits for any child
}

YOKE_API char* __wrap_getenv(const char* name) { return shared_variable(name); }
YOKE_API pid_t __wrap_getpid() { return on_first_rank(getpid); }
YOKE_API int __wrap_gethostname(char* name, std::size_t size) {
  return on_first_rank([&] { return gethostname(name, size); }, name, size);
}
YOKE_API int __wrap_getentropy(void* bytes, std::size_t count) {
  return on_first_rank([&] { return getentropy(bytes, count); }, bytes, count);
}

YOKE_API int __wrap_clock_gettime(clockid_t clock, timespec* now) {
  return on_first_rank([&] { return clock_gettime(clock, now); }, now, sizeof *now);
}
YOKE_API int __wrap_getrusage(int who, rusage* usage) {
  return on_first_rank([&] { return getrusage(static_cast<__rusage_who_t>(who), usage); }, usage, sizeof *usage);
}
YOKE_API time_t __wrap_time(time_t* now) {
  return on_first_rank([&] { return std::time(now); }, now, sizeof *now);
}
YOKE_API clock_t __wrap_clock() { return on_first_rank(std::clock); }

/// Returns the wall clock of rank 0, in seconds.
YOKE_API double dvtime_() {
  timespec now{};
  __wrap_clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}
}
// NOLINTEND(readability-identifier-naming,concurrency-mt-unsafe,modernize-avoid-variadic-functions)

}  // namespace yoke::dvmh
