#ifndef YOKE_YOKE_H
#define YOKE_YOKE_H

// The runtime's interface for C99, and for any language that can call C. It gives the same guarantees as the C++ API.
//
// Any thread may call any function, but two threads must not use the same `yoke_options` or `yoke_task` at once. A call
// that fails sets its output handle to null. Every function that frees a handle accepts null.

#include <stddef.h>  // NOLINT(modernize-deprecated-headers)

#include "yoke/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Returns the library's version, such as "0.2.0". Later versions only add declarations to this header, and members to
/// the end of `yoke_plan`.
YOKE_API const char* yoke_version(void);

// ---- Status ----

/// The outcome of a call or a task. After any value but `YOKE_OK`, `yoke_message` describes the failure.
typedef int yoke_status;
enum {
  YOKE_OK = 0,
  YOKE_INVALID_ARGUMENT = 1,   ///< An argument or option is invalid, so trying again cannot help.
  YOKE_INVALID_OPERATION = 2,  ///< A kernel or callback would block, or an inherited handle was used after `fork`.
  YOKE_OUT_OF_MEMORY = 3,      ///< A task or buffer does not fit in memory.
  YOKE_TASK_FAILED = 4,        ///< A kernel failed, or a task that this one depends on did.
  YOKE_CANCELLED = 5,          ///< The task was cancelled, or a task that it depends on was.
  YOKE_BAD_INPUT = 6,          ///< A user's file or record is malformed.
  YOKE_IO_ERROR = 7,           ///< Opening, reading or writing a file, connection or device failed.
  YOKE_DEVICE_LOST = 8         ///< The device can run no more tasks, and the contents of its buffers are lost.
};

/// Returns the message of the calling thread's latest failure. The text is valid until the thread's next failure.
YOKE_API const char* yoke_message(void);

/// Sets the calling thread's message and returns `status`. A plan, kernel or plugin fails by returning this value.
YOKE_API yoke_status yoke_fail(yoke_status status, const char* message);

// ---- Types ----

/// The type of an element. For a struct of your own, call `yoke_struct_type`. `YOKE_STRUCT + sizeof(struct)` stands for
/// any struct of that size.
typedef int yoke_type;
enum {
  YOKE_INT8 = 0x1000001,
  YOKE_INT16 = 0x1000002,
  YOKE_INT32 = 0x1000004,
  YOKE_INT64 = 0x1000008,
  YOKE_UINT8 = 0x2000001,
  YOKE_UINT16 = 0x2000002,
  YOKE_UINT32 = 0x2000004,
  YOKE_UINT64 = 0x2000008,
  YOKE_FLOAT32 = 0x3000004,
  YOKE_FLOAT64 = 0x3000008,
  YOKE_STRUCT = 0x4000000
};

/// Gets the type of a struct whose members have the given types, in order and with the usual padding. List an array's
/// type once for each element. A kernel refuses a struct whose members differ from those of its parameter.
YOKE_API yoke_status yoke_struct_type(const yoke_type* members, size_t member_count, yoke_type* type);

/// To describe a kernel parameter, add one of these roles to a type, as in `YOKE_IN + YOKE_FLOAT64`. A type without a
/// role describes a single value of up to 64 bytes.
enum {
  YOKE_IN = 0x10000000,      ///< A buffer or host data that the kernel reads.
  YOKE_OUT = 0x20000000,     ///< A buffer that the kernel overwrites completely.
  YOKE_IN_OUT = 0x30000000,  ///< A buffer that the kernel reads and writes.
  YOKE_TABLE = 0x40000000,   ///< A small host array that both the plan and the kernel can read.
  YOKE_RESULT = 0x50000000   ///< An array returned to the host. It comes last, takes no argument and starts zeroed.
};

// ---- Kernels ----

/// The kernels that a device can run. Get it from `yoke_options_kernels`.
typedef struct YokeRegistry yoke_registry;
/// The threads that run one task. It is valid only while the task's kernel runs.
typedef struct YokeTeam yoke_team;

