! Jacobi, then Gauss-Seidel. `yoke fc` follows the DVM directives, and `gfortran -fopenmp` those of OpenMP.
! Arguments: the edge and the steps. Prints three checks, then the seconds of each part.
program jac
  implicit none
  real(8), allocatable :: u(:, :, :), v(:, :, :)
!DVM$ DISTRIBUTE (BLOCK, BLOCK, BLOCK) :: u
!DVM$ ALIGN v(i, j, k) WITH u(i, j, k)
  real(8) :: eps, total, w, x
  integer :: n, steps, it, i, j, k
  integer(8) :: t0, t1, t2, rate
  character(16) :: text
  call get_command_argument(1, text); read (text, *) n
  call get_command_argument(2, text); read (text, *) steps
  allocate (u(0:n, -1:n, 1:n), v(0:n, -1:n, 1:n))
  w = 1d0 / 6
!DVM$ REGION
!$omp parallel do
!DVM$ PARALLEL (k, j, i) ON u(i, j, k)
  do k = 1, n; do j = -1, n; do i = 0, n
    u(i, j, k) = 0
    v(i, j, k) = mod(7 * i + 3 * j + k, 11)
  end do; end do; end do
!DVM$ END REGION
!DVM$ GET_ACTUAL (v)
  v(n / 2, n / 3, n - 2) = 100
!DVM$ ACTUAL (v)
  call system_clock(t0, rate)
  do it = 1, steps
    eps = 0
!DVM$ ACTUAL (eps)
!DVM$ REGION
!$omp parallel do reduction(max: eps)
!DVM$ PARALLEL (k, j, i) ON u(i, j, k), REDUCTION (MAX(eps))
    do k = 2, n - 1; do j = 0, n - 1; do i = 1, n - 1
      eps = max(eps, abs(v(i, j, k) - u(i, j, k)))
      u(i, j, k) = v(i, j, k)
    end do; end do; end do
!$omp parallel do
!DVM$ PARALLEL (k, j, i) ON v(i, j, k), SHADOW_RENEW (u)
    do k = 2, n - 1; do j = 0, n - 1; do i = 1, n - 1
      v(i, j, k) = w * (u(i-1, j, k) + u(i+1, j, k) + u(i, j-1, k) + u(i, j+1, k) + u(i, j, k-1) + u(i, j, k+1))
    end do; end do; end do
!DVM$ END REGION
!DVM$ GET_ACTUAL (eps)
  end do
  call system_clock(t1)
  do it = 1, steps / 4
!DVM$ REGION
!DVM$ PARALLEL (k, j, i) ON v(i, j, k), ACROSS (v(1:1, 1:1, 1:1))
    do k = 2, n - 1; do j = 0, n - 1; do i = 1, n - 1
      v(i, j, k) = w * (v(i-1, j, k) + v(i+1, j, k) + v(i, j-1, k) + v(i, j+1, k) + v(i, j, k-1) + v(i, j, k+1))
    end do; end do; end do
!DVM$ END REGION
  end do
  total = 0
!DVM$ ACTUAL (total)
!DVM$ REGION
!DVM$ PARALLEL (k, j, i) ON v(i, j, k), REDUCTION (SUM(total))
  do k = 1, n; do j = -1, n; do i = 0, n
    total = total + v(i, j, k)
  end do; end do; end do
!DVM$ END REGION
!DVM$ GET_ACTUAL (total, v)
  call system_clock(t2)
!DVM$ REMOTE_ACCESS (v(n - 1, 0, 2))
  x = v(n - 1, 0, 2)
  print '(3es25.16, 2f8.3)', eps, total, x, real(t1 - t0) / real(rate), real(t2 - t1) / real(rate)
end program
