! Sequential code and I/O on distributed arrays. It reads a number from the standard input.
module kinds_of_data
  implicit none
  type point
    integer :: x
    real :: weight(2)
  end type
contains
  subroutine make(a, n)
    integer, allocatable, intent(out) :: a(:)
    integer :: n, i
!DVM$ DISTRIBUTE a(BLOCK)
    allocate (a(n))
!DVM$ PARALLEL (i) ON a(i)
    do i = 1, n
      a(i) = i * i
    end do
  end subroutine

  subroutine negate(x)
    integer :: x(:), i
!DVM$ INHERIT x
!DVM$ PARALLEL (i) ON x(i)
    do i = 1, size(x)
      x(i) = -x(i)
    end do
  end subroutine
end module

program sequential
  call elements
  call whole_arrays
  call arguments
  call other_names
  call files
  call shared_world
  call large_local
end program

subroutine fill(a, n)
  integer :: n, a(n), i
!DVM$ INHERIT a
!DVM$ PARALLEL (i) ON a(i)
  do i = 1, n
    a(i) = mod(i * i, 23)
  end do
end subroutine

integer function total(a, n)
  integer :: n, a(n), i
!DVM$ INHERIT a
  total = 0
!DVM$ PARALLEL (i) ON a(i), REDUCTION (SUM(total))
  do i = 1, n
    total = total + i * a(i)
  end do
end function

subroutine elements
  implicit none
  integer, parameter :: n = 200000
  integer :: a(n), i, total
!DVM$ DISTRIBUTE a(BLOCK)
  call fill(a, n)
  a(1) = a(n) + a(n / 2)
  a(a(3)) = 5
  a(10:20:5) = -1
  choice: if (a(2) > 100) then
    print *, 'first'
  else if (a(n - 1) > 100) then choice
    print *, 'second'
  else if (a(15) == -1) then choice
    print *, 'third'
  else choice
    print *, 'fourth'
  end if choice
  call fill(a, 30)
  i = 1
  do while (a(i) /= 0)
    i = i + 1
  end do
  select case (a(n))
  case (0:11)
    print *, 'low', i
  case default
    print *, 'high', i
  end select
  do 10 i = 1, n, 1000
10  if (a(i) > 5) a(i) = 0
  print *, total(a, 3000), a(9), (a(i), i = 1, 3)
end subroutine

subroutine whole_arrays
  use kinds_of_data
  implicit none
  integer :: a(6, 7), b(0:5, 7), i
  integer, allocatable :: c(:, :), d(:, :)
  type(point) :: p(5)
!DVM$ DISTRIBUTE (BLOCK, BLOCK) :: a, c, d
!DVM$ DISTRIBUTE b(BLOCK, *)
!DVM$ DISTRIBUTE p(BLOCK)
  a = 3
  a(2:4, :) = reshape([(i, i = 1, 21)], [3, 7])
  b = 2 * a + max(a, 5)
  b(1:2, 5:7) = a(5:6, 1:3)
  a(:, 2:) = a(:, :6)
  a(:, 1) = a(:, 7) + b(3, 3)
  where (b > 20) b = -b
  forall (i = 1:6) a(i, i) = b(i - 1, 1)
  c = a
  c = c + b
  c = a(1:2, :)
  d = transpose(c)
  call move_alloc(d, c)
  c = c - 1
!DVM$ PARALLEL (i) ON p(i)
  do i = 1, 5
    p(i) = point(i, [i / 2.0, 1.0])
  end do
  p(4)%weight(2) = 8
  print *, a, sum(b), maxloc(b), count(a > 3), shape(c), c, p
end subroutine

subroutine without_directive(x)
  integer :: x(4)
  x(2) = x(1) + x(4)
  call fill(x(3), 2)
  x(1) = x(4)
end subroutine

subroutine arguments
  use kinds_of_data
  implicit none
  integer :: a(12), plain(5), m(4, 6), total
  integer, allocatable :: made(:)
!DVM$ DISTRIBUTE a(BLOCK)
!DVM$ DISTRIBUTE m(BLOCK, BLOCK)
  call fill(a, 12)
  call without_directive(a)
  call without_directive(a(7))
  call negate(a(2:12:2))
  call negate(a)
  call fill(plain, 5)
  call fill(m, 24)
  call negate(m(:, 5))
  call make(made, 9)
  call make(made, 7)
  print *, a, plain, m, made, total(a, 12), total(plain, 5)
end subroutine

subroutine other_names
  implicit none
  integer, target :: a(8)
  integer :: b(8), halves(4, 2), i
  integer, pointer :: alias(:)
  equivalence (b, halves)
!DVM$ DISTRIBUTE (BLOCK) :: a, b
  alias => a(3:6)
  call fill(a, 8)
  alias(1) = alias(4)
  associate (last => a(8))
!DVM$ PARALLEL (i) ON a(i)
    do i = 1, 8
      a(i) = a(i) + i
    end do
    print *, last, alias
  end associate
  call fill(b, 8)
  print *, halves(:, 2)
end subroutine

subroutine files
  implicit none
  integer :: a(9), b(9), i, status, length, total
  character(40) :: text
  logical :: exists
!DVM$ DISTRIBUTE (BLOCK) :: a, b
  namelist /settings/ length, text
  read *, length
  call fill(a, 9)
  open (7, file='numbers.txt', status='new')
  write (7, '(3i4)') (a(i) * length, i = 9, 1, -1)
  rewind (7)
  read (7, *) b(1:4)
  read (7, *, end=10) (b(i), i = 5, 9)
  print *, 'not reached'
10 close (7, status='delete')
  inquire (file='numbers.txt', exist=exists)
  open (7, file='numbers.txt', status='old', iostat=status)
  print *, b(1:7), exists, status /= 0
  open (newunit=i, status='scratch', form='unformatted')
  write (i) a
  rewind (i)
  read (i) b
  close (i)
  write (text, '(9i4)') b
  write (*, nml=settings)
  open (7, file='result.bin', access='stream')
  write (7) total(b, 9), b
end subroutine

! Ranks that saw different clocks or random numbers would take different branches, and hang or disagree.
subroutine shared_world
  implicit none
  integer :: a(16), i, agreeing
  integer(8) :: ticks
  real :: noise, seconds
!DVM$ DISTRIBUTE a(BLOCK)
  call random_seed()
  call random_number(noise)
  call system_clock(ticks)
  call cpu_time(seconds)
!DVM$ PARALLEL (i) ON a(i)
  do i = 1, 16
    a(i) = int(1e6 * noise) + int(mod(ticks, 1000000_8)) + int(1e6 * seconds)
  end do
  agreeing = count(a == a(1))
  print *, agreeing
end subroutine

subroutine large_local
  implicit none
  integer :: a(5000000), work(3000000), i, k, total
!DVM$ DISTRIBUTE a(BLOCK)
  total = 0
!DVM$ PARALLEL (i) ON a(1000000 * i), PRIVATE (work), REDUCTION (SUM(total))
  do i = 1, 4
    do k = 1, 3000000, 1000
      work(k) = i
    end do
    total = total + work(2999001)
  end do
  print *, total
end subroutine