/// An argument as a kernel or its plan receives it. A plan gets `data` only for values and tables.
typedef struct {
  void* data;
  size_t size;  ///< In elements. A kernel may reduce the size of its result.
} yoke_operand;

/// The resources that a task needs. A plan function receives it with `max_threads` set to 1 and the rest to 0.
typedef struct {
  double work;  ///< The approximate number of arithmetic operations.
  /// The largest team that the task can keep busy.
  size_t max_threads;
  size_t scratch_bytes;             ///< Temporary memory for the whole team.
  size_t scratch_bytes_per_thread;  ///< Temporary memory for each member.
  size_t result_size;               ///< The maximum number of elements in the result.
} yoke_plan;

/// Validates a task's arguments and fills in `plan`. It must check everything that the kernel relies on, because any
/// client of a server can submit the kernel.
typedef yoke_status (*yoke_plan_function)(const yoke_operand* operands, yoke_plan* plan, void* context);
/// Runs a task on a team of CPU threads. `operands` has one entry for each parameter.
typedef yoke_status (*yoke_cpu_function)(yoke_team* team, yoke_operand* operands, void* context);

/// Registers a CPU kernel with up to 16 parameters. `plan` may be null. Both functions receive `context`, and many
/// threads may call them at once.
YOKE_API yoke_status yoke_add_kernel(yoke_registry* registry, const char* name, const int* parameters,
                                     size_t parameter_count, yoke_plan_function plan, yoke_cpu_function cpu,
                                     void* context);

/// Loads a plugin written in any language, and adds its kernels to `registry`. The plugin runs with the program's full
/// privileges, and is never unloaded.
YOKE_API yoke_status yoke_load_plugin(yoke_registry* registry, const char* path);

/// The entry point of a plugin. Define it in your shared library, and add your kernels to `registry` there.
YOKE_API yoke_status yoke_plugin_v1(yoke_registry* registry);

/// Returns the number of members of the team.
YOKE_API int yoke_team_size(const yoke_team* team);
/// Returns the team's scratch memory, of the plan's `scratch_bytes`. It is uninitialised and 64-byte aligned.
YOKE_API void* yoke_team_scratch(const yoke_team* team);
/// Returns one member's scratch memory, of the plan's `scratch_bytes_per_thread`, also uninitialised and 64-byte
/// aligned. Members count from 0. Returns null if there is no such member.
YOKE_API void* yoke_member_scratch(const yoke_team* team, int member);
/// Returns `YOKE_CANCELLED` if the task has been cancelled. A long-running kernel should check periodically, and return
/// that status.
YOKE_API yoke_status yoke_team_status(const yoke_team* team);

/// The loop body of `yoke_parallel_for`, which processes the indices [begin, end) on the team's member `member`.
typedef void (*yoke_piece_function)(size_t begin, size_t end, int member, void* context);
/// Splits [0, count) evenly into one range for each member, calls `piece` on each non-empty range, and returns when all
/// are done. Calls must not be nested.
YOKE_API yoke_status yoke_parallel_for(yoke_team* team, size_t count, yoke_piece_function piece, void* context);

// ---- Devices and streams ----

/// Options for `yoke_open`. They have the meanings and defaults of `yoke::DeviceOptions`.
typedef struct YokeOptions yoke_options;

/// Creates options with the default values. Free them with `yoke_options_free`.
YOKE_API yoke_status yoke_options_new(yoke_options** options);
/// Frees the options and their registry. Devices that were opened with them are not affected.
YOKE_API void yoke_options_free(yoke_options* options);
/// Returns the registry to add the device's kernels to. `options` owns it.
YOKE_API yoke_registry* yoke_options_kernels(yoke_options* options);
/// Sets a numeric option: "threads", "memory_bytes", "queue_tasks", "queue_bytes" or "patience_ms".
YOKE_API yoke_status yoke_options_set(yoke_options* options, const char* name, size_t value);
/// Sets a text option: "key_file" (a path), "policy" ("big-first", "small-first" or "fifo") or "pinning" ("none",
/// "scatter-compact" or "compact").
YOKE_API yoke_status yoke_options_set_text(yoke_options* options, const char* name, const char* value);

