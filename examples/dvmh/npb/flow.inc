! The problem that BT, SP and LU solve: the compressible Navier-Stokes equations on the unit cube, with a forcing term
! that makes a known polynomial their steady state. The three differ in how they turn a residual into a correction.
!
! A state has five components: the density, the three momenta and the energy. In u(i, m, j, k) the component m comes
! second. Loops along i therefore vectorise, and a row u(:, :, j, k) is contiguous and can be passed to a procedure.
module flow
  use benchmark_report, only: dp
  implicit none

  real(dp), parameter :: gamma = 1.4d0, mu = 0.1d0, kappa = 1.96d0
  real(dp), parameter :: eps(3) = [0.75d0, 0.75d0, 1d0]  ! These weigh the second-order dissipation along each axis.
  real(dp), parameter :: theta = 0.25d0                  ! This weighs the fourth-order dissipation.
  real(dp), parameter :: axis(3, 3) = reshape([1d0, 0d0, 0d0, 0d0, 1d0, 0d0, 0d0, 0d0, 1d0], [3, 3])

  ! Each component of the exact solution has a constant, then the coefficients of x, y, z, x**2, y**2, ..., z**4.
  real(dp), parameter :: polynomial(0:12, 5) = reshape([ &
    2d0, 0d0, 0d0, 4d0, 5d0, 3d0, 0.5d0, 0.02d0, 0.01d0, 0.03d0, 0.5d0, 0.4d0, 0.3d0, &
    1d0, 0d0, 0d0, 0d0, 1d0, 2d0, 3d0, 0.01d0, 0.03d0, 0.02d0, 0.4d0, 0.3d0, 0.5d0, &
    2d0, 2d0, 0d0, 0d0, 0d0, 2d0, 3d0, 0.04d0, 0.03d0, 0.05d0, 0.3d0, 0.5d0, 0.4d0, &
    2d0, 2d0, 0d0, 0d0, 0d0, 2d0, 3d0, 0.03d0, 0.05d0, 0.04d0, 0.2d0, 0.1d0, 0.3d0, &
    5d0, 4d0, 3d0, 2d0, 0.1d0, 0.4d0, 0.3d0, 0.05d0, 0.04d0, 0.03d0, 0.1d0, 0.3d0, 0.2d0], [13, 5])

  integer, parameter :: max_n = 162  ! Work arrays have room for a line of the largest class.
  integer, parameter :: lanes = 8    ! BT and SP solve this many lines side by side.

  integer :: n        ! The points along each axis are 0 to n - 1. The first and the last never change.
  integer :: batches  ! This many batches of lanes cover the interior of a row.
  integer :: row_end  ! Rows are padded to -1:row_end, which holds those batches and two more points on each side.
  real(dp) :: h, tau  ! These are the mesh width and the time step.
  real(dp) :: dissipation(max_n, -2:2)  ! This is theta times the weights of the fourth difference at each index.

  ! The array rhs holds a residual at first, and a correction once it is solved for. It is zero outside the interior.
  real(dp), allocatable :: u(:, :, :, :), rhs(:, :, :, :), forcing(:, :, :, :)
  !DVM$ DISTRIBUTE u(*, *, *, BLOCK)
  !DVM$ ALIGN (i, m, j, k) WITH u(i, m, j, k) :: rhs, forcing
  !DVM$ SHADOW u(0, 0, 0, 2)
  !DVM$ SHADOW rhs(0, 0, 1, 2)
  !DVM$ SHADOW forcing(0, 0, 0, 0)

