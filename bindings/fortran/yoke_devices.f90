!> Devices and streams. Programs use the module `yoke`.
module yoke_devices
  use yoke_c
  use yoke_events
  use yoke_kernels
  use yoke_tasks
  implicit none
  private
  public :: yoke_queue, yoke_device, yoke_stream

  !> The procedures that devices and streams share. A host array may have any rank, but must have the buffer's type and
  !> size.
  type :: yoke_queue
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: submit, download, copy, close
    !> Allocates a buffer that holds a copy of an array.
    generic :: upload => upload_int32, upload_int64, upload_float32, upload_float64
    !> Allocates a buffer filled with zeros, given a type such as `yoke_float64` and a number of elements.
    generic :: allocate => allocate_size32, allocate_size64
    !> Overwrites a buffer with an array. The caller may change the array as soon as this returns.
    generic :: write => write_int32, write_int64, write_float32, write_float64
    !> Copies a buffer into an array, and blocks until that is done.
    generic :: read => read_int32, read_int64, read_float32, read_float64
    procedure, private :: allocate_size32, allocate_size64, upload_int32, upload_int64, upload_float32, &
      upload_float64, write_int32, write_int64, write_float32, write_float64, read_int32, read_int64, &
      read_float32, read_float64
  end type

  !> A CPU, a GPU or a server's device. It runs its tasks concurrently.
  type, extends(yoke_queue) :: yoke_device
  contains
    procedure :: open, open_stream
  end type

  !> A queue that runs its tasks one after another.
  type, extends(yoke_queue) :: yoke_stream
  contains
    procedure :: finish
  end type

