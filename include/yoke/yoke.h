#ifndef YOKE_YOKE_H
#define YOKE_YOKE_H

// The runtime for C99, and for any language that calls C. The promises are those of the C++ API.
//
// Any thread may call any function. Only options and tasks must not be used by two threads at once. A call that fails
// sets the handle that it would have returned to null, and every function that frees takes null.

#include <stddef.h>  // NOLINT(modernize-deprecated-headers)

#include "yoke/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The library's, such as "0.1.0". Later ones only add to this header, and to the end of `yoke_plan`.
YOKE_API const char* yoke_version(void);

// ---- Status ----

typedef int yoke_status;
enum {
  YOKE_OK = 0,
  YOKE_INVALID_ARGUMENT = 1,   ///< An argument or option that can never work.
  YOKE_INVALID_OPERATION = 2,  ///< Blocking in a kernel or callback, or using an inherited handle after `fork`.
  YOKE_OUT_OF_MEMORY = 3,
  YOKE_TASK_FAILED = 4,
  YOKE_CANCELLED = 5,
  YOKE_BAD_INPUT = 6,
  YOKE_IO_ERROR = 7,
  YOKE_DEVICE_LOST = 8
};

/// Why this thread's latest failed call failed. It is valid until the next one does.
YOKE_API const char* yoke_message(void);

/// Sets this thread's message and returns `status`: how a plan, a kernel or a plugin fails.
YOKE_API yoke_status yoke_fail(yoke_status status, const char* message);

// ---- Types ----

/// Of an element. A struct of your own is `YOKE_STRUCT + sizeof(struct)`.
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

/// A kernel's parameter is one of these plus a type, as in `YOKE_IN + YOKE_FLOAT64`. A type alone is a value of up to
/// 64 bytes.
enum {
  YOKE_IN = 0x10000000,      ///< A buffer or host data that the kernel reads.
  YOKE_OUT = 0x20000000,     ///< A buffer that it overwrites whole.
  YOKE_IN_OUT = 0x30000000,  ///< A buffer that it reads and writes.
  YOKE_TABLE = 0x40000000,   ///< Small host data that the plan can read too.
  YOKE_RESULT = 0x50000000   ///< Comes last, takes no argument, starts zeroed, and goes back to the host.
};

// ---- Kernels ----

typedef struct YokeRegistry yoke_registry;
/// The cores that one running task holds.
typedef struct YokeTeam yoke_team;

/// An argument as a kernel sees it. A plan gets `data` only for values and tables.
typedef struct {
  void* data;
  size_t size;  ///< In elements. A kernel may lower that of its result.
} yoke_operand;

/// What a task will need. A plan finds `max_threads` 1, and the rest 0.
typedef struct {
  double work;  ///< Roughly how many arithmetic operations.
  /// The largest team that the task can keep busy.
  size_t max_threads;
  size_t scratch_bytes;
  size_t scratch_bytes_per_thread;
  size_t result_size;  ///< The most elements that its result can come to.
} yoke_plan;

/// Checks all that the kernel relies on, since any client may call it.
typedef yoke_status (*yoke_plan_function)(const yoke_operand* operands, yoke_plan* plan, void* context);
typedef yoke_status (*yoke_cpu_function)(yoke_team* team, yoke_operand* operands, void* context);

/// Adds a kernel for cores, with up to 16 parameters. `plan` may be null. Both functions get `context`, and may be
/// called by many threads at once.
YOKE_API yoke_status yoke_add_kernel(yoke_registry* registry, const char* name, const int* parameters,
                                     size_t parameter_count, yoke_plan_function plan, yoke_cpu_function cpu,
                                     void* context);

/// Adds the kernels of a plugin in any language. It is trusted as the program's own code is, and stays loaded.
YOKE_API yoke_status yoke_load_plugin(yoke_registry* registry, const char* path);

/// A shared library that defines this is a plugin.
YOKE_API yoke_status yoke_plugin_v1(yoke_registry* registry);

YOKE_API int yoke_team_size(const yoke_team* team);
/// The plan's `scratch_bytes`: uninitialised, and on a 64-byte boundary.
YOKE_API void* yoke_team_scratch(const yoke_team* team);
/// One member's `scratch_bytes_per_thread`, likewise. Members count from 0.
YOKE_API void* yoke_member_scratch(const yoke_team* team, int member);
/// `YOKE_CANCELLED` once the task has been cancelled. A long kernel should ask now and then, and return that.
YOKE_API yoke_status yoke_team_status(const yoke_team* team);

typedef void (*yoke_piece_function)(size_t begin, size_t end, int member, void* context);
/// Cuts [0, count) into one even piece for each member, and returns when all are done. It does not nest.
YOKE_API yoke_status yoke_parallel_for(yoke_team* team, size_t count, yoke_piece_function piece, void* context);

// ---- Devices and streams ----

typedef struct YokeOptions yoke_options;

YOKE_API yoke_status yoke_options_new(yoke_options** options);
YOKE_API void yoke_options_free(yoke_options* options);
/// Where to add the device's kernels. It belongs to `options`.
YOKE_API yoke_registry* yoke_options_kernels(yoke_options* options);
/// Sets "threads", "memory_bytes", "queue_tasks", "queue_bytes" or "patience_ms".
YOKE_API yoke_status yoke_options_set(yoke_options* options, const char* name, size_t value);
/// Sets "key_file"; "policy" to "big-first", "small-first" or "fifo"; or "pinning" to "none", "scatter-compact" or
/// "compact".
YOKE_API yoke_status yoke_options_set_text(yoke_options* options, const char* name, const char* value);

