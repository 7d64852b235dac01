!> The runtime's Fortran 2018 interface, which wraps yoke.h. A call that fails sets its optional `stat` argument. If
!> `stat` is absent, it prints the message and stops the program.
module yoke
  use yoke_c, only: yoke_message, yoke_ok, yoke_invalid_argument, yoke_invalid_operation, yoke_out_of_memory, &
    yoke_task_failed, yoke_cancelled, yoke_bad_input, yoke_io_error, yoke_device_lost, &
    yoke_int8, yoke_int16, yoke_int32, yoke_int64, yoke_uint8, yoke_uint16, yoke_uint32, yoke_uint64, &
    yoke_float32, yoke_float64, yoke_struct, yoke_in, yoke_out, yoke_in_out, yoke_table, yoke_result, &
    yoke_team_size, yoke_team_scratch, yoke_member_scratch, yoke_team_status
  use yoke_devices
  use yoke_events, only: yoke_event
  use yoke_kernels
  use yoke_tasks
  implicit none
end module
