! What BT and SP share in solving on lines. The including program supplies the module line_solver, which works on a
! batch of lines that lie side by side in a private array.
!
! The lines along x and y lie within a plane, so no rank waits for another. Their procedures are RECURSIVE only so that
! the large work arrays may lie on the stack.
module line_batches
  use flow
  use line_solver, only: solve_lines, upper_size
  implicit none

  integer, parameter :: max_batches = ceiling((max_n - 2.0) / lanes)

  ! The solve along z keeps the upper triangle here between its two sweeps. The second index is the batch within a row.
  real(dp), allocatable :: upper_z(:, :, :, :)
  !DVM$ ALIGN upper_z(*, *, j, k) WITH u(*, *, j, k)
  !DVM$ SHADOW upper_z(0, 0, 0, 2:0)

contains

  subroutine set_up_lines()
    integer :: j, k

    allocate (upper_z(upper_size, batches, 0:n - 1, 0:n - 1))
    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON upper_z(*, *, j, k)
    do k = 0, n - 1
      do j = 0, n - 1
        upper_z(:, :, j, k) = 0
      end do
    end do
    !DVM$ END REGION
  end subroutine set_up_lines

  ! Copies the interior of a row into batches. Spare lanes of the last batch get the padding of the row.
  pure subroutine row_to_batches(row, batched)
    real(dp), intent(in) :: row(-1:row_end, 5)
    real(dp), intent(out) :: batched(lanes, 5, max_batches)
    integer :: b, m

    do m = 1, 5
      do b = 1, batches
        batched(:, m, b) = row(lanes * (b - 1) + 1:lanes * b, m)
      end do
    end do
  end subroutine row_to_batches

  pure subroutine batches_to_row(batched, row)
    real(dp), intent(in) :: batched(lanes, 5, max_batches)
    real(dp), intent(inout) :: row(-1:row_end, 5)
    integer :: b, m

    do m = 1, 5
      do b = 1, batches
        row(lanes * (b - 1) + 1:lanes * b, m) = batched(:, m, b)
      end do
    end do
  end subroutine batches_to_row

  recursive subroutine solve_along_x()
    real(dp) :: states(lanes, 5, 0:max_n - 1), y(lanes, 5, -1:max_n), upper(upper_size, -1:max_n)
    integer :: i, j, k, l, m

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON rhs(*, *, j, k), PRIVATE(i, l, m, states, y, upper)
    do k = 1, n - 2
      do j = 1, n - 2, lanes
        ! Spare lanes of the last batch solve the line on the boundary, and are not copied back.
        do l = 1, lanes
          do m = 1, 5
            do i = 0, n - 1
              states(l, m, i) = u(i, m, min(j + l - 1, n - 1), k)
              y(l, m, i) = rhs(i, m, min(j + l - 1, n - 1), k)
            end do
          end do
        end do
        call solve_lines(1, states, y, upper)
        do l = 1, min(lanes, n - 1 - j)
          do i = 1, n - 2
            rhs(i, :, j + l - 1, k) = y(l, :, i)
          end do
        end do
      end do
    end do
    !DVM$ END REGION
  end subroutine solve_along_x

  recursive subroutine solve_along_y()
    real(dp) :: states(lanes, 5, 0:max_n - 1), y(lanes, 5, -1:max_n), upper(upper_size, -1:max_n)
    integer :: i, j, k

    !DVM$ REGION
    !DVM$ PARALLEL (k, i) ON rhs(i, *, *, k), PRIVATE(j, states, y, upper)
    do k = 1, n - 2
      do i = 1, n - 2, lanes
        ! Spare lanes of the last batch lie in the padding of the rows, where the solution is zero.
        do j = 0, n - 1
          states(:, :, j) = u(i:i + lanes - 1, :, j, k)
          y(:, :, j) = rhs(i:i + lanes - 1, :, j, k)
        end do
        call solve_lines(2, states, y, upper)
        do j = 1, n - 2
          rhs(i:i + lanes - 1, :, j, k) = y(:, :, j)
        end do
      end do
    end do
    !DVM$ END REGION
  end subroutine solve_along_y

end module line_batches
