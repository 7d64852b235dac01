! Loops whose directives leave something out, or promise too much. Each must still give the serial result.
module counters
  implicit none
  integer :: calls = 0
contains
  integer function next_number()
    calls = calls + 1
    next_number = calls
  end function
end module

program mistakes
  use counters
  implicit none
  integer, parameter :: n = 40
  integer :: a(n, n), b(n, n), v(n), plain(n), order(n), work(3), i, j, total, found, last
  common /block/ v
!DVM$ DISTRIBUTE a(BLOCK, BLOCK)
!DVM$ ALIGN b(i, j) WITH a(i, j)
!DVM$ DISTRIBUTE v(BLOCK)
!DVM$ PARALLEL (j, i) ON a(i, j)
  do j = 1, n; do i = 1, n
    a(i, j) = mod(i * j + i, 19)
    b(i, j) = 0
  end do; end do
  order = [(mod(7 * i, n) + 1, i = 1, n)]

  ! SHADOW_RENEW and REMOTE_ACCESS are missing.
!DVM$ PARALLEL (j, i) ON b(i, j)
  do j = 2, n - 1; do i = 2, n - 1
    b(i, j) = a(i - 1, j + 1) + a(j, i) + a(order(i), order(j))
  end do; end do
  ! ACROSS is missing.
!DVM$ PARALLEL (j, i) ON b(i, j)
  do j = 2, n; do i = 2, n
    b(i, j) = mod(b(i - 1, j) + 2 * b(i, j - 1) + b(i, j), 101)
  end do; end do
  ! This dependence is antidiagonal.
!DVM$ PARALLEL (j, i) ON a(i, j), ACROSS (a(1:1, 1:1))
  do j = 2, n - 1; do i = 2, n - 1
    a(i, j) = mod(a(i + 1, j - 1) + 3 * a(i - 1, j + 1) + b(i, j), 103)
  end do; end do
  ! The written elements do not lie with their iterations.
!DVM$ PARALLEL (i) ON v(i)
  do i = 1, n
    v(order(i)) = i
  end do
!DVM$ PARALLEL (j, i) ON a(i, j)
  do j = 1, n; do i = 1, n
    v(i) = mod(3 * v(i) + a(i, j), 107)
  end do; end do
  ! CONSISTENT, PRIVATE and REDUCTION are missing.
!DVM$ PARALLEL (i) ON v(i)
  do i = 1, n
    plain(i) = 2 * v(i)
  end do
!DVM$ PARALLEL (j, i) ON a(i, j)
  do j = 1, n; do i = 1, n
    work(1) = a(i, j)
    work(2) = i
    b(i, j) = b(i, j) + work(1) * work(2)
  end do; end do
  total = 0
  found = 0
!DVM$ PARALLEL (i) ON v(i)
  do i = 1, n
    total = total + v(i)
  end do
!DVM$ PARALLEL (i) ON v(i)
  do i = 1, n
    if (v(i) > 50) found = i
  end do
!DVM$ PARALLEL (i) ON v(i)
  do i = 1, n
    last = v(i)
    v(i) = last + 1
  end do
  print *, total, found, last
  ! These need their order.
!DVM$ PARALLEL (i) ON v(i), REDUCTION (SUM(total))
  do i = 1, n
    total = total + 1
    v(i) = v(i) + total
  end do
!DVM$ PARALLEL (i) ON v(i)
  do i = 1, n
    v(i) = v(i) + next_number()
  end do
!DVM$ PARALLEL (i) ON v(i)
  do i = 1, n
    if (mod(v(i), 9) == 0) print *, i
    if (i > 30) exit
  end do
  call without_directive
!DVM$ PARALLEL (i) ON v(i)
  do i = 1, n
    v(i) = v(i) + 1
  end do
  call without_directive
  print *, sum(a * b), v, plain
end program

subroutine without_directive
  integer :: v(40)
  common /block/ v
  v(1) = v(40)
end subroutine
