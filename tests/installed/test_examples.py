"""The programs of examples/, as they are built against the prefix alone."""


def test_c(bash):
    assert bash("$EXAMPLES/c/build/saxpy") == "y[0] = 7\n"


def test_c_is_c99_and_builds_with_pkg_config(bash):
    flags = "$(pkg-config --cflags --libs yoke) -Wl,-rpath,$(pkg-config --variable=libdir yoke)"
    assert bash(f"$CC -std=c99 -pedantic -Wall -Werror $EXAMPLES/c/saxpy.c {flags} && ./a.out") == "y[0] = 7\n"


def test_a_server_runs_the_plugin_and_one_without_it_says_so(bash):
    script = """
        serve --listen unix:demo.sock --plugin $EXAMPLES/plugin/build/libdot.so
        $EXAMPLES/plugin/build/client unix:demo.sock
        serve --listen tcp://127.0.0.1:0
        ! $EXAMPLES/plugin/build/client $address 2>&1
    """
    answer, refusal = bash(script).splitlines()
    assert answer == "x . y = 600000"
    assert "start its server with --plugin" in refusal


def test_fortran_threads_use_a_fortran_kernel_in_process_and_on_a_server(bash):
    script = """
        export OMP_NUM_THREADS=4
        $EXAMPLES/fortran/build/probe cpu $EXAMPLES/fortran/build/libcoulomb.so
        serve --listen unix:demo.sock --plugin $EXAMPLES/fortran/build/libcoulomb.so
        $EXAMPLES/fortran/build/probe unix:demo.sock
    """
    assert bash(script) == "400 calls agree with the formula\n" * 2


def test_the_fortran_module(bash):
    script = """
        gfortran -std=f2018 -Wall -Wno-unused-dummy-argument -Werror -fcheck=all,no-recursion,no-array-temps \\
          $(pkg-config --variable=fortran_sources yoke) $SOURCE/bindings/fortran/tests/module_test.f90 \\
          $(pkg-config --libs yoke) -Wl,-rpath,$(pkg-config --variable=libdir yoke)
        ! ./a.out 2>&1
    """
    output = bash(script)
    assert "passed" in output
    assert "absent.sock" in output
    assert "went on" not in output
