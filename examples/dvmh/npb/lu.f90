! The NAS benchmark LU, "lower-upper". Each time step is one sweep of symmetric successive over-relaxation: up through
! the grid with the lower triangle of the implicit operator, then down with the upper one. A point needs the new values
! of its neighbours behind it, so ACROSS runs each sweep as a wavefront of rows.
!
!   gfortran -O3 lu.f90 -o lu && ./lu A

include 'report.inc'
include 'flow.inc'

! The relaxation of one row. No 5 by 5 block is ever formed. The product of a Jacobian and a vector is the change of the
! flux when the state changes by that vector, and that takes less arithmetic.
module row_relaxation
  use flow
  implicit none
  private
  public :: omega, relax_row

  real(dp), parameter :: omega = 1.2d0

contains

  ! Subtracts omega * M * z from t. The state and z belong to the neighbour on one side along axis d, -1 or 1, and M is
  ! the block that couples a point to that neighbour. Names that begin with d_ are changes caused by z.
  pure subroutine subtract_neighbour(d, side, state, z, t)
    integer, value :: d, side  ! VALUE lets gfortran specialise and inline each call.
    real(dp), intent(in) :: state(5), z(5)
    real(dp), intent(inout) :: t(5)
    real(dp) :: convective, diffusive, viscous, volume, v(3), vd, kinetic, pressure, d_v(3), d_vd, d_pressure

    convective = -omega * tau * side / (2 * h)
    diffusive = omega * tau / h**2
    viscous = mu * diffusive

    volume = 1 / state(1)
    v = state(2:4) * volume
    vd = v(d)
    kinetic = (v(1)**2 + v(2)**2 + v(3)**2) / 2
    pressure = (gamma - 1) * (state(5) - state(1) * kinetic)
    d_v = (z(2:4) - v * z(1)) * volume
    d_vd = d_v(d)
    d_pressure = (gamma - 1) * (kinetic * z(1) - dot_product(v, z(2:4)) + z(5))

    t = t + (convective * vd + diffusive * eps(d)) * z + convective * state * d_vd
    t(2:4) = t(2:4) + viscous * d_v
    t(1 + d) = t(1 + d) + convective * d_pressure + viscous / 3 * d_vd
    t(5) = t(5) + convective * vd * d_pressure + (convective * pressure + viscous / 3 * vd) * d_vd &
           + viscous * ((1 - kappa) * dot_product(v, d_v) + kappa * volume * (z(5) - state(5) * volume * z(1)))
  end subroutine subtract_neighbour

  ! Multiplies t by the inverse of a point's diagonal block, which is lower triangular.
  pure subroutine divide_by_diagonal(state, t)
    real(dp), intent(in) :: state(5)
    real(dp), intent(inout) :: t(5)
    real(dp) :: diagonal, volume, v(3), nu, friction, conduction

    diagonal = 1 + 2 * tau / h**2 * sum(eps)
    volume = 1 / state(1)
    v = state(2:4) * volume
    nu = 2 * tau / h**2 * mu * volume
    friction = 10d0 / 3 * nu
    conduction = 3 * kappa * nu
    t(1) = t(1) * (1 / diagonal)
    t(2:4) = (t(2:4) + friction * v * t(1)) * (1 / (diagonal + friction))
    t(5) = (t(5) + conduction * state(5) * volume * t(1) &
            - (friction - conduction) * dot_product(v, t(2:4) - v * t(1))) * (1 / (diagonal + conduction))
  end subroutine divide_by_diagonal

  ! Relaxes the row y, whose states are in row. The side is -1 on the way up and 1 on the way down. The other arguments
  ! are the states and the new values of the rows on that side along y and along z.
  pure subroutine relax_row(side, row, y, row_y, z_y, row_z, z_z)
    integer, intent(in) :: side
    real(dp), dimension(-1:row_end, 5), intent(in) :: row, row_y, z_y, row_z, z_z
    real(dp), intent(inout) :: y(-1:row_end, 5)
    real(dp) :: known(max_n, 5), state(5), z(5), t(5)
    integer :: i

    ! The other two rows are finished, so this loop vectorises.
    do i = 1, n - 2
      t = merge(1, 0, side < 0) * y(i, :)
      state = row_y(i, :)
      z = z_y(i, :)
      call subtract_neighbour(2, side, state, z, t)
      state = row_z(i, :)
      z = z_z(i, :)
      call subtract_neighbour(3, side, state, z, t)
      known(i, :) = t
    end do

    ! Along the row, each point needs the new value z of the point before it.
    z = 0
    do i = merge(1, n - 2, side < 0), merge(n - 2, 1, side < 0), -side
      t = known(i, :)
      state = row(i + side, :)
      call subtract_neighbour(1, side, state, z, t)
      state = row(i, :)
      call divide_by_diagonal(state, t)
      z = t
      if (side > 0) z = z + y(i, :)
      y(i, :) = z
    end do
  end subroutine relax_row

end module row_relaxation

module time_stepping
  use flow
  use row_relaxation
  implicit none

