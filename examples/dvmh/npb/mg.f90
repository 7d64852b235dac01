! The NAS benchmark MG, "multigrid". It runs V-cycles for Poisson's equation on a periodic cube with twenty charges.
!
!   gfortran -O3 mg.f90 -o mg && ./mg A

include 'report.inc'
include 'random.inc'

! A level has the points 1 to n along each axis. The points 0 and n + 1 are copies of the opposite faces, which makes
! the cube periodic. Point i of a coarse level lies on point 2 * i of the next finer one, and ALIGN keeps them together.
module multigrid
  use benchmark_report, only: dp
  implicit none

  integer, parameter :: max_n = 512  ! Work arrays have room for a row of the largest class.

  ! Every operator is a stencil of 3 by 3 by 3 points. These are the weights of its centre, faces, edges and corners.
  real(dp), parameter :: laplacian(0:3) = [-8d0 / 3, 0d0, 1d0 / 6, 1d0 / 12]
  real(dp), parameter :: restriction(0:3) = [1d0 / 2, 1d0 / 4, 1d0 / 8, 1d0 / 16]

contains

  ! Applies the stencil w to row j of a plane, given the planes below and above it, and adds the results to row(1:n).
  ! The nine values at each i are summed first, because three results share them. The row's two ends become undefined.
  pure subroutine add_to_row(n, w, below, plane, above, j, row)
    integer, intent(in) :: n, j
    real(dp), intent(in) :: w(0:3)
    real(dp), dimension(0:n + 1, 0:n + 1), intent(in) :: below, plane, above
    real(dp), intent(inout) :: row(0:n + 1)
    real(dp) :: to_neighbours(0:max_n + 1), beside, diagonal
    integer :: i

    do i = 0, n + 1
      beside = (plane(i, j - 1) + plane(i, j + 1)) + (below(i, j) + above(i, j))
      diagonal = (below(i, j - 1) + below(i, j + 1)) + (above(i, j - 1) + above(i, j + 1))
      row(i) = row(i) + w(0) * plane(i, j) + w(1) * beside + w(2) * diagonal
      to_neighbours(i) = w(1) * plane(i, j) + w(2) * beside + w(3) * diagonal
    end do
    row(1:n) = row(1:n) + to_neighbours(0:n - 1) + to_neighbours(2:n + 1)
  end subroutine add_to_row

  ! Copies each face of the cube to the outside of the opposite face.
  subroutine wrap_around(n, a)
    integer, intent(in) :: n
    real(dp), intent(inout) :: a(0:n + 1, 0:n + 1, 0:n + 1)
    !DVM$ INHERIT a
    integer :: j, k

    !DVM$ REGION
    !DVM$ PARALLEL (k) ON a(*, *, k), PRIVATE(j)
    do k = 1, n
      do j = 1, n
        a(0, j, k) = a(n, j, k)
        a(n + 1, j, k) = a(1, j, k)
      end do
      a(:, 0, k) = a(:, n, k)
      a(:, n + 1, k) = a(:, 1, k)
    end do

    ! Along z, the opposite face may be on another rank.
    !DVM$ PARALLEL (j) ON a(*, j, 0), REMOTE_ACCESS(a(:, :, n))
    do j = 0, n + 1
      a(:, j, 0) = a(:, j, n)
    end do
    !DVM$ PARALLEL (j) ON a(*, j, n + 1), REMOTE_ACCESS(a(:, :, 1))
    do j = 0, n + 1
      a(:, j, n + 1) = a(:, j, 1)
    end do
    !DVM$ END REGION
  end subroutine wrap_around

  subroutine set_to_zero(n, a)
    integer, intent(in) :: n
    real(dp), intent(out) :: a(0:n + 1, 0:n + 1, 0:n + 1)
    !DVM$ INHERIT a
    integer :: j, k

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON a(*, j, k)
    do k = 0, n + 1
      do j = 0, n + 1
        a(:, j, k) = 0
      end do
    end do
    !DVM$ END REGION
  end subroutine set_to_zero

  ! Applies the stencil w to a, and adds the result to b.
  subroutine add_stencil(n, w, a, b)
    integer, intent(in) :: n
    real(dp), intent(in) :: w(0:3), a(0:n + 1, 0:n + 1, 0:n + 1)
    real(dp), intent(inout) :: b(0:n + 1, 0:n + 1, 0:n + 1)
    !DVM$ INHERIT a, b
    integer :: j, k

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON b(*, j, k), SHADOW_RENEW(a)
    do k = 1, n
      do j = 1, n
        call add_to_row(n, w, a(:, :, k - 1), a(:, :, k), a(:, :, k + 1), j, b(:, j, k))
      end do
    end do
    !DVM$ END REGION
    call wrap_around(n, b)
  end subroutine add_stencil

  ! Sets a coarse level of m points a side to weighted sums of the finer level.
  subroutine restrict(m, fine, coarse)
    integer, intent(in) :: m
    real(dp), intent(in) :: fine(0:2 * m + 1, 0:2 * m + 1, 0:2 * m + 1)
    real(dp), intent(out) :: coarse(0:m + 1, 0:m + 1, 0:m + 1)
    !DVM$ INHERIT fine, coarse
    real(dp) :: row(0:max_n + 1)
    integer :: i, j, k

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON coarse(*, j, k), PRIVATE(i, row), SHADOW_RENEW(fine)
    do k = 1, m
      do j = 1, m
        row(0:2 * m + 1) = 0
        call add_to_row(2 * m, restriction, fine(:, :, 2 * k - 1), fine(:, :, 2 * k), fine(:, :, 2 * k + 1), 2 * j, row)
        do i = 1, m
          coarse(i, j, k) = row(2 * i)
        end do
      end do
    end do
    !DVM$ END REGION
    call wrap_around(m, coarse)
  end subroutine restrict

  ! Interpolates a coarse level of m points a side trilinearly, and adds the result to the finer level.
  subroutine prolong(m, coarse, fine)
    integer, intent(in) :: m
    real(dp), intent(in) :: coarse(0:m + 1, 0:m + 1, 0:m + 1)
    real(dp), intent(inout) :: fine(0:2 * m + 1, 0:2 * m + 1, 0:2 * m + 1)
    !DVM$ INHERIT coarse, fine
    real(dp) :: row(0:max_n + 1)
    integer :: i, j, k

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON fine(*, j, k), PRIVATE(i, row), SHADOW_RENEW(coarse)
    do k = 1, 2 * m
      do j = 1, 2 * m
        ! An odd index lies between two coarse points. For an even one, both subscripts name the same point.
        row(0:m) = (coarse(0:m, j / 2, k / 2) + coarse(0:m, (j + 1) / 2, k / 2) &
                    + coarse(0:m, j / 2, (k + 1) / 2) + coarse(0:m, (j + 1) / 2, (k + 1) / 2)) / 4
        do i = 1, m
          fine(2 * i - 1, j, k) = fine(2 * i - 1, j, k) + (row(i - 1) + row(i)) / 2
          fine(2 * i, j, k) = fine(2 * i, j, k) + row(i)
        end do
      end do
    end do
    !DVM$ END REGION
    call wrap_around(2 * m, fine)
  end subroutine prolong

  ! Sets z to an approximate solution for the right-hand side r, and overwrites r. Each call holds the next coarser
  ! level, down to one of 2 points a side.
  recursive subroutine v_cycle(n, smoother, r, z)
    integer, intent(in) :: n
    real(dp), intent(in) :: smoother(0:3)
    real(dp), intent(inout) :: r(0:n + 1, 0:n + 1, 0:n + 1)
    real(dp), intent(out) :: z(0:n + 1, 0:n + 1, 0:n + 1)
    !DVM$ INHERIT r, z
    real(dp), allocatable :: coarse_r(:, :, :), coarse_z(:, :, :)
    !DVM$ ALIGN (*, *, k) WITH r(*, *, 2 * k) :: coarse_r, coarse_z
    !DVM$ SHADOW (0, 0, 1) :: coarse_r, coarse_z
    integer :: m

    call set_to_zero(n, z)
    if (n > 2) then
      m = n / 2
      allocate (coarse_r(0:m + 1, 0:m + 1, 0:m + 1), coarse_z(0:m + 1, 0:m + 1, 0:m + 1))
      call restrict(m, r, coarse_r)
      call v_cycle(m, smoother, coarse_r, coarse_z)
      call prolong(m, coarse_z, z)
      call add_stencil(n, -laplacian, z, r)
    end if
    call add_stencil(n, smoother, r, z)
  end subroutine v_cycle

