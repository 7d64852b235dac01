! The NAS benchmark BT, "block tridiagonal". Each time step factors the implicit operator by direction, and solves a
! tridiagonal system of 5 by 5 blocks on every line along x, then y, then z.
!
!   gfortran -O3 bt.f90 -o bt && ./bt A

include 'report.inc'
include 'flow.inc'

! Block Gaussian elimination on a batch of lines. The first index of every array is the lane, that is the line. Each
! loop over the lanes holds the arithmetic of one line, and the compiler turns it into vector instructions.
module line_solver
  use flow
  implicit none

  integer, parameter :: upper_size = lanes * 5 * 5  ! Elimination leaves one block at each point of each line.

contains

  ! Sets a to shift * I + convective * A + diffusive * N. Here A is the Jacobian of the convective flux along axis d,
  ! and N is that of the viscous potential with its second-order dissipation.
  pure subroutine set_block(d, shift, convective, diffusive, state, a)
    integer, intent(in) :: d
    real(dp), intent(in) :: shift, convective, diffusive, state(lanes, 5)
    real(dp), intent(out) :: a(lanes, 5, 5)
    real(dp), parameter :: g = gamma - 1
    real(dp) :: e(3), stress(3), diagonal, volume, v(3), vd, kinetic, energy, enthalpy, nu, b(3)
    integer :: l, c

    ! The weights go into e and vd, one of which is in every term of A, and into nu, which is in every viscous term.
    e = convective * axis(:, d)
    stress = 1 + axis(:, d) * (1d0 / 3)
    diagonal = shift + diffusive * eps(d)
    do l = 1, lanes
      volume = 1 / state(l, 1)
      v = state(l, 2:4) * volume
      vd = convective * state(l, 1 + d) * volume
      kinetic = (v(1)**2 + v(2)**2 + v(3)**2) / 2
      energy = state(l, 5) * volume
      enthalpy = gamma * energy - g * kinetic
      nu = diffusive * mu * volume
      b = (stress - kappa) * v

      a(l, 1, 1) = diagonal
      a(l, 2:4, 1) = g * kinetic * e - (vd + nu * stress) * v
      a(l, 5, 1) = vd * (g * kinetic - enthalpy) - nu * (dot_product(b, v) + kappa * energy)
      do c = 1, 3
        a(l, 1, 1 + c) = e(c)
        a(l, 2:4, 1 + c) = v * e(c) - g * e * v(c)
        a(l, 1 + c, 1 + c) = a(l, 1 + c, 1 + c) + diagonal + vd + nu * stress(c)
        a(l, 5, 1 + c) = enthalpy * e(c) - g * vd * v(c) + nu * b(c)
      end do
      a(l, 1, 5) = 0
      a(l, 2:4, 5) = g * e
      a(l, 5, 5) = diagonal + gamma * vd + nu * kappa
    end do
  end subroutine set_block

  ! Subtracts the product of the block a and the vector x from y.
  pure subroutine subtract_product(a, x, y)
    real(dp), intent(in) :: a(lanes, 5, 5), x(lanes, 5)
    real(dp), intent(inout) :: y(lanes, 5)
    integer :: l, c

    do l = 1, lanes
      do c = 1, 5
        y(l, :) = y(l, :) - a(l, :, c) * x(l, c)
      end do
    end do
  end subroutine subtract_product

  ! Replaces a block by its LU factors, with the reciprocals of the pivots on the diagonal. No rows need exchanging.
  pure subroutine factorise(a)
    real(dp), intent(inout) :: a(lanes, 5, 5)
    integer :: l, p, r, c

    do l = 1, lanes
      !GCC$ UNROLL 5
      do p = 1, 5
        a(l, p, p) = 1 / a(l, p, p)
        !GCC$ UNROLL 5
        do r = p + 1, 5
          a(l, r, p) = a(l, r, p) * a(l, p, p)
          !GCC$ UNROLL 5
          do c = p + 1, 5
            a(l, r, c) = a(l, r, c) - a(l, r, p) * a(l, p, c)
          end do
        end do
      end do
    end do
  end subroutine factorise

  ! Multiplies y by the inverse of the block whose LU factors are in a.
  pure subroutine divide(a, y)
    real(dp), intent(in) :: a(lanes, 5, 5)
    real(dp), intent(inout) :: y(lanes, 5)
    integer :: l, r, c

    do l = 1, lanes
      !GCC$ UNROLL 5
      do r = 2, 5
        !GCC$ UNROLL 5
        do c = 1, r - 1
          y(l, r) = y(l, r) - a(l, r, c) * y(l, c)
        end do
      end do
      !GCC$ UNROLL 5
      do r = 5, 1, -1
        !GCC$ UNROLL 5
        do c = 5, r + 1, -1
          y(l, r) = y(l, r) - a(l, r, c) * y(l, c)
        end do
        y(l, r) = y(l, r) * a(l, r, r)
      end do
    end do
  end subroutine divide

  ! Reduces the equation of one point to z + upper * z_after = y, given the reduced equation of the point before it.
  ! Each block is evaluated at the state of the point whose unknown it multiplies.
  pure subroutine eliminate(d, before, here, after, upper_before, y_before, upper, y)
    integer, intent(in) :: d
    real(dp), intent(in) :: before(lanes, 5), here(lanes, 5), after(lanes, 5)
    real(dp), intent(in) :: upper_before(lanes, 5, 5), y_before(lanes, 5)
    real(dp), intent(out) :: upper(lanes, 5, 5)
    real(dp), intent(inout) :: y(lanes, 5)
    real(dp) :: lower(lanes, 5, 5), diagonal(lanes, 5, 5)
    integer :: c

    call set_block(d, 0d0, -tau / (2 * h), -tau / h**2, before, lower)
    call set_block(d, 1d0, 0d0, 2 * tau / h**2, here, diagonal)
    call set_block(d, 0d0, tau / (2 * h), -tau / h**2, after, upper)
    do c = 1, 5
      call subtract_product(lower, upper_before(:, :, c), diagonal(:, :, c))
    end do
    call subtract_product(lower, y_before, y)

    call factorise(diagonal)
    call divide(diagonal, y)
    do c = 1, 5
      call divide(diagonal, upper(:, :, c))
    end do
  end subroutine eliminate

  ! Replaces the right-hand sides y of a batch of lines along axis d by the solutions. The array upper is work space.
  pure subroutine solve_lines(d, states, y, upper)
    integer, intent(in) :: d
    real(dp), intent(in) :: states(lanes, 5, 0:max_n - 1)
    real(dp), intent(inout) :: y(lanes, 5, -1:max_n)
    real(dp), intent(out) :: upper(upper_size, -1:max_n)
    integer :: p

    upper(:, 0) = 0
    do p = 1, n - 2
      call eliminate(d, states(:, :, p - 1), states(:, :, p), states(:, :, p + 1), upper(:, p - 1), y(:, :, p - 1), &
                     upper(:, p), y(:, :, p))
    end do
    do p = n - 3, 1, -1
      call subtract_product(upper(:, p), y(:, :, p + 1), y(:, :, p))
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

  ! The lines along z cross the ranks, so ACROSS runs the elimination and the back substitution as pipelines.
  subroutine solve_along_z()
    real(dp), dimension(lanes, 5, max_batches) :: before, here, after, y_before, y, y_after
    integer :: b, j, k

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON rhs(*, *, j, k), PRIVATE(b, before, here, after, y_before, y), SHADOW_RENEW(u), &
    !DVM$&  ACROSS(rhs(0:0, 0:0, 0:0, 1:0), upper_z(0:0, 0:0, 0:0, 1:0))
    do k = 1, n - 2
      do j = 1, n - 2
        call row_to_batches(u(:, :, j, k - 1), before)
        call row_to_batches(u(:, :, j, k), here)
        call row_to_batches(u(:, :, j, k + 1), after)
        call row_to_batches(rhs(:, :, j, k - 1), y_before)
        call row_to_batches(rhs(:, :, j, k), y)
        do b = 1, batches
          call eliminate(3, before(:, :, b), here(:, :, b), after(:, :, b), &
                         upper_z(:, b, j, k - 1), y_before(:, :, b), upper_z(:, b, j, k), y(:, :, b))
        end do
        call batches_to_row(y, rhs(:, :, j, k))
      end do
    end do

    !DVM$ PARALLEL (k, j) ON rhs(*, *, j, k), PRIVATE(b, y, y_after), ACROSS(rhs(0:0, 0:0, 0:0, 0:1))
    do k = n - 3, 1, -1
      do j = 1, n - 2
        call row_to_batches(rhs(:, :, j, k + 1), y_after)
        call row_to_batches(rhs(:, :, j, k), y)
        do b = 1, batches
          call subtract_product(upper_z(:, b, j, k), y_after(:, :, b), y(:, :, b))
        end do
        call batches_to_row(y, rhs(:, :, j, k))
      end do
    end do
    !DVM$ END REGION
  end subroutine solve_along_z

  subroutine advance()
    call compute_residual(tau)
    call solve_along_x()
    call solve_along_y()
    call solve_along_z()
    call add_correction(1d0)
  end subroutine advance

