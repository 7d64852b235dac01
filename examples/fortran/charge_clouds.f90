!> A library that hides the device from its callers. Each cloud of charges is uploaded once, and stays on the device
!> between calls, which any thread may make.
module charge_clouds
  use, intrinsic :: iso_fortran_env, only: real64
  use yoke
  implicit none
  private
  public :: start_library, stop_library, cloud, place, potential_at, discard

  type :: cloud
    private
    type(yoke_buffer) :: charges
  end type

  type(yoke_device) :: device

contains

  subroutine start_library(spec, plugin)
    character(*), intent(in) :: spec
    character(*), intent(in), optional :: plugin

    call device%open(spec, plugin=plugin)
  end subroutine

  subroutine stop_library()
    call device%close()
  end subroutine

  subroutine place(this, charges)
    type(cloud), intent(out) :: this
    real(real64), intent(in) :: charges(:, :)

    call device%upload(charges, this%charges)
  end subroutine

  subroutine potential_at(this, points, potential)
    type(cloud), intent(in) :: this
    real(real64), intent(in) :: points(:, :)
    real(real64), allocatable, intent(out) :: potential(:)
    type(yoke_task) :: task
    type(yoke_event) :: event

    task = yoke_task('demo.potential')
    call task%add(this%charges)  ! resident
    call task%add(points)        ! travels with the task
    call device%submit(task, event)
    call event%result(potential)
    call event%free()
  end subroutine

  subroutine discard(this)
    type(cloud), intent(inout) :: this

    call this%charges%free()
  end subroutine

end module
