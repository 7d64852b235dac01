! The random numbers of EP and MG. The generator multiplies its state by 5**13 modulo 2**46, so an iteration of a
! parallel loop can jump straight to its own part of the sequence.
module random_numbers
  use benchmark_report, only: dp, int64
  implicit none

  integer(int64), parameter :: multiplier = 5_int64**13
  integer(int64), parameter :: low_23_bits = 2_int64**23 - 1, low_46_bits = 2_int64**46 - 1

contains

  ! Returns a * b modulo 2**46. The factors are split into halves of 23 bits, so that nothing overflows.
  pure integer(int64) function times(a, b)
    integer(int64), intent(in) :: a, b
    integer(int64) :: middle

    middle = iand(ishft(a, -23) * iand(b, low_23_bits) + iand(a, low_23_bits) * ishft(b, -23), low_23_bits)
    times = iand(ishft(middle, 23) + iand(a, low_23_bits) * iand(b, low_23_bits), low_46_bits)
  end function times

  ! Returns the state that comes the given number of steps after the seed.
  pure integer(int64) function state_after(seed, steps)
    integer(int64), intent(in) :: seed, steps
    integer(int64) :: power, remaining

    state_after = seed
    power = multiplier
    remaining = steps
    do while (remaining > 0)
      if (iand(remaining, 1_int64) == 1) state_after = times(state_after, power)
      power = times(power, power)
      remaining = remaining / 2
    end do
  end function state_after

  ! Returns the number in (0, 1) that a state stands for. Each half is converted as a default integer, because AVX2 has
  ! no instruction that converts long ones.
  pure real(dp) function uniform(state)
    integer(int64), intent(in) :: state

    uniform = 0.5d0**23 * int(ishft(state, -23)) + 0.5d0**46 * int(iand(state, low_23_bits))
  end function uniform

end module random_numbers
