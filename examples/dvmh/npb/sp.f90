! The NAS benchmark SP, "scalar pentadiagonal". Each time step factors the implicit operator by direction, as BT does.
! A change to characteristic variables then splits the system on each line into five scalar pentadiagonal ones.
!
!   gfortran -O3 sp.f90 -o sp && ./sp A

include 'report.inc'
include 'flow.inc'

! Gaussian elimination on a batch of lines. The first index of every array is the lane, that is the line.
!
! The unknowns are an entropy, three velocities and a pressure. Along axis d, the sum and the difference of the pressure
! and velocity d are sound waves, which travel at v + c and v - c. The other three unknowns travel with the flow at v.
! So there are three matrices, one for each speed.
module line_solver
  use flow
  implicit none

  integer, parameter :: upper_size = lanes * 2 * 3  ! Elimination leaves two diagonals of each matrix.
  ! Between split_waves and join_waves, the sound waves are in the places of velocity d and of the pressure.
  integer, parameter :: matrix_of(5, 3) = reshape([1, 2, 1, 1, 3,  1, 1, 2, 1, 3,  1, 1, 1, 2, 3], [5, 3])

contains

  ! Computes the three speeds along axis d, and as a fourth coefficient the diffusivity. All are in units of the mesh
  ! width and the time step.
  pure subroutine find_coefficients(d, state, coefficients)
    integer, intent(in) :: d
    real(dp), intent(in) :: state(lanes, 5)
    real(dp), intent(out) :: coefficients(lanes, 4)
    real(dp) :: volume, vd, c
    integer :: l

    do l = 1, lanes
      volume = 1 / state(l, 1)
      vd = state(l, 1 + d) * volume
      c = sqrt(gamma * (gamma - 1) * volume * (state(l, 5) - volume * sum(state(l, 2:4)**2) / 2))
      coefficients(l, 1) = tau / (2 * h) * vd
      coefficients(l, 2) = tau / (2 * h) * (vd + c)
      coefficients(l, 3) = tau / (2 * h) * (vd - c)
      coefficients(l, 4) = tau / h**2 * (eps(d) + kappa * mu * volume)
    end do
  end subroutine find_coefficients

  ! Replaces velocity d and the pressure by the two sound waves.
  pure subroutine split_waves(velocity, pressure)
    real(dp), intent(inout) :: velocity(lanes), pressure(lanes)
    real(dp) :: forward(lanes)

    forward = pressure + velocity
    pressure = pressure - velocity
    velocity = forward
  end subroutine split_waves

  ! Replaces the two sound waves by velocity d and the pressure.
  pure subroutine join_waves(forward, backward)
    real(dp), intent(inout) :: forward(lanes), backward(lanes)
    real(dp) :: pressure(lanes)

    pressure = (forward + backward) / 2
    forward = (forward - backward) / 2
    backward = pressure
  end subroutine join_waves

  ! Reduces the equations of point p to z(p) + upper(1) * z(p + 1) + upper(2) * z(p + 2) = y. It needs the coefficients
  ! around p, and the reduced equations of the points one and two places before p.
  pure subroutine eliminate(d, p, before, here, after, upper_2, upper_1, upper, y_2, y_1, y)
    integer, intent(in) :: d, p
    real(dp), intent(in) :: before(lanes, 4), here(lanes, 4), after(lanes, 4)
    real(dp), intent(in) :: upper_2(lanes, 2, 3), upper_1(lanes, 2, 3), y_2(lanes, 5), y_1(lanes, 5)
    real(dp), intent(out) :: upper(lanes, 2, 3)
    real(dp), intent(inout) :: y(lanes, 5)
    real(dp) :: w(-2:2), lower(lanes, 3), reciprocal(lanes, 3)
    integer :: l, m, s

    w = tau * dissipation(p, :)
    do l = 1, lanes
      do s = 1, 3
        lower(l, s) = w(-1) - before(l, s) - before(l, 4) - w(-2) * upper_2(l, 1, s)
        reciprocal(l, s) = 1 / (1 + w(0) + 2 * here(l, 4) - w(-2) * upper_2(l, 2, s) - lower(l, s) * upper_1(l, 1, s))
        upper(l, 1, s) = reciprocal(l, s) * (w(1) + after(l, s) - after(l, 4) - lower(l, s) * upper_1(l, 2, s))
        upper(l, 2, s) = reciprocal(l, s) * w(2)
      end do
    end do
    do l = 1, lanes
      do m = 1, 5
        s = matrix_of(m, d)
        y(l, m) = reciprocal(l, s) * (y(l, m) - w(-2) * y_2(l, m) - lower(l, s) * y_1(l, m))
      end do
    end do
  end subroutine eliminate

  ! Solves the reduced equations of one point, given the solutions one and two places after it.
  pure subroutine substitute(d, upper, z_2, z_1, y)
    integer, intent(in) :: d
    real(dp), intent(in) :: upper(lanes, 2, 3), z_2(lanes, 5), z_1(lanes, 5)
    real(dp), intent(inout) :: y(lanes, 5)
    integer :: l, m, s

    do l = 1, lanes
      do m = 1, 5
        s = matrix_of(m, d)
        y(l, m) = y(l, m) - upper(l, 2, s) * z_2(l, m) - upper(l, 1, s) * z_1(l, m)
      end do
    end do
  end subroutine substitute

  ! Replaces the right-hand sides y of a batch of lines along axis d by the solutions. The array upper is work space.
  pure subroutine solve_lines(d, states, y, upper)
    integer, intent(in) :: d
    real(dp), intent(in) :: states(lanes, 5, 0:max_n - 1)
    real(dp), intent(inout) :: y(lanes, 5, -1:max_n)
    real(dp), intent(out) :: upper(upper_size, -1:max_n)
    real(dp) :: coefficients(lanes, 4, 0:max_n - 1)
    integer :: p

    do p = 0, n - 1
      call find_coefficients(d, states(:, :, p), coefficients(:, :, p))
      call split_waves(y(:, 1 + d, p), y(:, 5, p))
    end do
    upper(:, -1:0) = 0
    y(:, :, -1) = 0
    do p = 1, n - 2
      call eliminate(d, p, coefficients(:, :, p - 1), coefficients(:, :, p), coefficients(:, :, p + 1), &
                     upper(:, p - 2), upper(:, p - 1), upper(:, p), y(:, :, p - 2), y(:, :, p - 1), y(:, :, p))
    end do
    do p = n - 3, 1, -1
      call substitute(d, upper(:, p), y(:, :, p + 2), y(:, :, p + 1), y(:, :, p))
    end do
    do p = 1, n - 2
      call join_waves(y(:, 1 + d, p), y(:, 5, p))
    end do
  end subroutine solve_lines

