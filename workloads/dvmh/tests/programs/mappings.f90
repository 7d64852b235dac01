! Every way to map an array. All loops here must run on the devices as their directives say.
module fields
  implicit none
  private
  public :: u, w, set_up, n
  integer, parameter :: n = 11
  integer, allocatable :: u(:, :)
  integer :: w(0:n)
!DVM$ TEMPLATE t(-1:n + 1, n)
!DVM$ DISTRIBUTE t(BLOCK, BLOCK)
!DVM$ ALIGN u(i, j) WITH t(i, j)
!DVM$ ALIGN w(i) WITH t(*, i)
contains
  subroutine set_up()
    integer :: i, j
    allocate (u(0:n, n))
!DVM$ REGION
!DVM$ PARALLEL (j, i) ON t(i, j)
    do j = 1, n
      do i = 0, n
        u(i, j) = 3 * i + j * j
      end do
    end do
!DVM$ END REGION
  end subroutine
end module

program mappings
  call formats
  call alignments
  call in_a_module
  call remappings
  call many_dimensions
  call in_common
  call recursion(5)
  call thin_blocks
end program

subroutine formats
  implicit none
  integer :: sizes(4) = [1, 0, 8, 3], i
  real(8) :: weights(3) = [5d0, 1d0, 2d0]
  integer :: a(12), b(12), c(12), d(12)
!DVM$ DISTRIBUTE a(GEN_BLOCK(sizes))
!DVM$ DISTRIBUTE b(WGT_BLOCK(weights, 3))
!DVM$ DISTRIBUTE (MULT_BLOCK(3)) :: c
!DVM$ DISTRIBUTE d(*)
!DVM$ REGION
!DVM$ PARALLEL (i) ON a(i)
  do i = 1, 12
    a(i) = i * i
  end do
!DVM$ PARALLEL (i) ON b(i), REMOTE_ACCESS (a(i))
  do i = 1, 12
    b(i) = a(i) + 1
  end do
!DVM$ PARALLEL (i) ON c(3 * i), REMOTE_ACCESS (b)
  do i = 1, 4
    c(3 * i - 2) = b(i)
    c(3 * i - 1) = b(i + 4)
    c(3 * i) = b(13 - i)
  end do
!DVM$ PARALLEL (i) ON d(i), REMOTE_ACCESS (c(:))
  do i = 1, 12
    d(i) = c(i) - c(1)
  end do
!DVM$ END REGION
  print *, a, b, c, d
end subroutine

subroutine alignments
  implicit none
  integer :: a(-2:14, 9), reversed(17), coarse(0:3), plane(9), swapped(9, -2:14), i, j
!DVM$ ALIGN reversed(i) WITH a(15 - i, *)
!DVM$ ALIGN coarse(j) WITH plane(2 * j + 1)
!DVM$ ALIGN plane(j) WITH a(14, j)
!DVM$ ALIGN (j, i) WITH a(i, j) :: swapped
!DVM$ DISTRIBUTE a(BLOCK, BLOCK)
!DVM$ REGION
!DVM$ PARALLEL (i, j) ON a(i, j)
  do i = 14, -2, -1
    do j = 1, 9
      a(i, j) = 10 * i + j
      swapped(j, i) = -a(i, j)
    end do
  end do
!DVM$ PARALLEL (i) ON reversed(i)
  do i = 1, 17
    reversed(i) = i
  end do
!DVM$ PARALLEL (j) ON a(14, j)
  do j = 1, 9
    plane(j) = a(14, j)
  end do
!DVM$ PARALLEL (j) ON coarse(j), SHADOW_RENEW (plane)
  do j = 0, 3
    coarse(j) = plane(2 * j + 1) + plane(2 * j + 2)
  end do
!DVM$ PARALLEL (j, i) ON a(i, j)
  do j = 1, 9, 2
    do i = -2, 14, 3
      a(i, j) = a(i, j) + reversed(15 - i) * swapped(j, i)
    end do
  end do
!DVM$ END REGION
  print *, a, coarse
end subroutine

subroutine in_a_module
  use fields, only: field => u, w, set_up, n
  implicit none
  integer :: i, j
  call set_up
!DVM$ REGION
!DVM$ PARALLEL (j) ON w(j)
  do j = 0, n
    w(j) = 100 * j
  end do
!DVM$ PARALLEL (j, i) ON field(i, j)
  do j = 1, n
    do i = 0, n
      field(i, j) = field(i, j) + w(j) + size(field, 2) - lbound(field, 1)
    end do
  end do
!DVM$ END REGION
  print *, field, size(field), ubound(field), allocated(field)
  deallocate (field)
  print *, allocated(field)
