!> Tests the module's procedures, with a kernel that the program registers itself. It stops at the first failed check.
module test_kernels
  use, intrinsic :: iso_c_binding
  use yoke
  implicit none

contains

  integer(c_int) function add_kernels(registry) bind(c)
    type(c_ptr), value :: registry

    add_kernels = yoke_add_kernel(registry, 'test.scale', [yoke_int32, yoke_in_out + yoke_int32], cpu=scale_by)
  end function

  recursive integer(c_int) function scale_by(team, operands, context) result(status) bind(c)
    type(c_ptr), value :: team, context
    type(yoke_operand), intent(inout) :: operands(*)
    integer(c_int32_t), pointer :: factor, values(:)

    call c_f_pointer(operands(1)%data, factor)
    call c_f_pointer(operands(2)%data, values, [operands(2)%size])
    values = factor*values
    status = yoke_team_status(team)
    if (factor == 0) status = yoke_fail(yoke_bad_input, 'the factor is zero')
  end function

end module

program module_test
  use test_kernels
  implicit none
  type(yoke_device) :: device
  type(yoke_stream) :: stream
  character(20) :: padded = 'cpu'
  integer :: stat

  call device%open('gpu', stat=stat)
  call expect(stat == yoke_invalid_argument .and. index(yoke_message(), 'gpu') > 0, 'a bad spec is named')
  call device%open(padded, kernels=add_kernels, threads=1, memory_bytes=4096_c_size_t)
  call device%open_stream(stream)
  call test_arrays()
  call test_tasks()
  call stream%close()
  call device%close()
  print '(a)', 'passed'
  call device%open('unix:absent.sock')  ! without `stat`, this stops the program
  print '(a)', 'went on'

contains

  subroutine test_arrays()
    real(c_double) :: matrix(3, 2) = reshape([1, 2, 3, 4, 5, 6], [3, 2]), row(2)
    real(c_double), allocatable :: doubles(:)
    real(c_float), allocatable :: floats(:)
    integer(c_int64_t), allocatable :: longs(:)
    type(yoke_buffer) :: buffers(5)
    type(yoke_event) :: event

    call device%upload(matrix, buffers(1))
    call device%upload(matrix(2, :), buffers(2))
    call buffers(1)%slice(5, 6, buffers(3))
    call stream%copy(buffers(2), buffers(3))
    call stream%download(buffers(1), event)
    call event%result(doubles)
    call expect(all(nint(doubles) == [1, 2, 3, 4, 2, 5]), 'a strided row lands in a slice that counts from 1')
    call stream%read(buffers(2), matrix(1, :))
    call expect(all(nint(matrix(:, 2)) == [5, 5, 6]), 'a read fills a strided row')
    call stream%read(buffers(1), row, stat)
    call expect(stat == yoke_invalid_argument, 'a short array is refused')
    call event%result(floats, stat)
    call expect(stat == yoke_invalid_argument .and. size(floats) == 0, 'a result keeps its type')

    call device%allocate(yoke_int64, 2, buffers(4))
    call stream%write([huge(0_c_int64_t), -1_c_int64_t], buffers(4))
    call stream%download(buffers(4), event)
    call event%result(longs)
    call expect(buffers(4)%size() == 2 .and. all(longs == [huge(0_c_int64_t), -1_c_int64_t]), 'long integers')
    call buffers(1)%slice(0_c_int64_t, buffers(1)%size(), buffers(5), stat)
    call expect(yoke_message() == 'the slice 0:6 is not within 1:6', 'a bad slice is named as it was written')
    call device%allocate(yoke_float32, -1, buffers(5), stat)
    call expect(stat == yoke_invalid_argument, 'a negative size is refused')
    call device%allocate(yoke_float32, 4096, buffers(5), stat)
    call expect(stat == yoke_out_of_memory, 'the budget holds')
    call event%free()
    call buffers%free()
  end subroutine

  subroutine test_tasks()
    type(yoke_buffer) :: buffer
    type(yoke_task) :: task
    type(yoke_event) :: event
    integer(c_int32_t), target :: values(3), factor

    call device%upload([1, 2, 3], buffer)
    do factor = 3, 0, -1
      task = yoke_task('test.scale', threads=1, priority=2)
      if (factor == 2) call task%add(yoke_int32, c_loc(factor), 1)
      if (factor /= 2) call task%add(factor)
      call task%add(buffer)
      if (factor < 3) call task%after(event)
      call stream%submit(task, event)
      if (factor == 1) call device%read(buffer, values)
    end do
    call expect(all(values == [6, 12, 18]), 'tasks run in order')
    call expect(event%ready(60.0_c_double), 'a task ends')
    call event%wait(stat)
    call expect(stat == yoke_bad_input .and. index(yoke_message(), 'the factor is zero') > 0, 'a kernel fails')
    call stream%finish(stat)
    call expect(stat /= yoke_ok, 'a stream keeps its failure')
    call event%free()
    call buffer%free()
  end subroutine

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop 'failed: '//what
  end subroutine

end program
