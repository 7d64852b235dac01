!> The bind(c) interfaces to yoke.h, and helpers that the wrappers share. Programs use the module `yoke`.
module yoke_c
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none

  integer(c_int), parameter :: yoke_ok = 0, yoke_invalid_argument = 1, yoke_invalid_operation = 2, &
    yoke_out_of_memory = 3, yoke_task_failed = 4, yoke_cancelled = 5, yoke_bad_input = 6, yoke_io_error = 7, &
    yoke_device_lost = 8
  integer(c_int), parameter :: yoke_int32 = int(z'1000004'), yoke_int64 = int(z'1000008'), &
    yoke_float32 = int(z'3000004'), yoke_float64 = int(z'3000008')
  integer(c_int), parameter :: yoke_int8 = int(z'1000001'), yoke_int16 = int(z'1000002'), yoke_uint8 = int(z'2000001'), &
    yoke_uint16 = int(z'2000002'), yoke_uint32 = int(z'2000004'), yoke_uint64 = int(z'2000008'), &
    yoke_struct = int(z'4000000')
  integer(c_int), parameter :: yoke_in = int(z'10000000'), yoke_out = int(z'20000000'), &
    yoke_in_out = int(z'30000000'), yoke_table = int(z'40000000'), yoke_result = int(z'50000000')

  interface
    pure type(c_ptr) function c_message() bind(c, name='yoke_message')
      import
    end function
    pure integer(c_size_t) function c_length(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function c_fail(status, message) bind(c, name='yoke_fail')
      import
      integer(c_int), value :: status
      character(kind=c_char), intent(in) :: message(*)
    end function

    integer(c_int) function c_add_kernel(registry, name, parameters, count, plan, cpu, context) &
        bind(c, name='yoke_add_kernel')
      import
      type(c_ptr), value :: registry, context
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), intent(in) :: parameters(*)
      integer(c_size_t), value :: count
      type(c_funptr), value :: plan, cpu
    end function
    integer(c_int) function c_load_plugin(registry, path) bind(c, name='yoke_load_plugin')
      import
      type(c_ptr), value :: registry
      character(kind=c_char), intent(in) :: path(*)
    end function
    integer(c_int) function yoke_team_size(team) bind(c)
      import
      type(c_ptr), value :: team
    end function
    type(c_ptr) function yoke_team_scratch(team) bind(c)
      import
      type(c_ptr), value :: team
    end function
    type(c_ptr) function yoke_member_scratch(team, member) bind(c)
      import
      type(c_ptr), value :: team
      integer(c_int), value :: member
    end function
    integer(c_int) function yoke_team_status(team) bind(c)
      import
      type(c_ptr), value :: team
    end function
    integer(c_int) function c_parallel_for(team, count, piece, context) bind(c, name='yoke_parallel_for')
      import
      type(c_ptr), value :: team, context
      integer(c_size_t), value :: count
      type(c_funptr), value :: piece
    end function

    integer(c_int) function c_options_new(options) bind(c, name='yoke_options_new')
      import
      type(c_ptr), intent(out) :: options
    end function
    subroutine c_options_free(options) bind(c, name='yoke_options_free')
      import
      type(c_ptr), value :: options
    end subroutine
    type(c_ptr) function c_options_kernels(options) bind(c, name='yoke_options_kernels')
      import
      type(c_ptr), value :: options
    end function
    integer(c_int) function c_options_set(options, name, number) bind(c, name='yoke_options_set')
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: number
    end function
    integer(c_int) function c_options_set_text(options, name, text) bind(c, name='yoke_options_set_text')
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*), text(*)
    end function
    integer(c_int) function c_open(spec, options, device) bind(c, name='yoke_open')
      import
      character(kind=c_char), intent(in) :: spec(*)
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: device
    end function
    integer(c_int) function c_open_stream(device, stream) bind(c, name='yoke_open_stream')
      import
      type(c_ptr), value :: device
      type(c_ptr), intent(out) :: stream
    end function
    subroutine c_close(queue) bind(c, name='yoke_close')
      import
      type(c_ptr), value :: queue
    end subroutine

    integer(c_int) function c_wait(event) bind(c, name='yoke_wait')
      import
      type(c_ptr), value :: event
    end function
    integer(c_int) function c_wait_for(event, seconds, ended) bind(c, name='yoke_wait_for')
      import
      type(c_ptr), value :: event
      real(c_double), value :: seconds
      integer(c_int), intent(inout) :: ended
    end function
    integer(c_int) function c_result(event, element, elements, size) bind(c, name='yoke_result')
      import
      type(c_ptr), value :: event
      integer(c_int), value :: element
      type(c_ptr), intent(out) :: elements
      integer(c_size_t), intent(out) :: size
    end function
    integer(c_int) function c_cancel(event, stopped) bind(c, name='yoke_cancel')
      import
      type(c_ptr), value :: event
      integer(c_int), intent(inout) :: stopped
    end function
    integer(c_int) function c_mark(stream, event) bind(c, name='yoke_mark')
      import
      type(c_ptr), value :: stream
      type(c_ptr), intent(out) :: event
    end function
    subroutine c_event_free(event) bind(c, name='yoke_event_free')
      import
      type(c_ptr), value :: event
    end subroutine

    integer(c_int) function c_allocate(device, element, size, buffer) bind(c, name='yoke_allocate')
      import
      type(c_ptr), value :: device
      integer(c_int), value :: element
      integer(c_size_t), value :: size
      type(c_ptr), intent(out) :: buffer
    end function
    integer(c_int) function c_upload(device, element, elements, size, buffer) bind(c, name='yoke_upload')
      import
      type(c_ptr), value :: device, elements
      integer(c_int), value :: element
      integer(c_size_t), value :: size
      type(c_ptr), intent(out) :: buffer
    end function
    integer(c_int) function c_slice(whole, first, size, part) bind(c, name='yoke_slice')
      import
      type(c_ptr), value :: whole
      integer(c_size_t), value :: first, size
      type(c_ptr), intent(out) :: part
    end function
    pure integer(c_size_t) function c_buffer_size(buffer) bind(c, name='yoke_buffer_size')
      import
      type(c_ptr), value :: buffer
    end function
    subroutine c_buffer_free(buffer) bind(c, name='yoke_buffer_free')
      import
      type(c_ptr), value :: buffer
    end subroutine
    integer(c_int) function c_write(queue, element, elements, size, destination, event) bind(c, name='yoke_write')
      import
      type(c_ptr), value :: queue, elements, destination
      integer(c_int), value :: element
      integer(c_size_t), value :: size
      type(c_ptr), intent(out), optional :: event
    end function
    integer(c_int) function c_read(queue, source, element, elements, size) bind(c, name='yoke_read')
      import
      type(c_ptr), value :: queue, source, elements
      integer(c_int), value :: element
      integer(c_size_t), value :: size
    end function
    integer(c_int) function c_download(queue, source, event) bind(c, name='yoke_download')
      import
      type(c_ptr), value :: queue, source
      type(c_ptr), intent(out) :: event
    end function
    integer(c_int) function c_copy(queue, source, destination, event) bind(c, name='yoke_copy')
      import
      type(c_ptr), value :: queue, source, destination
      type(c_ptr), intent(out) :: event
    end function

    type(c_ptr) function c_task_new(kernel) bind(c, name='yoke_task_new')
      import
      character(kind=c_char), intent(in) :: kernel(*)
    end function
    subroutine c_task_add(task, element, elements, size) bind(c, name='yoke_task_add')
      import
      type(c_ptr), value :: task, elements
      integer(c_int), value :: element
      integer(c_size_t), value :: size
    end subroutine
    subroutine c_task_add_buffer(task, buffer) bind(c, name='yoke_task_add_buffer')
      import
      type(c_ptr), value :: task, buffer
    end subroutine
    subroutine c_task_threads(task, count) bind(c, name='yoke_task_threads')
      import
      type(c_ptr), value :: task
      integer(c_int), value :: count
    end subroutine
    subroutine c_task_priority(task, level) bind(c, name='yoke_task_priority')
      import
      type(c_ptr), value :: task
      integer(c_int), value :: level
    end subroutine
    subroutine c_task_after(task, event) bind(c, name='yoke_task_after')
      import
      type(c_ptr), value :: task, event
    end subroutine
    subroutine c_task_free(task) bind(c, name='yoke_task_free')
      import
      type(c_ptr), value :: task
    end subroutine
    integer(c_int) function c_submit(queue, task, event) bind(c, name='yoke_submit')
      import
      type(c_ptr), value :: queue, task
      type(c_ptr), intent(out) :: event
    end function
  end interface

contains

  !> Returns the message of the calling thread's latest failure. The result does not have a deferred length, because
  !> gfortran would share that length between threads.
  function yoke_message() result(message)
    character(len=c_length(c_message())) :: message
    character(kind=c_char), pointer :: letters(:)

    call c_f_pointer(c_message(), letters, [len(message)])
    if (len(message) > 0) message = transfer(letters, message)
  end function

  !> Fails with `yoke_invalid_argument`. The wrappers use it for negative numbers, which C would see as huge unsigned
  !> ones.
  integer(c_int) function refusal(message)
    character(*), intent(in) :: message

    refusal = c_fail(yoke_invalid_argument, trim(message)//c_null_char)
  end function

  !> Stores `status` in `stat`. If `stat` is absent, a failure stops the program, as it does in Fortran's own
  !> statements.
  subroutine report(status, stat)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat

    if (present(stat)) then
      stat = status
    else if (status /= yoke_ok) then
      write (error_unit, '(2a)') 'yoke: ', yoke_message()
      error stop 1
    end if
  end subroutine

end module