contains

  pure real(dp) function exact_solution(m, x, y, z)
    integer, intent(in) :: m
    real(dp), intent(in) :: x, y, z
    integer :: q

    exact_solution = polynomial(0, m)
    do q = 1, 4
      exact_solution = exact_solution + polynomial(3 * q - 2, m) * x**q + polynomial(3 * q - 1, m) * y**q &
                                      + polynomial(3 * q, m) * z**q
    end do
  end function exact_solution

  ! Allocates the grid, computes the forcing term and sets the initial state.
  subroutine set_up_flow(points, time_step)
    integer, intent(in) :: points
    real(dp), intent(in) :: time_step
    integer :: i, j, k, m

    n = points
    batches = (n - 2 + lanes - 1) / lanes
    row_end = lanes * batches + 2
    h = 1d0 / (n - 1)
    tau = time_step

    ! The fourth difference becomes one-sided near the ends, and gives no weight to a boundary point.
    do i = 1, n - 2
      dissipation(i, :) = theta * [1, -4, merge(5, 6, i == 1 .or. i == n - 2), -4, 1]
      dissipation(i, :-i) = 0
      dissipation(i, n - 1 - i:) = 0
    end do

    allocate (u(-1:row_end, 5, 0:n - 1, 0:n - 1))
    allocate (rhs(-1:row_end, 5, 0:n - 1, 0:n - 1), forcing(-1:row_end, 5, 0:n - 1, 0:n - 1))
    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON u(*, *, j, k), PRIVATE(i, m)
    do k = 0, n - 1
      do j = 0, n - 1
        do m = 1, 5
          do i = -1, row_end
            u(i, m, j, k) = exact_solution(m, min(max(i, 0), n - 1) * h, j * h, k * h)
            rhs(i, m, j, k) = 0
            forcing(i, m, j, k) = 0
          end do
        end do
      end do
    end do
    !DVM$ END REGION

    ! The forcing term cancels the residual of the exact solution.
    call compute_residual(-1d0)
    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON u(*, *, j, k)
    do k = 1, n - 2
      do j = 1, n - 2
        forcing(:, :, j, k) = rhs(:, :, j, k)
      end do
    end do
    !DVM$ END REGION
    call set_initial_state()
  end subroutine set_up_flow

  ! Fills the interior with a blend of the values on the six faces.
  subroutine set_initial_state()
    real(dp) :: x, y, z, bx, by, bz
    integer :: i, j, k, m

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON u(*, *, j, k), PRIVATE(i, m, x, y, z, bx, by, bz)
    do k = 1, n - 2
      do j = 1, n - 2
        do m = 1, 5
          do i = 1, n - 2
            x = i * h
            y = j * h
            z = k * h
            bx = (1 - x) * exact_solution(m, 0d0, y, z) + x * exact_solution(m, 1d0, y, z)
            by = (1 - y) * exact_solution(m, x, 0d0, z) + y * exact_solution(m, x, 1d0, z)
            bz = (1 - z) * exact_solution(m, x, y, 0d0) + z * exact_solution(m, x, y, 1d0)
            u(i, m, j, k) = bx + by + bz - bx * by - bx * bz - by * bz + bx * by * bz
          end do
        end do
      end do
    end do
    !DVM$ END REGION
  end subroutine set_initial_state

  ! Adds what the neighbours on one side along axis d, -1 or 1, give to the residuals of a row: their share of the
  ! central difference of the convective flux, and of the second difference of the viscous potential.
  pure subroutine add_neighbours(d, side, row, total)
    integer, intent(in) :: d, side
    real(dp), intent(in) :: row(-1:row_end, 5)
    real(dp), intent(inout) :: total(max_n, 5)
    real(dp) :: convective, viscous, volume, v(3), vd, kinetic, pressure, transport
    integer :: i, p

    convective = -side / (2 * h)
    viscous = mu / h**2
    do i = 1, n - 2
      p = i + merge(side, 0, d == 1)
      volume = 1 / row(p, 1)
      v = row(p, 2:4) * volume
      vd = row(p, 1 + d) * volume
      kinetic = (v(1)**2 + v(2)**2 + v(3)**2) / 2
      pressure = (gamma - 1) * (row(p, 5) - row(p, 1) * kinetic)
      transport = convective * vd + eps(d) / h**2
      total(i, 1) = total(i, 1) + transport * row(p, 1)
      total(i, 2:4) = total(i, 2:4) + transport * row(p, 2:4) + viscous * v &
                      + axis(:, d) * (convective * pressure + viscous / 3 * vd)
      total(i, 5) = total(i, 5) + transport * row(p, 5) + convective * pressure * vd &
                    + viscous * ((1 - kappa) * kinetic + (1d0 / 6) * vd**2 + kappa * row(p, 5) * volume)
    end do
  end subroutine add_neighbours

  ! Starts the residuals of a row with the middle terms of the second differences along all three axes.
  pure subroutine start_with_centre(row, total)
    real(dp), intent(in) :: row(-1:row_end, 5)
    real(dp), intent(out) :: total(max_n, 5)
    real(dp) :: viscous, volume, v(3), kinetic
    integer :: i

    viscous = -2 * mu / h**2
    do i = 1, n - 2
      volume = 1 / row(i, 1)
      v = row(i, 2:4) * volume
      kinetic = (v(1)**2 + v(2)**2 + v(3)**2) / 2
      total(i, :) = -2 * (eps(1) + eps(2) + eps(3)) / h**2 * row(i, :)
      total(i, 2:4) = total(i, 2:4) + viscous * (10d0 / 3) * v
      total(i, 5) = total(i, 5) + viscous * ((10d0 / 3 - 3 * kappa) * kinetic + 3 * kappa * row(i, 5) * volume)
    end do
  end subroutine start_with_centre

  ! Sets rhs to the residual of u times a scale.
  subroutine compute_residual(scale)
    real(dp), intent(in) :: scale
    real(dp) :: total(max_n, 5), wy(-2:2), wz(-2:2), damping
    integer :: i, j, k, m, side

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON rhs(*, *, j, k), PRIVATE(i, m, side, total, wy, wz, damping), SHADOW_RENEW(u)
    do k = 1, n - 2
      do j = 1, n - 2
        call start_with_centre(u(:, :, j, k), total)
        do side = -1, 1, 2
          call add_neighbours(1, side, u(:, :, j, k), total)
          call add_neighbours(2, side, u(:, :, j + side, k), total)
          call add_neighbours(3, side, u(:, :, j, k + side), total)
        end do

        ! Where MIN or MAX keeps a subscript inside the grid, the weight is zero.
        wy = dissipation(j, :)
        wz = dissipation(k, :)
        do m = 1, 5
          do i = 1, n - 2
            damping = (dissipation(i, 0) + wy(0) + wz(0)) * u(i, m, j, k) &
                      + dissipation(i, -2) * u(i - 2, m, j, k) + dissipation(i, -1) * u(i - 1, m, j, k) &
                      + dissipation(i, 2) * u(i + 2, m, j, k) + dissipation(i, 1) * u(i + 1, m, j, k) &
                      + wy(-2) * u(i, m, max(j - 2, 0), k) + wy(-1) * u(i, m, j - 1, k) &
                      + wy(2) * u(i, m, min(j + 2, n - 1), k) + wy(1) * u(i, m, j + 1, k) &
                      + wz(-2) * u(i, m, j, max(k - 2, 0)) + wz(-1) * u(i, m, j, k - 1) &
                      + wz(2) * u(i, m, j, min(k + 2, n - 1)) + wz(1) * u(i, m, j, k + 1)
            rhs(i, m, j, k) = scale * (total(i, m) - damping + forcing(i, m, j, k))
          end do
        end do
      end do
    end do
    !DVM$ END REGION
  end subroutine compute_residual

  ! Adds the correction in rhs, times a scale, to u.
  subroutine add_correction(scale)
    real(dp), intent(in) :: scale
    integer :: j, k

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON u(*, *, j, k)
    do k = 1, n - 2
      do j = 1, n - 2
        u(:, :, j, k) = u(:, :, j, k) + scale * rhs(:, :, j, k)
      end do
    end do
    !DVM$ END REGION
  end subroutine add_correction

  ! Computes the root mean square of each component of rhs over the interior.
  subroutine measure_rhs(norms)
    real(dp), intent(out) :: norms(5)
    integer :: i, j, k

    norms = 0
    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON rhs(*, *, j, k), PRIVATE(i), REDUCTION(SUM(norms))
    do k = 1, n - 2
      do j = 1, n - 2
        do i = 1, n - 2
          norms = norms + rhs(i, :, j, k)**2
        end do
      end do
    end do
    !DVM$ END REGION
    norms = sqrt(norms / (n - 2)**3)
  end subroutine measure_rhs

  ! Computes the root mean square of each component's distance from the exact solution over the interior.
  subroutine measure_error(norms)
    real(dp), intent(out) :: norms(5)
    integer :: i, j, k, m

    norms = 0
    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON u(*, *, j, k), PRIVATE(i, m), REDUCTION(SUM(norms))
    do k = 1, n - 2
      do j = 1, n - 2
        do m = 1, 5
          do i = 1, n - 2
            norms(m) = norms(m) + (u(i, m, j, k) - exact_solution(m, i * h, j * h, k * h))**2
          end do
        end do
      end do
    end do
    !DVM$ END REGION
    norms = sqrt(norms / (n - 2)**3)
  end subroutine measure_error

end module flow
