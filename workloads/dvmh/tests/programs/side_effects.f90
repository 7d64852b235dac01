! Values that leave an iteration by other ways than its arrays. Each loop must give the serial result.
module effects
  implicit none
  integer :: calls = 0
  interface bump
    module procedure bump_integer, bump_real
  end interface
  interface operator(.counted.)
    module procedure counted
  end interface
  interface
    module subroutine fill(a, n)
      integer :: n, a(n)
!DVM$ INHERIT a
    end subroutine
  end interface
contains
  subroutine bump_integer(x)
    integer :: x
    x = x + 1
  end subroutine

  subroutine bump_real(x)
    real :: x
    x = x + 1
  end subroutine

  integer function counted(x)
    integer, intent(in) :: x
    calls = calls + 1
    counted = x + calls
  end function

  subroutine set_if_large(x, y)
    integer :: x, y
    type_check: if (x > 20) then
      y = x
    end if type_check
  end subroutine

  subroutine leave_last(a, last)
    integer :: a(40), last, i
!DVM$ INHERIT a
!DVM$ PARALLEL (i) ON a(i)
    do i = 1, 40
      last = a(i)
      a(i) = last + 1
    end do
  end subroutine

  subroutine apply(step)
    external step
    call step
  end subroutine
end module

submodule (effects) bodies
contains
  module procedure fill
    integer :: i
!DVM$ PARALLEL (i) ON a(i)
    do i = 1, n
      a(i) = mod(17 * i, 31)
    end do
  end procedure
end submodule

program side_effects
  use effects
  use ieee_arithmetic
  implicit none
  integer, parameter :: n = 40
  integer :: a(n), i, j, round, x, y, z, top, first, second
  equivalence (first, second)
  integer, pointer :: p(:), q(:)
  real :: r(n)
  logical :: has_divided
!DVM$ DISTRIBUTE (BLOCK) :: a, p, q
!DVM$ ALIGN r(i) WITH a(i)
  call fill(a, n)

  ! These keep their last values.
  call leave_last(a, x)
  print *, x
  y = 0
  data_pass: do round = 1, 2
    print *, y
!DVM$ PARALLEL (i) ON a(i)
    do i = 1, n
      y = a(i)
      a(i) = y + 1
    end do
  end do data_pass
!DVM$ PARALLEL (j, i) ON a(j)
  do j = 2, n, 3
    do i = 1, 1
      a(j) = a(j) + i
    end do
  end do
  print *, i, j

  ! These carry values from one iteration to the next.
  z = 0
!DVM$ PARALLEL (i) ON a(i)
  do i = 1, n
    if (a(i) < 20) goto 10
    z = a(i)
10  a(i) = a(i) + z
  end do
!DVM$ PARALLEL (i) ON a(i)
  do i = 1, n
    call set_if_large(a(i) - 20, z)
    a(i) = a(i) + z
  end do
!DVM$ PARALLEL (i) ON a(i)
  do i = 1, n
    call bump(z)
    a(i) = a(i) + z
  end do
!DVM$ PARALLEL (i) ON a(i)
  do i = 1, n
    a(i) = .counted. a(i)
  end do
  top = 0
!DVM$ PARALLEL (i) ON a(i), REDUCTION (MAX(top))
  do i = 1, n
    top = top + a(i)
  end do

  ! These use one variable by two names.
!DVM$ PARALLEL (i) ON a(i), PRIVATE (first)
  do i = 1, n
    first = i
    a(i) = a(i) + second
  end do
  allocate (p(n))
  p = 1
  q => p
!DVM$ PARALLEL (i) ON p(i)
  do i = 2, n
    p(i) = q(i - 1) + 1
  end do
  print *, a, top, p

  ! Every thread rounds as the program says, and its exceptions reach the program.
  call ieee_set_rounding_mode(ieee_down)
!DVM$ PARALLEL (i) ON r(i)
  do i = 1, n
    r(i) = 1 / real(a(i))
  end do
  call ieee_set_rounding_mode(ieee_nearest)
  print *, transfer(r, a)
!DVM$ PARALLEL (i)
  do i = 1, n
    r(i) = 1 / real(n - i)
  end do
  call ieee_get_flag(ieee_divide_by_zero, has_divided)
  print *, has_divided

  call apply(count_round)
  print *, round
contains
  subroutine count_round
    round = round + 1
  end subroutine
end program
