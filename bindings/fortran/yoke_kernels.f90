!> Types and procedures for writing kernels in Fortran. Programs use the module `yoke`.
module yoke_kernels
  use yoke_c
  implicit none
  private
  public :: yoke_operand, yoke_plan, yoke_any_threads, yoke_fail, yoke_add_kernel, yoke_load_plugin, yoke_parallel_for, &
    yoke_registration

  integer(c_size_t), parameter :: yoke_any_threads = huge(0_c_size_t)

  !> An argument as a kernel or its plan receives it. Use `c_f_pointer` to view it as an array. A plan gets `data` only
  !> for values and tables.
  type, bind(c) :: yoke_operand
    type(c_ptr) :: data
    integer(c_size_t) :: size
  end type

  !> The resources that a task needs; see `yoke_plan` in yoke.h.
  type, bind(c) :: yoke_plan
    real(c_double) :: work
    integer(c_size_t) :: max_threads, scratch_bytes, scratch_bytes_per_thread, result_size
  end type

  ! Many threads call these at once, so declare yours `recursive`, and give their variables no initial value.
  abstract interface
    integer(c_int) function plan_function(operands, plan, context) bind(c)
      import
      type(yoke_operand), intent(in) :: operands(*)
      type(yoke_plan), intent(inout) :: plan
      type(c_ptr), value :: context
    end function
    integer(c_int) function cpu_function(team, operands, context) bind(c)
      import
      type(c_ptr), value :: team, context
      type(yoke_operand), intent(inout) :: operands(*)
    end function
    !> Processes the elements `before + 1` to `last`. Members count from 0.
    subroutine piece_subroutine(before, last, member, context) bind(c)
      import
      integer(c_size_t), value :: before, last
      integer(c_int), value :: member
      type(c_ptr), value :: context
    end subroutine
    !> Adds kernels to `registry`. A shared library that defines one under the C name `yoke_plugin_v1` is a plugin.
    integer(c_int) function yoke_registration(registry) bind(c)
      import
      type(c_ptr), value :: registry
    end function
  end interface

contains

  !> Sets the calling thread's message and returns `status`. A plan, kernel or registration fails by returning this
  !> value.
  integer(c_int) function yoke_fail(status, message)
    integer(c_int), intent(in) :: status
    character(*), intent(in) :: message

    yoke_fail = c_fail(status, trim(message)//c_null_char)
  end function

  !> Registers a CPU kernel. Each parameter is a type, or a role plus a type, as in `yoke_in + yoke_float64`.
  integer(c_int) function yoke_add_kernel(registry, name, parameters, cpu, plan, context)
    type(c_ptr), intent(in) :: registry
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: parameters(:)
    procedure(cpu_function) :: cpu
    procedure(plan_function), optional :: plan
    type(c_ptr), intent(in), optional :: context
    type(c_funptr) :: plan_or_null
    type(c_ptr) :: context_or_null

    plan_or_null = c_null_funptr
    if (present(plan)) plan_or_null = c_funloc(plan)
    context_or_null = c_null_ptr
    if (present(context)) context_or_null = context
    yoke_add_kernel = c_add_kernel(registry, trim(name)//c_null_char, parameters, size(parameters, kind=c_size_t), &
      plan_or_null, c_funloc(cpu), context_or_null)
  end function

  integer(c_int) function yoke_load_plugin(registry, path)
    type(c_ptr), intent(in) :: registry
    character(*), intent(in) :: path

    yoke_load_plugin = c_load_plugin(registry, trim(path)//c_null_char)
  end function

  !> Splits `count` elements evenly over the team, calls `piece` on each non-empty range, and returns when all are done.
  integer(c_int) function yoke_parallel_for(team, count, piece, context)
    type(c_ptr), intent(in) :: team, context
    integer(c_size_t), intent(in) :: count
    procedure(piece_subroutine) :: piece

    yoke_parallel_for = c_parallel_for(team, count, c_funloc(piece), context)
  end function

end module
