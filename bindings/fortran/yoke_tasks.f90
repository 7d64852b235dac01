!> Buffers, and the tasks that take them. Programs use the module `yoke`.
module yoke_tasks
  use yoke_c
  use yoke_events
  implicit none
  private
  public :: yoke_buffer, yoke_task

  !> A handle to an array in a device's memory. Copies of this value are the same handle, so free only one of them.
  type :: yoke_buffer
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: size => buffer_size
    !> Creates a new handle to the elements `first:last` of the same memory, counted from 1.
    generic :: slice => slice_size32, slice_size64
    procedure, private :: slice_size32, slice_size64
    procedure :: free
  end type

  !> A kernel's name with its arguments, in order. `submit` reports any error in building the task, and frees it.
  type :: yoke_task
    type(c_ptr) :: handle = c_null_ptr
  contains
    !> Appends an argument: a buffer, or a copy of a value or of an array of any rank.
    generic :: add => add_buffer, add_int32, add_int64, add_float32, add_float64, add_any
    procedure, private :: add_buffer, add_int32, add_int64, add_float32, add_float64, add_any
    procedure :: after
    !> Frees a task that was never submitted.
    procedure :: free => free_task
  end type

  interface yoke_task
    module procedure new_task
  end interface

contains

  pure integer(c_size_t) function buffer_size(buffer)
    class(yoke_buffer), intent(in) :: buffer

    buffer_size = c_buffer_size(buffer%handle)
  end function

  subroutine slice_size32(whole, first, last, part, stat)
    class(yoke_buffer), intent(in) :: whole
    integer(c_int32_t), intent(in) :: first, last
    type(yoke_buffer), intent(out) :: part
    integer, intent(out), optional :: stat

    call slice_size64(whole, int(first, c_int64_t), int(last, c_int64_t), part, stat)
  end subroutine

  subroutine slice_size64(whole, first, last, part, stat)
    class(yoke_buffer), intent(in) :: whole
    integer(c_int64_t), intent(in) :: first, last
    type(yoke_buffer), intent(out) :: part
    integer, intent(out), optional :: stat
    character(100) :: message

    if (last < first) then
      call report(c_slice(whole%handle, 0_c_size_t, 0_c_size_t, part%handle), stat)
    else if (first >= 1 .and. last <= whole%size()) then
      call report(c_slice(whole%handle, first - 1, last - first + 1, part%handle), stat)
    else
      write (message, '(3(a, i0))') 'the slice ', first, ':', last, ' is not within 1:', whole%size()
      call report(refusal(message), stat)
    end if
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

  !> Makes the task wait for `event`, which may belong to any device. If that event fails, so does the task.
  subroutine after(task, event)
    class(yoke_task), intent(inout) :: task
    type(yoke_event), intent(in) :: event

    call c_task_after(task%handle, event%handle)
  end subroutine

  subroutine free_task(task)
    class(yoke_task), intent(inout) :: task

    call c_task_free(task%handle)
    task%handle = c_null_ptr
  end subroutine

  !> Appends an argument of any other type. For example, for double-precision complex numbers:
  !> `call task%add(yoke_struct + 16, c_loc(numbers), size(numbers))`.
  subroutine add_any(task, element, address, count)
    class(yoke_task), intent(inout) :: task
    integer(c_int), intent(in) :: element
    type(c_ptr), intent(in) :: address
    integer, intent(in) :: count

    call c_task_add(task%handle, element, address, int(count, c_size_t))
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
