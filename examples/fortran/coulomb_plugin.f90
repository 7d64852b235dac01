!> A plugin with one kernel: the potential of unit charges, at each of some points.
module coulomb_plugin
  use, intrinsic :: iso_c_binding
  use yoke
  implicit none

contains

  integer(c_int) function add_kernels(registry) bind(c, name='yoke_plugin_v1')
    type(c_ptr), value :: registry

    add_kernels = yoke_add_kernel(registry, 'demo.potential', [yoke_in, yoke_in, yoke_result] + yoke_float64, &
      cpu=potential_on_cpu, plan=plan_potential)
  end function

  !> Any client may call the kernel, so the plan checks everything that it relies on.
  recursive integer(c_int) function plan_potential(operands, plan, context) result(status) bind(c)
    type(yoke_operand), intent(in) :: operands(*)
    type(yoke_plan), intent(inout) :: plan
    type(c_ptr), value :: context

    status = yoke_ok
    if (any(mod(operands(1:2)%size, 3_c_size_t) /= 0)) status = yoke_fail(yoke_invalid_argument, 'a point has 3 numbers')
    plan%work = real(operands(1)%size, c_double)*operands(2)%size
    plan%max_threads = yoke_any_threads
    plan%result_size = operands(2)%size/3
  end function

  recursive integer(c_int) function potential_on_cpu(team, operands, context) result(status) bind(c)
    type(c_ptr), value :: team, context
    type(yoke_operand), intent(inout) :: operands(*)
    type(yoke_operand), target :: shared(3)

    shared = operands(1:3)
    status = yoke_parallel_for(team, operands(3)%size, some_points, c_loc(shared))
  end function

  recursive subroutine some_points(before, last, member, context) bind(c)
    integer(c_size_t), value :: before, last
    integer(c_int), value :: member
    type(c_ptr), value :: context
    type(yoke_operand), pointer :: operands(:)
    real(c_double), pointer :: charges(:, :), points(:, :), potential(:)
    integer(c_size_t) :: point, charge

    call c_f_pointer(context, operands, [3])
    call c_f_pointer(operands(1)%data, charges, [3_c_size_t, operands(1)%size/3])
    call c_f_pointer(operands(2)%data, points, [3_c_size_t, operands(2)%size/3])
    call c_f_pointer(operands(3)%data, potential, [operands(3)%size])
    do point = before + 1, last
      do charge = 1, size(charges, 2, c_size_t)
        potential(point) = potential(point) + 1/norm2(charges(:, charge) - points(:, point))
      end do
    end do
  end subroutine

end module