contains

  ! Turns the residual in rhs, already multiplied by the time step, into a correction, and adds that to u.
  subroutine advance()
    integer :: j, k

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON rhs(*, *, j, k), SHADOW_RENEW(u), ACROSS(rhs(0:0, 0:0, 1:0, 1:0))
    do k = 1, n - 2
      do j = 1, n - 2
        call relax_row(-1, u(:, :, j, k), rhs(:, :, j, k), &
                       u(:, :, j - 1, k), rhs(:, :, j - 1, k), u(:, :, j, k - 1), rhs(:, :, j, k - 1))
      end do
    end do

    !DVM$ PARALLEL (k, j) ON rhs(*, *, j, k), ACROSS(rhs(0:0, 0:0, 0:1, 0:1))
    do k = n - 2, 1, -1
      do j = n - 2, 1, -1
        call relax_row(1, u(:, :, j, k), rhs(:, :, j, k), &
                       u(:, :, j + 1, k), rhs(:, :, j + 1, k), u(:, :, j, k + 1), rhs(:, :, j, k + 1))
      end do
    end do
    !DVM$ END REGION
    call add_correction(1 / (omega * (2 - omega)))
  end subroutine advance

  ! Integrates the pressure over the six faces of a box inside the grid, by the trapezoidal rule.
  subroutine integrate_pressure(integral)
    real(dp), intent(out) :: integral
    real(dp) :: pressure
    integer :: faces, i, j, k

    integral = 0
    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON u(*, *, j, k), PRIVATE(i, faces, pressure), REDUCTION(SUM(integral))
    do k = 2, n - 2
      do j = 1, n - 3
        do i = 1, n - 2
          ! A point counts once for each face that it lies on, with half the weight for each other one.
          faces = merge(1, 0, i == 1 .or. i == n - 2) + merge(1, 0, j == 1 .or. j == n - 3) &
                  + merge(1, 0, k == 2 .or. k == n - 2)
          pressure = (gamma - 1) * (u(i, 5, j, k) - sum(u(i, 2:4, j, k)**2) / (2 * u(i, 1, j, k)))
          integral = integral + faces * 0.5d0**(faces - 1) * h**2 * pressure
        end do
      end do
    end do
    !DVM$ END REGION
  end subroutine integrate_pressure

end module time_stepping

program lu
  use benchmark_report
  use time_stepping
  implicit none

  integer, parameter :: points(5) = [12, 33, 64, 102, 162], steps(5) = [50, 300, 250, 250, 250]
  real(dp), parameter :: time_steps(5) = [0.5d0, 0.0015d0, 2d0, 2d0, 2d0]
  ! Each class has a line of residual norms and a line of error norms.
  real(dp), parameter :: references(10, 5) = reshape([ &
    1.619634321098d-2, 2.197674516482d-3, 1.517992765340d-3, 1.502958443599d-3, 3.426407315590d-2, &
    6.422331995796d-4, 8.414434204735d-5, 5.858826961649d-5, 5.847422259516d-5, 1.310334791411d-3, &
    1.236511638192d1, 1.317228477799d0, 2.550120713095d0, 2.326187750252d0, 2.826799444189d1, &
    4.867877144216d-1, 5.064652880982d-2, 9.281818101960d-2, 8.570126542733d-2, 1.084277417792d0, &
    7.790210760669d2, 6.340276525969d1, 1.949924972729d2, 1.784530116042d2, 1.838476034946d3, &
    2.996408568547d1, 2.819457636500d0, 7.347341269877d0, 6.713922568778d0, 7.071531568839d1, &
    3.553267296998d3, 2.621475079531d2, 8.833372185095d2, 7.781277473943d2, 7.308796959255d3, &
    1.140117638021d2, 8.109896365542d0, 2.848059731770d1, 2.590539456783d1, 2.605490750486d2, &
    1.037669803235d4, 8.922124588010d2, 2.562388145827d3, 2.191943438578d3, 1.780780572611d4, &
    2.159863997169d2, 1.557895592399d1, 5.413188630772d1, 4.822626431540d1, 4.559029100433d2], [10, 5])
  real(dp), parameter :: reference_integrals(5) = [ &
    7.841892886594d0, 1.161399311023d1, 2.603092560489d1, 4.788716270331d1, 6.664045535722d1]
  real(dp) :: correction_norms(5), residual_norms(5), error_norms(5), integral, start, seconds, operations
  integer :: class_number, step

  class_number = chosen_class()
  call set_up_flow(points(class_number), time_steps(class_number))

  ! One step warms up the machine before the clock starts.
  call compute_residual(tau)
  call advance()
  call set_initial_state()
  call compute_residual(tau)

  start = wall_time()
  do step = 1, steps(class_number)
    call advance()
    ! The benchmark times the norm of the last correction, but does not check it.
    if (step == steps(class_number)) call measure_rhs(correction_norms)
    call compute_residual(tau)
  end do
  call measure_rhs(residual_norms)
  seconds = wall_time() - start

  call measure_error(error_norms)
  call integrate_pressure(integral)
  operations = steps(class_number) * (1984.77d0 * n**3 - 10923.3d0 * n**2 + 27770.9d0 * n - 144010)
  call report('LU', class_number, seconds, operations, [residual_norms / tau, error_norms, integral], &
              [references(:, class_number), reference_integrals(class_number)])
end program lu
