!> Threads upload rings of charges. Other threads then evaluate the potential on each axis, and check the exact formula.
program probe
  use, intrinsic :: iso_fortran_env, only: real64
  use charge_clouds
  implicit none
  integer, parameter :: rings = 8, charges = 1000, calls = 50
  real(real64), parameter :: pi = acos(-1.0_real64)
  type(cloud) :: clouds(rings)
  character(4096) :: spec, plugin
  real(real64) :: worst
  integer :: ring, height

  if (command_argument_count() == 0) error stop 'usage: probe cpu PLUGIN, or probe SERVER'
  call get_command_argument(1, spec)
  if (command_argument_count() == 1) then
    call start_library(spec)
  else
    call get_command_argument(2, plugin)
    call start_library(spec, plugin)
  end if

  !$omp parallel do
  do ring = 1, rings
    call place(clouds(ring), circle(real(ring, real64)))
  end do

  worst = 0
  !$omp parallel do collapse(2) schedule(dynamic) reduction(max:worst)
  do height = 1, calls
    do ring = 1, rings
      worst = max(worst, relative_error(ring, real(height, real64)))
    end do
  end do

  do ring = 1, rings
    call discard(clouds(ring))
  end do
  call stop_library()
  if (.not. worst < 1e-12_real64) error stop 'a potential is wrong'
  print '(i0, a)', rings*calls, ' calls agree with the formula'

contains

  function circle(radius) result(points)
    real(real64), intent(in) :: radius
    real(real64) :: points(3, charges)
    integer :: i

    do i = 1, charges
      points(:, i) = radius*[cos(2*pi*i/charges), sin(2*pi*i/charges), 0.0_real64]
    end do
  end function

  real(real64) function relative_error(ring, z)
    integer, intent(in) :: ring
    real(real64), intent(in) :: z
    real(real64), allocatable :: potential(:)

    call potential_at(clouds(ring), reshape([0.0_real64, 0.0_real64, z, 0.0_real64, 0.0_real64, -z], [3, 2]), potential)
    relative_error = maxval(abs(potential*hypot(real(ring, real64), z)/charges - 1))
  end function

end program
