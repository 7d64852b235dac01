! The NAS benchmark EP, "embarrassingly parallel". It makes pairs of Gaussian deviates by the polar method, sums them,
! and counts them in ten bins by their magnitude. The only communication is the final reduction.
!
!   gfortran -O3 ep.f90 -o ep && ./ep A

include 'report.inc'
include 'random.inc'

module gaussian_pairs
  use benchmark_report, only: dp, int64
  use random_numbers
  implicit none

  integer(int64), parameter :: seed = 271828183
  integer, parameter :: batch_pairs = 2**14  ! One iteration of the parallel loop draws this many pairs.
  integer, parameter :: lanes = 128          ! It draws this many side by side, so that its loops vectorise.

contains

  ! Adds the deviates of one batch to the sums and the counts. The first batch has the number 0.
  pure subroutine add_batch(batch, sum_x, sum_y, counts)
    integer, intent(in) :: batch
    real(dp), intent(inout) :: sum_x, sum_y
    integer(int64), intent(inout) :: counts(0:9)
    integer(int64) :: first(lanes), second(lanes), leap
    real(dp) :: x(lanes), y(lanes), t(lanes), lane_sum_x(lanes), lane_sum_y(lanes), factor
    integer :: bin(lanes), round, accepted, l

    ! Each lane holds the states of one pair, and leaps over the pairs of the other lanes.
    first(1) = state_after(seed, 2_int64 * batch_pairs * batch + 1)
    second(1) = times(first(1), multiplier)
    do l = 2, lanes
      first(l) = times(second(l - 1), multiplier)
      second(l) = times(first(l), multiplier)
    end do
    leap = state_after(1_int64, 2_int64 * lanes)

    lane_sum_x = 0
    lane_sum_y = 0
    do round = 1, batch_pairs / lanes
      do l = 1, lanes
        x(l) = 2 * uniform(first(l)) - 1
        y(l) = 2 * uniform(second(l)) - 1
        t(l) = x(l)**2 + y(l)**2
        first(l) = times(first(l), leap)
        second(l) = times(second(l), leap)
      end do

      ! The points inside the unit circle move to the front. A branch here would often be mispredicted.
      accepted = 0
      do l = 1, lanes
        x(accepted + 1) = x(l)
        y(accepted + 1) = y(l)
        t(accepted + 1) = t(l)
        accepted = accepted + merge(1, 0, t(l) <= 1)
      end do

      do l = 1, accepted
        factor = sqrt(-2 * log(t(l)) / t(l))
        lane_sum_x(l) = lane_sum_x(l) + factor * x(l)
        lane_sum_y(l) = lane_sum_y(l) + factor * y(l)
        bin(l) = int(factor * max(abs(x(l)), abs(y(l))))
      end do
      do l = 1, accepted
        counts(bin(l)) = counts(bin(l)) + 1
      end do
    end do
    sum_x = sum_x + sum(lane_sum_x)
    sum_y = sum_y + sum(lane_sum_y)
  end subroutine add_batch

  subroutine draw_pairs(batches, sum_x, sum_y, counts)
    integer, intent(in) :: batches
    real(dp), intent(out) :: sum_x, sum_y
    integer(int64), intent(out) :: counts(0:9)
    integer :: batch
    ! There is no array to distribute, so a template divides the batches among the ranks.
    !DVM$ TEMPLATE work(0:batches - 1)
    !DVM$ DISTRIBUTE work(BLOCK)

    sum_x = 0
    sum_y = 0
    counts = 0
    !DVM$ REGION
    !DVM$ PARALLEL (batch) ON work(batch), REDUCTION(SUM(sum_x), SUM(sum_y), SUM(counts))
    do batch = 0, batches - 1
      call add_batch(batch, sum_x, sum_y, counts)
    end do
    !DVM$ END REGION
  end subroutine draw_pairs

end module gaussian_pairs

program ep
  use benchmark_report
  use gaussian_pairs
  implicit none

  integer, parameter :: log2_pairs(5) = [24, 25, 28, 30, 32]
  ! Each class has the sum of x, the sum of y and the number of accepted pairs.
  real(dp), parameter :: references(3, 5) = reshape([ &
    -3247.83465203474d0, -6958.407078382297d0, 13176389d0, &
    -2863.319731645753d0, -6320.053679109499d0, 26354769d0, &
    -4295.875165629892d0, -15807.32573678431d0, 210832767d0, &
    40338.15542441498d0, -26606.69192809235d0, 843345606d0, &
    47643.67927995374d0, -80840.72988043731d0, 3373275903d0], [3, 5])
  integer(int64) :: pairs, counts(0:9)
  real(dp) :: sum_x, sum_y, start, seconds
  integer :: class_number

  class_number = chosen_class()
  pairs = 2_int64**log2_pairs(class_number)

  start = wall_time()
  call draw_pairs(int(pairs / batch_pairs), sum_x, sum_y, counts)
  seconds = wall_time() - start

  print '(a, 10(1x, i0))', ' Pairs in each bin:', counts
  call report('EP', class_number, seconds, 2d0 * pairs, [sum_x, sum_y, real(sum(counts), dp)], &
              references(:, class_number))
end program ep
