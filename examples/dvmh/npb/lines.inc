! The solves along x and y of BT and SP. These lines lie within a plane, so no rank waits for another. Each iteration
! copies a batch of lines into private arrays, with the lines side by side, and solves them there.
!
! The including program supplies the module line_solver. Both procedures here are RECURSIVE only so that their large
! work arrays may lie on the stack.
module plane_solves
  use flow
  use line_solver, only: solve_lines, upper_size
  implicit none

contains

  recursive subroutine solve_along_x()
    real(dp) :: states(lanes, 5, 0:max_n - 1), y(lanes, 5, -1:max_n), upper(upper_size, -1:max_n)
    integer :: i, j, k, l

    !DVM$ REGION
    !DVM$ PARALLEL (k, j) ON rhs(*, *, j, k), PRIVATE(i, l, states, y, upper)
    do k = 1, n - 2
      do j = 1, n - 2, lanes
        ! Spare lanes of the last batch solve the line on the boundary, and are not copied back.
        do l = 1, lanes
          do i = 0, n - 1
            states(l, :, i) = u(i, :, min(j + l - 1, n - 1), k)
            y(l, :, i) = rhs(i, :, min(j + l - 1, n - 1), k)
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

end module plane_solves
