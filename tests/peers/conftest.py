"""These tests compare the `yoke` on the PATH with independent programs, on simulated data. They need no data files."""

import csv
import subprocess

import pytest


@pytest.fixture
def yoke(tmp_path):
    """Runs the command in the test's folder and returns its output."""

    def run(*arguments):
        return subprocess.check_output(["yoke", *map(str, arguments)], cwd=tmp_path, text=True)

    return run


@pytest.fixture
def yoke_table(yoke):
    """Runs the command and returns the rows of the table that it prints, each as a dictionary."""
    return lambda *arguments: list(csv.DictReader(yoke(*arguments).splitlines(), delimiter="\t"))