end module multigrid

! The problem on the finest level.
module poisson
  use benchmark_report, only: dp, int64
  use multigrid
  use random_numbers
  implicit none

  integer :: n
  real(dp), allocatable :: u(:, :, :), r(:, :, :)
  real, allocatable :: f(:, :, :)  ! Single precision holds the charges exactly, with half the memory traffic.
  !DVM$ DISTRIBUTE u(*, *, BLOCK)
  !DVM$ ALIGN (i, j, k) WITH u(i, j, k) :: r, f
  !DVM$ SHADOW (0, 0, 1) :: u, r, f

  ! The second level is too large to allocate anew in every cycle.
  real(dp), allocatable :: second_r(:, :, :), second_z(:, :, :)
  !DVM$ ALIGN (*, *, k) WITH u(*, *, 2 * k) :: second_r, second_z
  !DVM$ SHADOW (0, 0, 1) :: second_r, second_z

contains

  subroutine set_up_problem(points)
    integer, intent(in) :: points
    integer :: m

    n = points
    m = n / 2
    allocate (u(0:n + 1, 0:n + 1, 0:n + 1))
    allocate (r(0:n + 1, 0:n + 1, 0:n + 1), f(0:n + 1, n, n))
    allocate (second_r(0:m + 1, 0:m + 1, 0:m + 1), second_z(0:m + 1, 0:m + 1, 0:m + 1))
    call place_charges()
  end subroutine set_up_problem

  ! Draws a random number for every point. Then sets f to 1 at the ten largest, -1 at the ten smallest and 0 elsewhere.
  subroutine place_charges()
    real(dp), allocatable :: draws(:, :, :)
    !DVM$ ALIGN draws(i, j, k) WITH f(i, j, k)
    !DVM$ SHADOW draws(0, 0, 0)
    integer(int64), parameter :: seed = 314159265
    integer(int64) :: state
    real(dp) :: high, low, next_high, next_low
    integer :: charge, i, j, k

    allocate (draws(n, n, n))
    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON draws(*, j, k), PRIVATE(i, state)
    do k = 1, n
      do j = 1, n
        state = state_after(seed, int(n, int64) * (j - 1 + n * (k - 1)))
        do i = 1, n
          state = times(state, multiplier)
          draws(i, j, k) = uniform(state)
        end do
      end do
    end do
    !DVM$ END REGION

    ! No two draws are equal, so each pass finds the next largest and the next smallest.
    high = 1
    low = 0
    do charge = 1, 10
      next_high = 0
      next_low = 1
      !DVM$ REGION
      !DVM$ PARALLEL (k, j) ON draws(*, j, k), PRIVATE(i), REDUCTION(MAX(next_high), MIN(next_low))
      do k = 1, n
        do j = 1, n
          do i = 1, n
            if (draws(i, j, k) > next_high .and. draws(i, j, k) < high) next_high = draws(i, j, k)
            if (draws(i, j, k) < next_low .and. draws(i, j, k) > low) next_low = draws(i, j, k)
          end do
        end do
      end do
      !DVM$ END REGION
      high = next_high
      low = next_low
    end do

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON f(*, j, k)
    do k = 1, n
      do j = 1, n
        f(:, j, k) = 0
        f(1:n, j, k) = merge(1.0, 0.0, draws(:, j, k) >= high) - merge(1.0, 0.0, draws(:, j, k) <= low)
      end do
    end do
    !DVM$ END REGION
  end subroutine place_charges

  ! Sets r to the charges f minus the Laplacian of u. This is the arithmetic of add_to_row without the faces, whose
  ! weight is zero. Memory limits its speed, so one loop goes through all three arrays at once.
  subroutine compute_residual()
    real(dp) :: to_neighbours(0:max_n + 1), beside, diagonal
    integer :: i, j, k

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON r(*, j, k), PRIVATE(i, to_neighbours, beside, diagonal), SHADOW_RENEW(u)
    do k = 1, n
      do j = 1, n
        do i = 0, n + 1
          beside = (u(i, j - 1, k) + u(i, j + 1, k)) + (u(i, j, k - 1) + u(i, j, k + 1))
          diagonal = (u(i, j - 1, k - 1) + u(i, j + 1, k - 1)) + (u(i, j - 1, k + 1) + u(i, j + 1, k + 1))
          r(i, j, k) = f(i, j, k) - laplacian(0) * u(i, j, k) - laplacian(2) * diagonal
          to_neighbours(i) = laplacian(2) * beside + laplacian(3) * diagonal
        end do
        r(1:n, j, k) = r(1:n, j, k) - to_neighbours(0:n - 1) - to_neighbours(2:n + 1)
      end do
    end do
    !DVM$ END REGION
    call wrap_around(n, r)
  end subroutine compute_residual

  ! Computes the root mean square of r.
  subroutine measure_residual(norm)
    real(dp), intent(out) :: norm
    real(dp) :: columns(max_n)
    integer :: j, k

    norm = 0
    !DVM$ REGION
    !DVM$ PARALLEL (k) ON r(*, *, k), PRIVATE(j, columns), REDUCTION(SUM(norm))
    do k = 1, n
      columns = 0
      do j = 1, n
        columns(1:n) = columns(1:n) + r(1:n, j, k)**2
      end do
      norm = norm + sum(columns)
    end do
    !DVM$ END REGION
    norm = sqrt(norm / n**3)
  end subroutine measure_residual

  ! Improves u by a number of V-cycles, and computes the norm of the last residual.
  subroutine solve(cycles, smoother, norm)
    integer, intent(in) :: cycles
    real(dp), intent(in) :: smoother(0:3)
    real(dp), intent(out) :: norm
    integer :: iteration

    ! The benchmark times the norm of the first residual, but does not check it.
    call compute_residual()
    call measure_residual(norm)
    do iteration = 1, cycles
      call restrict(n / 2, r, second_r)
      call v_cycle(n / 2, smoother, second_r, second_z)
      call prolong(n / 2, second_z, u)
      call compute_residual()
      call add_stencil(n, smoother, r, u)
      call compute_residual()
    end do
    call measure_residual(norm)
  end subroutine solve

end module poisson

program mg
  use benchmark_report
  use poisson
  implicit none

  integer, parameter :: points(5) = [32, 128, 256, 256, 512], cycles(5) = [4, 4, 4, 20, 20]
  real(dp), parameter :: references(5) = [ &
    5.307707005734d-5, 6.467329375339d-6, 2.433365309069d-6, 1.800564401355d-6, 5.706732285740d-7]
  real(dp) :: smoother(0:3), norm, start, seconds
  integer :: class_number

  class_number = chosen_class()
  smoother = [-3d0 / 8, 1d0 / 32, -1d0 / 64, 0d0]
  if (class_number >= 4) smoother = [-3d0 / 17, 1d0 / 33, -1d0 / 61, 0d0]  ! Classes B and C have their own.
  call set_up_problem(points(class_number))

  ! One cycle warms up the machine before the clock starts.
  call set_to_zero(n, u)
  call solve(1, smoother, norm)
  call set_to_zero(n, u)

  start = wall_time()
  call solve(cycles(class_number), smoother, norm)
  seconds = wall_time() - start

  call report('MG', class_number, seconds, 58d0 * n**3 * cycles(class_number), [norm], [references(class_number)])
end program mg
