import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import yoke


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_sine_mode_decays_by_its_eigenvalue(precision):
    shape, spacing = (9, 12, 17), (1, 2, 3)
    waves = [np.sin(np.linspace(0, np.pi, side)) for side in shape]
    mode = np.einsum("k,j,i->kji", *waves)
    rate = sum((2 - 2 * np.cos(np.pi / (side - 1))) / h**2 for side, h in zip(shape[::-1], spacing, strict=True))

    result = yoke.heat(np.asfortranarray(mode), steps=50, spacing=spacing, time_step=0.1, precision=precision)
    assert result.temperature.dtype == {"double": np.float64, "single": np.float32}[precision]
    assert_allclose(result.temperature, mode * (1 - 0.1 * rate) ** 50, atol=10 * np.finfo(result.temperature.dtype).eps)


def test_a_bar_settles_to_a_straight_line():
    result = yoke.heat(
        0, size=(11, 4, 5), faces=[100, 0, *["insulated"] * 2, *["periodic"] * 2], stencil=7, tolerance=1e-9
    )
    assert result.converged
    assert result.change < 1e-9
    assert_allclose(result.temperature[2, 1], np.linspace(100, 0, 11), atol=1e-6)


def test_slabs_on_any_devices_give_the_commands_bits(command, server, tmp_path):
    subprocess.check_call([command, "heat", "--size", "20x16x30", "--steps", "40", "-o", tmp_path / "field.npy"])
    result = yoke.heat(size=(20, 16, 30), steps=40, devices=["cpu", server.address])
    assert_array_equal(result.temperature, np.load(tmp_path / "field.npy"))
    assert_array_equal(yoke.heat(tmp_path / "field.npy", steps=0).temperature, result.temperature)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "size="),
        ({"initial": np.zeros((4, 4))}, "nz, ny, nx"),
        ({"initial": np.full((4, 4, 4), np.nan)}, "initial"),
        ({"initial": np.zeros((4, 4, 4)), "source": np.zeros((4, 4, 5))}, "source"),
        ({"size": (8, 8, 8), "time_step": 1}, "stable"),
        ({"size": (8, 8, 8), "faces": "cold"}, "'cold'"),
        ({"size": (8, 8, 8), "stencil": 11, "diffusivity": 2}, "stencil"),
    ],
)
def test_mistakes_name_their_cause(options, message):
    with pytest.raises(ValueError, match=message):
        yoke.heat(**options)