end module line_solver

include 'lines.inc'

module time_stepping
  use flow
  use line_solver
  use line_batches
  implicit none

contains

  ! Changes the residuals y of a row from density, momenta and energy to entropy, velocities and pressure.
  pure subroutine to_characteristic(row, y)
    real(dp), intent(in) :: row(-1:row_end, 5)
    real(dp), intent(inout) :: y(-1:row_end, 5)
    real(dp) :: volume, v(3), kinetic, slowness, pressure
    integer :: i

    do i = 1, n - 2
      volume = 1 / row(i, 1)
      v = row(i, 2:4) * volume
      kinetic = (v(1)**2 + v(2)**2 + v(3)**2) / 2
      slowness = 1 / sqrt(gamma * (gamma - 1) * (row(i, 5) * volume - kinetic))
      pressure = (gamma - 1) * (kinetic * y(i, 1) - dot_product(v, y(i, 2:4)) + y(i, 5))
      y(i, 2:4) = (y(i, 2:4) - y(i, 1) * v) * volume
      y(i, 1) = y(i, 1) - pressure * slowness**2
      y(i, 5) = pressure * volume * slowness
    end do
  end subroutine to_characteristic

  ! Changes the corrections z of a row back to density, momenta and energy, and adds them to the row. The solve along z
  ! has left its two sound waves in places 4 and 5.
  pure subroutine add_characteristic(z, row)
    real(dp), intent(in) :: z(-1:row_end, 5)
    real(dp), intent(inout) :: row(-1:row_end, 5)
    real(dp) :: rho, v(3), kinetic, c, w(3), pressure, density
    integer :: i

    do i = 1, n - 2
      rho = row(i, 1)
      v = row(i, 2:4) * (1 / rho)
      kinetic = (v(1)**2 + v(2)**2 + v(3)**2) / 2
      c = sqrt(gamma * (gamma - 1) * (row(i, 5) * (1 / rho) - kinetic))
      w(1:2) = z(i, 2:3)
      w(3) = (z(i, 4) - z(i, 5)) / 2
      pressure = (z(i, 4) + z(i, 5)) / 2
      density = z(i, 1) + rho * pressure / c
      row(i, 1) = rho + density
      row(i, 2:4) = row(i, 2:4) + density * v + rho * w
      row(i, 5) = row(i, 5) + kinetic * density + rho * (dot_product(v, w) + c * pressure * (1 / (gamma - 1)))
    end do
  end subroutine add_characteristic

  ! The lines along z cross the ranks, so ACROSS runs the elimination and the back substitution as pipelines.
  subroutine solve_along_z()
    real(dp), dimension(lanes, 5, max_batches) :: states, y_2, y_1, y
    real(dp) :: coefficients(lanes, 4, -1:1, max_batches)
    integer :: b, side, j, k

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON rhs(*, *, j, k), PRIVATE(b, side, states, coefficients, y_2, y_1, y), SHADOW_RENEW(u), &
    !DVM$&  ACROSS(rhs(0:0, 0:0, 0:0, 2:0), upper_z(0:0, 0:0, 0:0, 2:0))
    do k = 1, n - 2
      do j = 1, n - 2
        do side = -1, 1
          call row_to_batches(u(:, :, j, k + side), states)
          do b = 1, batches
            call find_coefficients(3, states(:, :, b), coefficients(:, :, side, b))
          end do
        end do
        call row_to_batches(rhs(:, :, j, max(k - 2, 0)), y_2)
        call row_to_batches(rhs(:, :, j, k - 1), y_1)
        call row_to_batches(rhs(:, :, j, k), y)
        do b = 1, batches
          call split_waves(y(:, 4, b), y(:, 5, b))
          call eliminate(3, k, coefficients(:, :, -1, b), coefficients(:, :, 0, b), coefficients(:, :, 1, b), &
                         upper_z(:, b, j, max(k - 2, 0)), upper_z(:, b, j, k - 1), upper_z(:, b, j, k), &
                         y_2(:, :, b), y_1(:, :, b), y(:, :, b))
        end do
        call batches_to_row(y, rhs(:, :, j, k))
      end do
    end do

    !DVM$ PARALLEL (k, j) ON rhs(*, *, j, k), PRIVATE(b, y_2, y_1, y), ACROSS(rhs(0:0, 0:0, 0:0, 0:2))
    do k = n - 3, 1, -1
      do j = 1, n - 2
        call row_to_batches(rhs(:, :, j, k + 2), y_2)
        call row_to_batches(rhs(:, :, j, k + 1), y_1)
        call row_to_batches(rhs(:, :, j, k), y)
        do b = 1, batches
          call substitute(3, upper_z(:, b, j, k), y_2(:, :, b), y_1(:, :, b), y(:, :, b))
        end do
        call batches_to_row(y, rhs(:, :, j, k))
      end do
    end do
    !DVM$ END REGION
  end subroutine solve_along_z

  subroutine advance()
    integer :: j, k

    call compute_residual(tau)
    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON rhs(*, *, j, k)
    do k = 1, n - 2
      do j = 1, n - 2
        call to_characteristic(u(:, :, j, k), rhs(:, :, j, k))
      end do
    end do
    !DVM$ END REGION

    call solve_along_x()
    call solve_along_y()
    call solve_along_z()

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON u(*, *, j, k)
    do k = 1, n - 2
      do j = 1, n - 2
        call add_characteristic(rhs(:, :, j, k), u(:, :, j, k))
      end do
    end do
    !DVM$ END REGION
  end subroutine advance

