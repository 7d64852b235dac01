! Solves Laplace's equation on a square with one hot edge, by Jacobi's method.
program jacobi
  implicit none
  integer, parameter :: n = 200
  real(8) :: u(0:n, 0:n), next(0:n, 0:n), change
!DVM$ DISTRIBUTE u(BLOCK, BLOCK)
!DVM$ ALIGN next(i, j) WITH u(i, j)
  integer :: step, i, j

  u = 0
  u(:, 0) = 100
  do step = 1, 1000
    change = 0
!DVM$ REGION
!DVM$ PARALLEL (j, i) ON next(i, j), SHADOW_RENEW (u)
    do j = 1, n - 1
      do i = 1, n - 1
        next(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4
      end do
    end do
!DVM$ PARALLEL (j, i) ON u(i, j), REDUCTION (MAX(change))
    do j = 1, n - 1
      do i = 1, n - 1
        change = max(change, abs(next(i, j) - u(i, j)))
        u(i, j) = next(i, j)
      end do
    end do
!DVM$ END REGION
    if (change < 0.1d0) exit
  end do
  print '(a, i0, a, f0.4)', 'after ', step, ' steps, u(100, 10) is ', u(100, 10)
end program