/// A device or a stream. A device runs its tasks concurrently, and a stream runs them one after another. You can pass
/// either where a function takes a queue or a device.
///
/// If two tasks access the same bytes and at least one writes them, they run in the order of submission, even if they
/// were submitted to different queues.
typedef struct YokeQueue yoke_queue;
typedef yoke_queue yoke_device;
typedef yoke_queue yoke_stream;

/// Opens the device that `spec` names, such as "cpu", "cuda:0", "unix:PATH" or "tcp://HOST:PORT". `options` may be
/// null, and may be freed as soon as this returns.
YOKE_API yoke_status yoke_open(const char* spec, const yoke_options* options, yoke_device** device);
/// Opens a pool of the devices in `specs`, which blanks separate. Null means `YOKE_DEVICES`, or else "cpu".
///
/// Use a pool like a device: it spreads its tasks over the devices, and moves them if one is lost. It has no streams,
/// and its buffers are read-only, with a copy on each device.
YOKE_API yoke_status yoke_open_pool(const char* specs, const yoke_options* options, yoke_device** pool);
/// Creates a new stream on `device`. Once one of its tasks has failed or been cancelled, all later ones fail.
YOKE_API yoke_status yoke_open_stream(const yoke_device* device, yoke_stream** stream);
/// Frees a device or stream handle. When a device's last handle, stream and buffer have been freed, it runs its
/// remaining tasks and closes.
YOKE_API void yoke_close(yoke_queue* queue);

/// Gets the device's number of threads and its memory budget. Either pointer may be null.
YOKE_API yoke_status yoke_device_budget(const yoke_device* device, size_t* threads, size_t* memory_bytes);

// ---- Events ----

/// Tracks the completion of one task. If you do not need the event of `yoke_submit`, `yoke_write` or `yoke_copy`, pass
/// null for it.
typedef struct YokeEvent yoke_event;

/// Blocks until the task completes, and returns the task's status.
YOKE_API yoke_status yoke_wait(const yoke_event* event);
/// Blocks for at most `seconds`, and sets `*ended` to 1 if the task has completed, successfully or not, and otherwise
/// to 0. With 0 seconds it never blocks.
YOKE_API yoke_status yoke_wait_for(const yoke_event* event, double seconds, int* ended);
/// Waits as `yoke_wait` does, and gets the task's result, whose elements must be of `type`. They stay valid until
/// `event` is freed.
YOKE_API yoke_status yoke_result(const yoke_event* event, yoke_type type, const void** elements, size_t* size);
/// Cancels the task if it has not started, and asks it to stop if it is running. Sets `*stopped` to 1 in the first case
/// and otherwise to 0. `stopped` may be null.
YOKE_API yoke_status yoke_cancel(const yoke_event* event, int* stopped);

/// Receives a completed task's status; after a failure, `yoke_message` gives the cause. It should be short and must not
/// block.
typedef void (*yoke_callback)(yoke_status status, void* context);
/// Calls `callback` once, when the task completes. It runs on the thread that completes the task, or on the calling
/// thread if the task has completed already.
YOKE_API yoke_status yoke_then(const yoke_event* event, yoke_callback callback, void* context);

/// Creates an event that completes when all tasks submitted to `stream` so far have. It fails if the stream has failed.
YOKE_API yoke_status yoke_mark(const yoke_stream* stream, yoke_event** event);
/// Frees the event and its result. This does not cancel the task.
YOKE_API void yoke_event_free(yoke_event* event);

// ---- Buffers ----

