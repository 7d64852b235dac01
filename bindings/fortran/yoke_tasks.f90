!> Buffers, and the tasks that take them. Programs use the module `yoke`.
module yoke_tasks
  use yoke_c
  use yoke_events
  implicit none
  private
  public :: yoke_buffer, yoke_task

  !> Device memory. Copies of this value are one handle, which is freed once.
  type :: yoke_buffer
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: size => buffer_size
    procedure :: slice, free
  end type

  !> A kernel's name with its arguments, in order. A mistake in making one shows when it is submitted, which also frees it.
  type :: yoke_task
    type(c_ptr) :: handle = c_null_ptr
  contains
    !> Adds a buffer, or a copy of a value or an array of any rank.
    generic :: add => add_buffer, add_int32, add_int64, add_float32, add_float64
    procedure, private :: add_buffer, add_int32, add_int64, add_float32, add_float64
    procedure :: after
  end type

  interface yoke_task
    module procedure new_task
  end interface

contains

  pure integer(c_size_t) function buffer_size(buffer)
    class(yoke_buffer), intent(in) :: buffer

    buffer_size = c_buffer_size(buffer%handle)
  end function

  !> Another handle, to the elements `first:last`, counted from 1.
  subroutine slice(whole, first, last, part, stat)
    class(yoke_buffer), intent(in) :: whole
    integer, intent(in) :: first, last
    type(yoke_buffer), intent(out) :: part
    integer, intent(out), optional :: stat
    integer(c_size_t) :: before

    before = first - 1_c_size_t
    call report(c_slice(whole%handle, before, max(last - before, 0_c_size_t), part%handle), stat)
  end subroutine

  impure elemental subroutine free(buffer)
    class(yoke_buffer), intent(inout) :: buffer

    call c_buffer_free(buffer%handle)
    buffer%handle = c_null_ptr
  end subroutine

  type(yoke_task) function new_task(kernel, threads, priority) result(task)
    character(*), intent(in) :: kernel
    integer, intent(in), optional :: threads, priority

    task%handle = c_task_new(trim(kernel)//c_null_char)
    if (present(threads)) call c_task_threads(task%handle, int(threads, c_int))
    if (present(priority)) call c_task_priority(task%handle, int(priority, c_int))
  end function

  !> Starts after `event`, of any device, and fails if that does.
  subroutine after(task, event)
    class(yoke_task), intent(inout) :: task
    type(yoke_event), intent(in) :: event

    call c_task_after(task%handle, event%handle)
  end subroutine

  subroutine add_buffer(task, buffer)
    class(yoke_task), intent(inout) :: task
    type(yoke_buffer), intent(in) :: buffer

    call c_task_add_buffer(task%handle, buffer%handle)
  end subroutine

  subroutine add_int32(task, values)
    class(yoke_task), intent(inout) :: task
    integer(c_int32_t), intent(in), contiguous, target :: values(..)

    call c_task_add(task%handle, yoke_int32, c_loc(values), size(values, kind=c_size_t))
  end subroutine

  subroutine add_int64(task, values)
    class(yoke_task), intent(inout) :: task
    integer(c_int64_t), intent(in), contiguous, target :: values(..)

    call c_task_add(task%handle, yoke_int64, c_loc(values), size(values, kind=c_size_t))
  end subroutine

  subroutine add_float32(task, values)
    class(yoke_task), intent(inout) :: task
    real(c_float), intent(in), contiguous, target :: values(..)

    call c_task_add(task%handle, yoke_float32, c_loc(values), size(values, kind=c_size_t))
  end subroutine

  subroutine add_float64(task, values)
    class(yoke_task), intent(inout) :: task
    real(c_double), intent(in), contiguous, target :: values(..)

    call c_task_add(task%handle, yoke_float64, c_loc(values), size(values, kind=c_size_t))
  end subroutine

end module