/// A device runs its tasks side by side, and a stream one after another. Either serves wherever a queue or a device is
/// asked for. On any queues, two tasks that touch the same bytes, one of them writing, run in the order of submission.
typedef struct YokeQueue yoke_queue;
typedef yoke_queue yoke_device;
typedef yoke_queue yoke_stream;

/// `spec` is such as "cpu", "cuda:0", "unix:PATH" or "tcp://HOST:PORT". `options` may be null, and can be freed at
/// once.
YOKE_API yoke_status yoke_open(const char* spec, const yoke_options* options, yoke_device** device);
YOKE_API yoke_status yoke_open_stream(const yoke_device* device, yoke_stream** stream);
/// The device itself closes, after running all its tasks, when its last handle, stream and buffer have gone.
YOKE_API void yoke_close(yoke_queue* queue);

/// Either pointer may be null.
YOKE_API yoke_status yoke_device_budget(const yoke_device* device, size_t* threads, size_t* memory_bytes);

// ---- Events ----

/// The end of a task. Wherever a function gives one, pass null to go without.
typedef struct YokeEvent yoke_event;

/// Returns the task's own status.
YOKE_API yoke_status yoke_wait(const yoke_event* event);
/// Says whether the task has ended, well or badly. With 0 seconds it never blocks.
YOKE_API yoke_status yoke_wait_for(const yoke_event* event, double seconds, int* ended);
/// Waits as `yoke_wait` does, and gives the task's result, which lasts as long as `event`. It must be of that `type`.
YOKE_API yoke_status yoke_result(const yoke_event* event, yoke_type type, const void** elements, size_t* size);
/// Stops the task if it has not started, and asks it to stop if it has. `stopped` may be null.
YOKE_API yoke_status yoke_cancel(const yoke_event* event, int* stopped);

/// It gets the task's status, and `yoke_message` gives the cause. It should be short, and must not block.
typedef void (*yoke_callback)(yoke_status status, void* context);
/// Has `callback` called once, by the thread that ends the task, or by this one if it is over.
YOKE_API yoke_status yoke_then(const yoke_event* event, yoke_callback callback, void* context);

/// Gives an event that ends when all the stream's tasks so far have, with its failure if it has one.
YOKE_API yoke_status yoke_mark(const yoke_stream* stream, yoke_event** event);
/// Cancels nothing.
YOKE_API void yoke_event_free(yoke_event* event);

// ---- Buffers ----

/// Device memory. It stays resident until its last handle and its last task have gone. Sizes are in elements.
typedef struct YokeBuffer yoke_buffer;

/// Of zero bits.
YOKE_API yoke_status yoke_allocate(const yoke_device* device, yoke_type type, size_t size, yoke_buffer** buffer);
YOKE_API yoke_status yoke_upload(const yoke_device* device, yoke_type type, const void* elements, size_t size,
                                 yoke_buffer** buffer);
/// A handle to part of the same memory.
YOKE_API yoke_status yoke_slice(const yoke_buffer* whole, size_t first, size_t size, yoke_buffer** part);
YOKE_API size_t yoke_buffer_size(const yoke_buffer* buffer);
YOKE_API void yoke_buffer_free(yoke_buffer* buffer);

// In these, both sides have the same type and size.

/// The caller may change `elements` as soon as this returns.
YOKE_API yoke_status yoke_write(const yoke_queue* queue, yoke_type type, const void* elements, size_t size,
                                const yoke_buffer* destination, yoke_event** event);
/// Waits, and fills `elements`.
YOKE_API yoke_status yoke_read(const yoke_queue* queue, const yoke_buffer* source, yoke_type type, void* elements,
                               size_t size);
/// Returns at once; `yoke_result` gives the elements.
YOKE_API yoke_status yoke_download(const yoke_queue* queue, const yoke_buffer* source, yoke_event** event);
/// `source` may live on another device.
YOKE_API yoke_status yoke_copy(const yoke_queue* queue, const yoke_buffer* source, const yoke_buffer* destination,
                               yoke_event** event);

/// Lets later tasks read `buffer` as it is, though a task that should have written it failed or was cancelled.
YOKE_API yoke_status yoke_clear_failure(const yoke_queue* queue, const yoke_buffer* buffer);

// ---- Tasks ----

/// A kernel's name with its arguments, in order. A mistake in making one shows when it is submitted.
typedef struct YokeTask yoke_task;

YOKE_API yoke_task* yoke_task_new(const char* kernel);
/// Adds a copy of host data. A value is one element.
YOKE_API void yoke_task_add(yoke_task* task, yoke_type type, const void* elements, size_t size);
YOKE_API void yoke_task_add_buffer(yoke_task* task, const yoke_buffer* buffer);
/// Runs on exactly so many threads.
YOKE_API void yoke_task_threads(yoke_task* task, int count);
/// Goes before waiting tasks of lower priority. The default is 0.
YOKE_API void yoke_task_priority(yoke_task* task, int level);
/// Starts after `event`, of any device, and fails if that does.
YOKE_API void yoke_task_after(yoke_task* task, const yoke_event* event);
/// Only for one that is never submitted.
YOKE_API void yoke_task_free(yoke_task* task);

/// Checks the arguments against the kernel's parameters, and returns once the task is queued. Errors of its plan and
/// its run come through `event`. It frees `task` in any case.
YOKE_API yoke_status yoke_submit(const yoke_queue* queue, yoke_task* task, yoke_event** event);

#ifdef __cplusplus
}
#endif

#endif