/// A handle to an array in a device's memory. The memory is freed when no handle and no unfinished task refers to it.
/// All sizes are in elements.
typedef struct YokeBuffer yoke_buffer;

/// Allocates a buffer filled with zeros.
YOKE_API yoke_status yoke_allocate(const yoke_device* device, yoke_type type, size_t size, yoke_buffer** buffer);
/// Allocates a buffer that holds a copy of `elements`. The caller may change `elements` as soon as this returns.
YOKE_API yoke_status yoke_upload(const yoke_device* device, yoke_type type, const void* elements, size_t size,
                                 yoke_buffer** buffer);
/// Creates a handle to `size` elements of the same memory, starting at `first`. Free it like any other buffer.
YOKE_API yoke_status yoke_slice(const yoke_buffer* whole, size_t first, size_t size, yoke_buffer** part);
/// Returns the number of elements.
YOKE_API size_t yoke_buffer_size(const yoke_buffer* buffer);
/// Frees the handle. Tasks that use the buffer are not affected.
YOKE_API void yoke_buffer_free(yoke_buffer* buffer);

// In the transfers below, the source and the destination must have the same type and size.

/// Submits a task that overwrites `destination` with `elements`. The caller may change them as soon as this returns.
YOKE_API yoke_status yoke_write(const yoke_queue* queue, yoke_type type, const void* elements, size_t size,
                                const yoke_buffer* destination, yoke_event** event);
/// Copies `source` into `elements`, and blocks until that is done.
YOKE_API yoke_status yoke_read(const yoke_queue* queue, const yoke_buffer* source, yoke_type type, void* elements,
                               size_t size);
/// Submits a task that copies `source` to the host, without waiting for it. Get the elements with `yoke_result`.
YOKE_API yoke_status yoke_download(const yoke_queue* queue, const yoke_buffer* source, yoke_event** event);
/// Submits a task that overwrites `destination` with `source`, which may be on another device.
YOKE_API yoke_status yoke_copy(const yoke_queue* queue, const yoke_buffer* source, const yoke_buffer* destination,
                               yoke_event** event);

/// Makes `buffer` readable again after a task that should have written it failed or was cancelled. Later tasks see
/// whatever the buffer contains.
YOKE_API yoke_status yoke_clear_failure(const yoke_queue* queue, const yoke_buffer* buffer);

// ---- Tasks ----

/// A kernel's name with its arguments and options. The functions that build a task return no status: `yoke_submit`
/// reports their first error.
typedef struct YokeTask yoke_task;

/// Creates a task for the kernel of that name. Add its arguments in the order of the kernel's parameters.
YOKE_API yoke_task* yoke_task_new(const char* kernel);
/// Appends a copy of host data as the next argument. For a value parameter, pass one element.
YOKE_API void yoke_task_add(yoke_task* task, yoke_type type, const void* elements, size_t size);
/// Appends a buffer as the next argument. The task keeps the buffer's memory alive.
YOKE_API void yoke_task_add_buffer(yoke_task* task, const yoke_buffer* buffer);
/// Runs the task on exactly `count` threads. By default the scheduler chooses the number.
YOKE_API void yoke_task_threads(yoke_task* task, int count);
/// Sets the priority. A task starts before waiting tasks of lower priority. The default is 0.
YOKE_API void yoke_task_priority(yoke_task* task, int level);
/// Makes the task wait for `event`, which may belong to any device. If that event fails, so does the task.
YOKE_API void yoke_task_after(yoke_task* task, const yoke_event* event);
/// Frees a task that was never passed to `yoke_submit`.
YOKE_API void yoke_task_free(yoke_task* task);

/// Checks the arguments against the kernel's parameters, and queues the task. Blocks while the queue is full. Errors of
/// the plan and the kernel arrive through `event`. Frees `task`, whether or not the call succeeds.
YOKE_API yoke_status yoke_submit(const yoke_queue* queue, yoke_task* task, yoke_event** event);

#ifdef __cplusplus
}
#endif

#endif
