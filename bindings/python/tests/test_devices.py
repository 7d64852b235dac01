import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import yoke

SERIES = np.dtype([("first", "i4"), ("step", "i4")])


@pytest.mark.parametrize(
    "array",
    [
        np.arange(24.0).reshape(2, 3, 4),
        np.arange(24, dtype=np.int16).reshape(4, 6).T[::2],
        np.arange(3, dtype=">i4"),
        np.array([True, False]),
        np.array([1j]),
        np.array([(1, 2)], SERIES),
        np.zeros((0, 3)),
    ],
)
def test_an_array_comes_back_as_it_went(device, array):
    back = np.asarray(device.upload(array))
    assert_array_equal(back, array)
    assert back.dtype == array.dtype.newbyteorder("=")


def test_a_kernel_works_on_resident_rows_and_travelling_arrays(device):
    y = device.allocate((3, 2), np.float32)
    stream = device.stream()
    x = np.array([1, 2], np.float32)
    stream.submit("test.saxpy", 2, x, y[-1:])
    x[:] = 100  # it was copied
    stream.submit("test.saxpy", 0.5, [2, 4, 6, 8], y[:2], threads=1, priority=3)
    stream.submit("test.saxpy", -1, y[:1], y[1:2])
    assert stream.mark().result() is None
    assert_array_equal(y.numpy(), [[1, 2], [2, 2], [2, 4]])


def test_a_kernel_takes_structs_and_tables_and_gives_a_result(device):
    for series in np.array((5, -2), SERIES), np.array((5, -2), ">i4,>i4"), struct.pack("ii", 5, -2):
        terms = device.submit("test.series", series, [0, 255]).result()
        assert terms.dtype == np.int64
        assert terms.tolist() == [5, -505]


def test_a_struct_with_other_members_is_refused(device):
    with pytest.raises((yoke.InvalidArgument, TypeError)):
        device.submit("test.series", np.array((5, -2), "i4,f4"), [0]).result()


def test_a_pool_takes_kernels_and_outlives_a_server(server, plugin):
    pool = yoke.open_pool([server.address, "cpu"], plugins=[plugin])
    for _ in range(2):
        terms = [pool.submit("test.series", np.array((first, 2), SERIES), [3]) for first in range(50)]
        assert [term.result()[0] for term in terms] == list(range(6, 56))
        server.kill()
    assert pool.replicate([1.5, 2]).numpy().tolist() == [1.5, 2]
    assert [hit.score for hit in yoke.align("ACGTACGT", "ACGTACGT", 2, -1, 1, 1, devices=pool)] == [16]


def test_an_upload_changes_no_value():
    device = yoke.open()
    assert device.upload(b"AC").numpy().tolist() == [65, 67]
    for values, dtype in ([300, -1], "u1"), ([1.5], "i4"), ([1e300], "f4"):
        with pytest.raises(yoke.InvalidArgument, match="unchanged"):
            device.upload(values, dtype)


def test_copies_come_from_arrays_and_from_other_devices(device):
    buffer = device.allocate(4, np.int32)
    device.copy([1, 2], buffer[:2])
    device.copy(yoke.open().upload([3, 4], np.int32), buffer[2:])
    assert buffer.numpy().tolist() == [1, 2, 3, 4]
    for source in [1, 2, 3], [0.5] * 4, device.allocate(4, np.float32):
        with pytest.raises(yoke.InvalidArgument):
            device.copy(source, buffer)


def test_arguments_that_do_not_fit_are_refused_at_once(device):
    floats = device.allocate(1, np.float32)
    one = np.array((0, 1), SERIES)
    for call, message in [
        (["test.absent"], "no such kernel"),
        (["test.saxpy", 1], r"it got 1 argument; the kernel's parameters are \(float32, In<float32>, InOut<float32>\)"),
        (["test.saxpy", 1, [1], [1]], "argument 3 is not a buffer"),
        (["test.saxpy", 1, [1], device.allocate(1)], "argument 3 is a buffer of float64"),
        (["test.saxpy", [1, 2], [1], floats], "argument 1 is not one element"),
        (["test.saxpy", floats, [1], floats], "argument 1 is a buffer"),
        (["test.saxpy", 1j, [1], floats], "argument 1 is of complex128"),
        (["test.saxpy", None, [1], floats], "argument 1 is of object"),
        (["test.saxpy", 1, [1], yoke.open().allocate(1, np.float32)], "of another device"),
        (["test.saxpy", 1, b"a", floats], "argument 2 is of uint8"),
        (["test.series", 5.0, [0]], "argument 1 is of float64"),
        (["test.series", one, [256]], "argument 2 is of int64"),
        (["test.series", one, [1.0]], "argument 2 is of float64"),
    ]:
        with pytest.raises(yoke.InvalidArgument, match=message):
            device.submit(*call)


def test_errors_are_also_the_built_in_ones(tmp_path):
    with pytest.raises(ValueError, match="gpu"):
        yoke.open("gpu")
    with pytest.raises(ValueError, match="policy is 'lifo'"):
        yoke.open(policy="lifo")
    with pytest.raises(ValueError, match="threads is -1"):
        yoke.open(threads=-1)
    with pytest.raises(OSError, match=r"absent\.so"):
        yoke.open(plugins=[tmp_path / "absent.so"])
    for size in 1 << 20, 1 << 70:
        with pytest.raises(MemoryError):
            yoke.open(memory_bytes=1 << 20).allocate(size)
    with pytest.raises(yoke.InvalidArgument, match="object"):
        yoke.open().upload([None])


def test_a_lost_server_fails_its_tasks(server, tmp_path):
    held = yoke.open(server.address).submit("test.hold", b"never\0")
    server.kill()
    with pytest.raises(ConnectionError, match="the server is lost"):
        held.result()
