#pragma once

// What the command does when a signal arrives. A signal that the parent ignores stays ignored, as `nohup` and a
// script's background jobs require.

#include <atomic>

namespace yoke::cli {

/// Sets up what every command needs. Call it before any thread starts.
void prepare_for_signals();

/// From this call on, SIGTERM, SIGINT and SIGUSR1 only ask the run to stop, so that it can write a checkpoint. The same
/// signal again, a second or more later, ends the process at once.
void stop_on_signals();
/// Throws `Cancelled` if a signal has asked the run to stop.
void throw_if_signalled();
/// Ends the process by that signal, if there is one, so that the parent sees why it ended.
void die_if_signalled();

/// Under `mpirun` or `srun`, waits for a SIGTERM that is on its way. A launcher that is told to stop first closes the
/// standard input, which looks like the end of the data, and sends SIGCONT. SIGTERM follows only a second later.
void await_launcher_signal();

/// Arranges for `path` to be removed if a signal kills the process. Setting the returned slot to null cancels that.
std::atomic<const char*>& remove_on_signal(const char* path);

}  // namespace yoke::cli
