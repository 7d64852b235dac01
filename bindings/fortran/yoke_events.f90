!> Events, which track the completion of tasks. Programs use the module `yoke`.
module yoke_events
  use yoke_c
  implicit none
  private
  public :: yoke_event, return_event

  type :: yoke_event
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: wait, ready, cancel, free
    !> Waits for the task, and copies its result into an allocatable array.
    generic :: result => result_int32, result_int64, result_float32, result_float64
    procedure, private :: result_int32, result_int64, result_float32, result_float64
  end type

contains

  !> Blocks until the task completes, and reports the task's status.
  subroutine wait(event, stat)
    class(yoke_event), intent(in) :: event
    integer, intent(out), optional :: stat

    call report(c_wait(event%handle), stat)
  end subroutine

  !> Returns whether the task has completed, successfully or not, after waiting at most `seconds` (0 by default).
  logical function ready(event, seconds, stat)
    class(yoke_event), intent(in) :: event
    real(c_double), intent(in), optional :: seconds
    integer, intent(out), optional :: stat
    real(c_double) :: timeout
    integer(c_int) :: ended

    timeout = 0
    if (present(seconds)) timeout = seconds
    ended = 0
    call report(c_wait_for(event%handle, timeout, ended), stat)
    ready = ended /= 0
  end function

  !> Cancels the task if it has not started, which sets `stopped`. A running task is only asked to stop.
  subroutine cancel(event, stopped, stat)
    class(yoke_event), intent(in) :: event
    logical, intent(out), optional :: stopped
    integer, intent(out), optional :: stat
    integer(c_int) :: in_time

    in_time = 0
    call report(c_cancel(event%handle, in_time), stat)
    if (present(stopped)) stopped = in_time /= 0
  end subroutine

  impure elemental subroutine free(event)
    class(yoke_event), intent(inout) :: event

    call c_event_free(event%handle)
    event%handle = c_null_ptr
  end subroutine

  !> Stores `handle` in `event`, freeing the handle that was there. If `event` is absent, frees `handle` instead.
  subroutine return_event(handle, event)
    type(c_ptr), intent(in) :: handle
    type(yoke_event), intent(inout), optional :: event

    if (present(event)) then
      call event%free()
      event%handle = handle
    else
      call c_event_free(handle)
    end if
  end subroutine

  subroutine result_int32(event, values, stat)
    class(yoke_event), intent(in) :: event
    integer(c_int32_t), allocatable, intent(out) :: values(:)
    integer, intent(out), optional :: stat
    integer(c_int32_t), pointer :: view(:)
    type(c_ptr) :: elements
    integer(c_size_t) :: count

    call report(c_result(event%handle, yoke_int32, elements, count), stat)
    allocate (values(count))
    if (count == 0) return
    call c_f_pointer(elements, view, [count])
    values(:) = view
  end subroutine

  subroutine result_int64(event, values, stat)
    class(yoke_event), intent(in) :: event
    integer(c_int64_t), allocatable, intent(out) :: values(:)
    integer, intent(out), optional :: stat
    integer(c_int64_t), pointer :: view(:)
    type(c_ptr) :: elements
    integer(c_size_t) :: count

    call report(c_result(event%handle, yoke_int64, elements, count), stat)
    allocate (values(count))
    if (count == 0) return
    call c_f_pointer(elements, view, [count])
    values(:) = view
  end subroutine

  subroutine result_float32(event, values, stat)
    class(yoke_event), intent(in) :: event
    real(c_float), allocatable, intent(out) :: values(:)
    integer, intent(out), optional :: stat
    real(c_float), pointer :: view(:)
    type(c_ptr) :: elements
    integer(c_size_t) :: count

    call report(c_result(event%handle, yoke_float32, elements, count), stat)
    allocate (values(count))
    if (count == 0) return
    call c_f_pointer(elements, view, [count])
    values(:) = view
  end subroutine

  subroutine result_float64(event, values, stat)
    class(yoke_event), intent(in) :: event
    real(c_double), allocatable, intent(out) :: values(:)
    integer, intent(out), optional :: stat
    real(c_double), pointer :: view(:)
    type(c_ptr) :: elements
    integer(c_size_t) :: count

    call report(c_result(event%handle, yoke_float64, elements, count), stat)
    allocate (values(count))
    if (count == 0) return
    call c_f_pointer(elements, view, [count])
    values(:) = view
  end subroutine

end module
