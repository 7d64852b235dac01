! The parts that all five benchmarks share: the class argument, the clock and the report.
! The problems and their reference values are those of the NAS Parallel Benchmarks (Bailey et al. 1991).
module benchmark_report
  use, intrinsic :: iso_fortran_env, only: error_unit, int64
  implicit none
  private
  public :: dp, int64, chosen_class, wall_time, report

  integer, parameter :: dp = kind(1d0)
  character(*), parameter :: class_names = 'SWABC'

contains

  ! Returns the class that the first argument names, as a number from 1 for S to 5 for C. The default is S.
  integer function chosen_class()
    character(32) :: argument

    argument = 'S'
    if (command_argument_count() > 0) call get_command_argument(1, argument)
    chosen_class = index(class_names, argument(1:1))
    if (chosen_class == 0 .or. len_trim(argument) /= 1) then
      write (error_unit, '(3a)') 'The class is "', trim(argument), '"; it must be S, W, A, B or C.'
      stop 2
    end if
  end function chosen_class

  ! Returns the wall clock in seconds, once every rank has finished its earlier loops.
  real(dp) function wall_time()
    integer(int64) :: ticks, ticks_per_second

    !DVM$ BARRIER
    call system_clock(ticks, ticks_per_second)
    wall_time = real(ticks, dp) / real(ticks_per_second, dp)
  end function wall_time

  ! Prints the results, and stops with an error unless every value agrees with its reference. A NaN agrees with nothing.
  subroutine report(name, class_number, seconds, operations, values, references)
    character(*), intent(in) :: name
    integer, intent(in) :: class_number
    real(dp), intent(in) :: seconds, operations, values(:), references(:)
    real(dp), parameter :: tolerance = 1d-8
    real(dp) :: errors(size(values))
    integer :: i

    errors = abs(values - references) / abs(references)
    print '(4a)', ' NAS benchmark ', name, ', class ', class_names(class_number:class_number)
    print '(2a22, a16)', 'Value', 'Reference', 'Relative error'
    do i = 1, size(values)
      print '(2es22.13, es16.1)', values(i), references(i), errors(i)
    end do
    print '(a, f13.4)', ' Time in seconds =', seconds
    print '(a, f13.1)', ' Mop/s total     =', 1d-6 * operations / max(seconds, 1d-9)
    if (all(errors <= tolerance)) then
      print '(a)', ' Verification    =   SUCCESSFUL'
    else
      print '(a)', ' Verification    = UNSUCCESSFUL'
      error stop 1
    end if
  end subroutine report

end module benchmark_report