end module time_stepping

program bt
  use benchmark_report
  use time_stepping
  implicit none

  integer, parameter :: points(5) = [12, 24, 64, 102, 162], steps(5) = [60, 200, 200, 200, 200]
  real(dp), parameter :: time_steps(5) = [0.01d0, 0.0008d0, 0.0008d0, 0.0003d0, 0.0001d0]
  ! Each class has a line of residual norms and a line of error norms.
  real(dp), parameter :: references(10, 5) = reshape([ &
    1.703428370954d-1, 1.297525207003d-2, 3.252792698949d-2, 2.643642127517d-2, 1.921178413174d-1, &
    4.997691334581d-4, 4.519566678296d-5, 7.397376517292d-5, 7.382123863244d-5, 8.926963098749d-4, &
    1.125590409344d2, 1.180007595731d1, 2.710329767846d1, 2.469174937669d1, 2.638427874317d2, &
    4.419655736008d0, 4.638531260002d-1, 1.011551749967d0, 9.235878729944d-1, 1.018045837718d1, &
    1.080634671464d2, 1.131973090122d1, 2.597435451158d1, 2.366562254468d1, 2.527896321175d2, &
    4.234841604053d0, 4.439028249700d-1, 9.669248013635d-1, 8.830206303977d-1, 9.737990177083d0, &
    1.423359722929d3, 9.933052259015d1, 3.564602564454d2, 3.248544795908d2, 3.270754125466d3, &
    5.296984714094d1, 4.463289611567d0, 1.312257334221d1, 1.200692532356d1, 1.245957615104d2, &
    6.239811655176d3, 5.079323919042d2, 1.542353009301d3, 1.330238792929d3, 1.160408742844d4, &
    1.646200836909d2, 1.149710790382d1, 4.120744620746d1, 3.708765105969d1, 3.621105305184d2], [10, 5])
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
  operations = steps(class_number) * (3478.8d0 * n**3 - 17655.7d0 * n**2 + 28023.7d0 * n)
  call report('BT', class_number, seconds, operations, [residual_norms, error_norms], references(:, class_number))
end program bt