end module time_stepping

program sp
  use benchmark_report
  use time_stepping
  implicit none

  integer, parameter :: points(5) = [12, 36, 64, 102, 162], steps(5) = [100, 400, 400, 400, 400]
  real(dp), parameter :: time_steps(5) = [0.015d0, 0.0015d0, 0.0015d0, 0.001d0, 0.00067d0]
  ! Each class has a line of residual norms and a line of error norms.
  real(dp), parameter :: references(10, 5) = reshape([ &
    2.747031545134d-2, 1.036074670529d-2, 1.623574506510d-2, 1.584055722446d-2, 3.484904060936d-2, &
    2.728925855738d-5, 1.036444664084d-5, 1.615479828717d-5, 1.575070499448d-5, 3.417766618339d-5, &
    1.893253733584d-3, 1.717075447775d-4, 2.778153350936d-4, 2.887475409984d-4, 3.143611161242d-3, &
    7.542088599534d-5, 6.512852253086d-6, 1.049092285688d-5, 1.128838671535d-5, 1.212845639773d-4, &
    2.479982239930d0, 1.127633796437d0, 1.502897788877d0, 1.421781621170d0, 2.129211303514d0, &
    1.090014029782d-4, 3.734395176928d-5, 5.009278540654d-5, 4.767109393953d-5, 1.362161339921d-4, &
    6.903293579998d1, 3.095134488084d1, 4.103336647017d1, 3.864769009604d1, 5.643482272596d1, &
    9.810006190188d-3, 1.022827905670d-3, 1.720597911692d-3, 1.694479428231d-3, 1.847456263981d-2, &
    5.881691581829d2, 2.454417603569d2, 3.293829191851d2, 3.081924971891d2, 4.597223799176d2, &
    2.598120500183d-1, 2.590888922315d-2, 5.132886416320d-2, 4.806073419454d-2, 5.483377491301d-1], [10, 5])
  real(dp) :: residual_norms(5), error_norms(5), start, seconds, operations
  integer :: class_number, step

  class_number = chosen_class()
  call set_up_flow(points(class_number), time_steps(class_number))
  call set_up_lines()

  ! One step warms up the machine before the clock starts.
  call advance()
  call set_initial_state()

  start = wall_time()
  do step = 1, steps(class_number)
    call advance()
  end do
  seconds = wall_time() - start

  call compute_residual(1d0)
  call measure_rhs(residual_norms)
  call measure_error(error_norms)
  operations = steps(class_number) * (881.174d0 * n**3 - 4683.91d0 * n**2 + 11484.5d0 * n - 19272.4d0)
  call report('SP', class_number, seconds, operations, [residual_norms, error_norms], references(:, class_number))
end program sp