end subroutine

subroutine remappings
  implicit none
  integer, allocatable :: a(:, :), b(:, :)
  integer :: c(7), i, j
!DVM$ DISTRIBUTE :: a
!DVM$ ALIGN b(i, j) WITH a(i, j)
!DVM$ ALIGN c(i) WITH a(i, *)
!DVM$ DYNAMIC a, b, c
  allocate (b(7, 8))
  allocate (a(7, 8))
!DVM$ REDISTRIBUTE a(BLOCK, *)
!DVM$ PARALLEL (i) ON a(i, *)
  do i = 1, 7
    do j = 1, 8
      a(i, j) = i + 7 * j
      b(i, j) = i * j
    end do
    c(i) = sum(b(i, :))
  end do
!DVM$ REDISTRIBUTE a(*, BLOCK)
!DVM$ REALIGN c(j) WITH a(*, j + 1)
!DVM$ PARALLEL (j) ON a(*, j)
  do j = 2, 8
    do i = 1, 7
      b(i, j) = b(i, j) + a(8 - i, j) * c(j - 1)
    end do
  end do
  print *, b
end subroutine

subroutine many_dimensions
  implicit none
  integer :: a(2, 3, 2, 5, 2, 7), i, j, k, l, m, n
!DVM$ DISTRIBUTE a(*, *, *, BLOCK, *, BLOCK)
!DVM$ PARALLEL (n, m, l, k, j, i) ON a(i, j, k, l, m, n)
  do n = 1, 7; do m = 1, 2; do l = 1, 5; do k = 1, 2; do j = 1, 3; do i = 1, 2
    a(i, j, k, l, m, n) = i + 2 * j + 3 * k * l + 5 * m * n
  end do; end do; end do; end do; end do; end do
  a(2, 2, 1, 3, 2, 6) = -a(1, 3, 2, 5, 1, 1)
!DVM$ REGION
!DVM$ PARALLEL (n, l) ON a(*, *, *, l, *, n), ACROSS (a(0:0, 0:0, 0:0, 1:0, 0:0, 1:1))
  do n = 2, 6
    do l = 2, 5
      a(:, :, :, l, :, n) = mod(a(:, :, :, l - 1, :, n) + a(:, :, :, l, :, n - 1) + a(:, :, :, l, :, n + 1), 97)
    end do
  end do
!DVM$ END REGION
  print *, a(1, 2:3, :, 4, 1, 5), sum(a * a)
end subroutine

subroutine in_common
  implicit none
  integer :: a(10), k, i
  common /shared/ k, a
!DVM$ DISTRIBUTE a(BLOCK)
  k = 3
!DVM$ PARALLEL (i) ON a(i)
  do i = 1, 10
    a(i) = i
  end do
  call scale_common
  print *, a
end subroutine

subroutine scale_common
  implicit none
  integer :: x(0:9), factor, i
  common /shared/ factor, x
!DVM$ DISTRIBUTE x(BLOCK)
!DVM$ REGION
!DVM$ PARALLEL (i) ON x(i)
  do i = 0, 9
    x(i) = factor * x(i) + i
  end do
!DVM$ END REGION
end subroutine

recursive subroutine recursion(n)
  implicit none
  integer :: n, a(2 * n), i
!DVM$ DISTRIBUTE a(BLOCK)
!DVM$ PARALLEL (i) ON a(i)
  do i = 1, 2 * n
    a(i) = n * i
  end do
  if (n == 0) return
  call recursion(n - 1)
  call add_index(a, 2 * n)
  print *, a
end subroutine

subroutine add_index(x, n)
  implicit none
  integer :: n, x(-3:n - 4), i
!DVM$ INHERIT x
!DVM$ PARALLEL (i) ON x(i)
  do i = -3, n - 4
    x(i) = x(i) + i
  end do
end subroutine

subroutine thin_blocks
  implicit none
  integer :: a(3, 3), b(3, 3), i, j
!DVM$ DISTRIBUTE (BLOCK, BLOCK), SHADOW (2:2, 2) :: a, b
!DVM$ REGION
!DVM$ PARALLEL (j, i) ON a(i, j)
  do j = 1, 3
    do i = 1, 3
      a(i, j) = i + 4 * j
    end do
  end do
!DVM$ PARALLEL (j, i) ON b(i, j), SHADOW_RENEW (a(CORNER))
  do j = 1, 3
    do i = 1, 3
      b(i, j) = a(max(i - 2, 1), min(j + 2, 3)) - a(min(i + 1, 3), max(j - 1, 1))
    end do
  end do
!DVM$ END REGION
  print *, b
end subroutine