contains

  !> Opens the device that `spec` names, such as 'cpu', 'cuda:0', 'unix:PATH' or 'tcp://HOST:PORT'. A server's device
  !> has the server's kernels and budget.
  subroutine open(device, spec, kernels, plugin, threads, memory_bytes, key_file, stat)
    class(yoke_device), intent(out) :: device
    character(*), intent(in) :: spec
    procedure(yoke_registration), optional :: kernels
    character(*), intent(in), optional :: plugin, key_file
    integer, intent(in), optional :: threads
    integer(c_size_t), intent(in), optional :: memory_bytes
    integer, intent(out), optional :: stat
    type(c_ptr) :: options
    integer(c_int) :: status

    status = c_options_new(options)
    if (status == yoke_ok .and. present(kernels)) status = kernels(c_options_kernels(options))
    if (status == yoke_ok .and. present(plugin)) status = yoke_load_plugin(c_options_kernels(options), plugin)
    if (status == yoke_ok .and. present(threads)) then
      status = c_options_set(options, 'threads'//c_null_char, int(threads, c_size_t))
      if (threads < 0) status = refusal('a device cannot have a negative number of threads')
    end if
    if (status == yoke_ok .and. present(memory_bytes)) &
      status = c_options_set(options, 'memory_bytes'//c_null_char, memory_bytes)
    if (status == yoke_ok .and. present(key_file)) &
      status = c_options_set_text(options, 'key_file'//c_null_char, trim(key_file)//c_null_char)
    if (status == yoke_ok) status = c_open(trim(spec)//c_null_char, options, device%handle)
    call c_options_free(options)
    call report(status, stat)
  end subroutine

  subroutine open_stream(device, stream, stat)
    class(yoke_device), intent(in) :: device
    type(yoke_stream), intent(out) :: stream
    integer, intent(out), optional :: stat

    call report(c_open_stream(device%handle, stream%handle), stat)
  end subroutine

  !> Waits for all tasks submitted so far, and reports the first failure.
  subroutine finish(stream, stat)
    class(yoke_stream), intent(in) :: stream
    integer, intent(out), optional :: stat
    type(c_ptr) :: mark
    integer(c_int) :: status

    status = c_mark(stream%handle, mark)
    if (status == yoke_ok) status = c_wait(mark)
    call c_event_free(mark)
    call report(status, stat)
  end subroutine

  !> Frees the handle. When a device's last handle, stream and buffer have been freed, it runs its remaining tasks and
  !> closes.
  impure elemental subroutine close(queue)
    class(yoke_queue), intent(inout) :: queue

    call c_close(queue%handle)
    queue%handle = c_null_ptr
  end subroutine

  !> Queues `task` and frees it. Errors of its plan and kernel arrive through `event`, and fail the tasks that depend on
  !> it.
  subroutine submit(queue, task, event, stat)
    class(yoke_queue), intent(in) :: queue
    type(yoke_task), intent(inout) :: task
    type(yoke_event), intent(inout), optional :: event
    integer, intent(out), optional :: stat
    type(c_ptr) :: handle

    call report(c_submit(queue%handle, task%handle, handle), stat)
    task%handle = c_null_ptr
    call return_event(handle, event)
  end subroutine

  !> Submits a task that copies `source` to the host, without waiting for it. Get the elements with the event's
  !> `result`.
  subroutine download(queue, source, event, stat)
    class(yoke_queue), intent(in) :: queue
    type(yoke_buffer), intent(in) :: source
    type(yoke_event), intent(inout) :: event
    integer, intent(out), optional :: stat
    type(c_ptr) :: handle

    call report(c_download(queue%handle, source%handle, handle), stat)
    call return_event(handle, event)
  end subroutine

  !> Submits a task that overwrites `destination` with `source`, which may be on another device.
  subroutine copy(queue, source, destination, event, stat)
    class(yoke_queue), intent(in) :: queue
    type(yoke_buffer), intent(in) :: source, destination
    type(yoke_event), intent(inout), optional :: event
    integer, intent(out), optional :: stat
    type(c_ptr) :: handle

    call report(c_copy(queue%handle, source%handle, destination%handle, handle), stat)
    call return_event(handle, event)
  end subroutine

  subroutine allocate_size32(queue, element, count, buffer, stat)
    class(yoke_queue), intent(in) :: queue
    integer(c_int), intent(in) :: element
    integer(c_int32_t), intent(in) :: count
    type(yoke_buffer), intent(out) :: buffer
    integer, intent(out), optional :: stat

    call allocate_size64(queue, element, int(count, c_int64_t), buffer, stat)
  end subroutine

  subroutine allocate_size64(queue, element, count, buffer, stat)
    class(yoke_queue), intent(in) :: queue
    integer(c_int), intent(in) :: element
    integer(c_int64_t), intent(in) :: count
    type(yoke_buffer), intent(out) :: buffer
    integer, intent(out), optional :: stat

    if (count < 0) then
      call report(refusal('a buffer cannot have a negative size'), stat)
    else
      call report(c_allocate(queue%handle, element, int(count, c_size_t), buffer%handle), stat)
    end if
  end subroutine

  subroutine upload_int32(queue, values, buffer, stat)
    class(yoke_queue), intent(in) :: queue
    integer(c_int32_t), intent(in), contiguous, target :: values(..)
    type(yoke_buffer), intent(out) :: buffer
    integer, intent(out), optional :: stat

    call report(c_upload(queue%handle, yoke_int32, c_loc(values), size(values, kind=c_size_t), buffer%handle), stat)
  end subroutine

  subroutine upload_int64(queue, values, buffer, stat)
    class(yoke_queue), intent(in) :: queue
    integer(c_int64_t), intent(in), contiguous, target :: values(..)
    type(yoke_buffer), intent(out) :: buffer
    integer, intent(out), optional :: stat

    call report(c_upload(queue%handle, yoke_int64, c_loc(values), size(values, kind=c_size_t), buffer%handle), stat)
  end subroutine

  subroutine upload_float32(queue, values, buffer, stat)
    class(yoke_queue), intent(in) :: queue
    real(c_float), intent(in), contiguous, target :: values(..)
    type(yoke_buffer), intent(out) :: buffer
    integer, intent(out), optional :: stat

    call report(c_upload(queue%handle, yoke_float32, c_loc(values), size(values, kind=c_size_t), buffer%handle), stat)
  end subroutine

  subroutine upload_float64(queue, values, buffer, stat)
    class(yoke_queue), intent(in) :: queue
    real(c_double), intent(in), contiguous, target :: values(..)
    type(yoke_buffer), intent(out) :: buffer
    integer, intent(out), optional :: stat

    call report(c_upload(queue%handle, yoke_float64, c_loc(values), size(values, kind=c_size_t), buffer%handle), stat)
  end subroutine

  subroutine write_int32(queue, values, destination, stat)
    class(yoke_queue), intent(in) :: queue
    integer(c_int32_t), intent(in), contiguous, target :: values(..)
    type(yoke_buffer), intent(in) :: destination
    integer, intent(out), optional :: stat

    call report(c_write(queue%handle, yoke_int32, c_loc(values), size(values, kind=c_size_t), destination%handle), stat)
  end subroutine

  subroutine write_int64(queue, values, destination, stat)
    class(yoke_queue), intent(in) :: queue
    integer(c_int64_t), intent(in), contiguous, target :: values(..)
    type(yoke_buffer), intent(in) :: destination
    integer, intent(out), optional :: stat

    call report(c_write(queue%handle, yoke_int64, c_loc(values), size(values, kind=c_size_t), destination%handle), stat)
  end subroutine

  subroutine write_float32(queue, values, destination, stat)
    class(yoke_queue), intent(in) :: queue
    real(c_float), intent(in), contiguous, target :: values(..)
    type(yoke_buffer), intent(in) :: destination
    integer, intent(out), optional :: stat

    call report(c_write(queue%handle, yoke_float32, c_loc(values), size(values, kind=c_size_t), destination%handle), stat)
  end subroutine

  subroutine write_float64(queue, values, destination, stat)
    class(yoke_queue), intent(in) :: queue
    real(c_double), intent(in), contiguous, target :: values(..)
    type(yoke_buffer), intent(in) :: destination
    integer, intent(out), optional :: stat

    call report(c_write(queue%handle, yoke_float64, c_loc(values), size(values, kind=c_size_t), destination%handle), stat)
  end subroutine

  subroutine read_int32(queue, source, values, stat)
    class(yoke_queue), intent(in) :: queue
    type(yoke_buffer), intent(in) :: source
    integer(c_int32_t), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat

    call report(c_read(queue%handle, source%handle, yoke_int32, c_loc(values), size(values, kind=c_size_t)), stat)
  end subroutine

  subroutine read_int64(queue, source, values, stat)
    class(yoke_queue), intent(in) :: queue
    type(yoke_buffer), intent(in) :: source
    integer(c_int64_t), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat

    call report(c_read(queue%handle, source%handle, yoke_int64, c_loc(values), size(values, kind=c_size_t)), stat)
  end subroutine

  subroutine read_float32(queue, source, values, stat)
    class(yoke_queue), intent(in) :: queue
    type(yoke_buffer), intent(in) :: source
    real(c_float), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat

    call report(c_read(queue%handle, source%handle, yoke_float32, c_loc(values), size(values, kind=c_size_t)), stat)
  end subroutine

  subroutine read_float64(queue, source, values, stat)
    class(yoke_queue), intent(in) :: queue
    type(yoke_buffer), intent(in) :: source
    real(c_double), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat

    call report(c_read(queue%handle, source%handle, yoke_float64, c_loc(values), size(values, kind=c_size_t)), stat)
  end subroutine

end module
