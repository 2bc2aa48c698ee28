"""Queues, and processes on drivers of different kinds."""

import shutil

import pytest
from support import run_command, run_python

import vast

RANDOM_PROGRAMS = """
    from programs import Program
    from support import assert_matches_numpy
    for seed in {seeds}:
        program = Program(seed, length=14, operations=seed >= 2)
        assert_matches_numpy(program, *program.inputs)
    """


def test_a_spec_opens_the_same_object_each_time():
    assert vast.Device.open("opencl") is vast.Device.open("opencl:0")
    assert vast.Device.open("opencl") in vast.Device.list()
    with pytest.raises(RuntimeError, match="no device 'opencl:99'"):
        vast.Device.open("opencl:99")


def test_a_queue_sets_the_device_of_new_arrays():
    with vast.Queue.new(vast.Device.open("cpu")):
        assert str(vast.empty(1).device) == "cpu"
    assert vast.empty(1).device is vast.Device.get_default()


@pytest.mark.opencl
def test_a_device_with_its_own_memory_gives_the_same_results():
    program = (
        RANDOM_PROGRAMS.format(seeds=range(4))
        + """
    x = vast.zeros(3, dtype=vast.int32)
    view = np.asarray(x)
    with x.mapped() as a:
        a[0] = 1
        x += 1
    print(view, x + 0, x.device.get_stats().bytes_downloaded > 0)
    """
    )
    assert (
        run_python(program, VAST_DEBUG="discrete,poison,no-cache-alloc") == "[2 1 1] [2 1 1] True"
    )


def test_generated_kernels_are_clean_under_oclgrind(oclgrind):
    program = (
        RANDOM_PROGRAMS.format(seeds=range(0, 8, 2))
        + """
    x = vast.ones((201, 203), dtype=vast.float32)
    print(x.device.get_name(), vast.sum(vast.sum(x, axis=0)))
    """
    )
    assert run_python(program, **oclgrind) == "Oclgrind Simulator 40803.0"


def test_the_header_is_clean_under_oclgrind(oclgrind):
    program = """
        import test_cl_operation, test_kernel_header
        test_kernel_header.test_group_reductions_take_any_group((300,))
        test_kernel_header.test_access_by_index_and_through_a_function()
        for start in (1, 32):
            test_cl_operation.test_a_plain_kernel_keeps_within_a_slice(start, "opencl", vast.fuse)
        print(vast.Device.get_default().get_name())
        """
    assert run_python(program, **oclgrind) == "Oclgrind Simulator"


@pytest.mark.opencl
def test_a_device_without_float64_computes_in_float32():
    program = """
        import pytest
        x = vast.ones(3, dtype=vast.float32)
        print(x.device.has_float64(), x * 2.5, vast.fuse(lambda x: vast.mean(x * 2.5))(x))
        with pytest.raises(TypeError, match="cannot compute in float64"):
            vast.ones(3)
        """
    output = run_python(program, RUSTICL_ENABLE="llvmpipe", OCL_ICD_VENDORS="rusticl.icd")
    assert output == "False [2.5 2.5 2.5] 2.5"


def test_arrays_of_two_devices_mix_only_after_a_move():
    program = """
        import pytest
        from support import record
        a, b = vast.ones(2, device="opencl:0"), vast.ones(2)
        with pytest.raises(ValueError, match="different devices, opencl:0 and opencl:1"):
            a + b
        with pytest.raises(ValueError, match="device opencl:0, and the executor on opencl:1"):
            record(abs, [2], dtype="float64").set_input("x0", a)
        print(a.to_device(b.device) + b)
        """
    assert run_python(program, POCL_DEVICES="pthread pthread", VAST_DEVICE="opencl:1") == "[2. 2.]"


@pytest.mark.shares
def test_without_a_driver_the_default_is_cpu_and_opencl_says_why(tmp_path):
    program = """
        import pytest
        x = vast.asarray([1, 2])
        with pytest.raises(RuntimeError, match="no OpenCL driver is installed"):
            x.to_device("opencl")
        print(x.device, x[::-1] + 1)
        """
    assert run_python(program, OCL_ICD_VENDORS=tmp_path, VAST_DEVICE="") == "cpu [3 2]"


def test_exit_with_work_in_flight_is_clean():
    program = """
        from support import record
        live = [vast.linspace(1, 2, 2**21) ** 2.5 for _ in range(3)]
        executor = record(vast.tanh, [None], dtype="float64")
        executor.set_input("x0", vast.asarray(np.ones(2**20), device="cpu"))
        executor.run_async(None, None)
        print("leaving")
        """
    assert run_python(program) == "leaving"


@pytest.mark.opencl
def test_a_forked_child_gets_an_error_and_not_a_hang():
    program = """
        import os, sys
        x = vast.ones(3)
        if os.fork() == 0:
            try:
                print(x + 1)
            except RuntimeError as error:
                print(error)
            sys.exit()
        assert os.wait()[1] == 0
        """
    assert "cannot be used after a fork" in run_python(program)


@pytest.mark.opencl
def test_a_forked_worker_makes_new_arrays_on_cpu():
    program = """
        import multiprocessing
        def total(length):
            x = vast.ones(length)
            return str(x.device), float(vast.sum(x))
        total(2)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map_async(total, [3, 100_000]).get(60))
        """
    assert run_python(program) == "[('cpu', 3.0), ('cpu', 100000.0)]"


@pytest.mark.opencl
def test_a_forked_worker_gets_its_arrays_on_cpu():
    program = """
        import multiprocessing
        def total(x):
            return str(x.device), float(vast.sum(x))
        arrays = [vast.ones(3), vast.ones(4)]
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map_async(total, arrays).get(60))
        """
    assert run_python(program) == "[('cpu', 3.0), ('cpu', 4.0)]"


def test_a_french_locale_changes_neither_kernels_nor_text(tmp_path):
    built = run_command(
        shutil.which("localedef"), "-i", "fr_FR", "-f", "UTF-8", tmp_path / "fr_FR.UTF-8"
    )
    assert built.returncode == 0, built.stderr
    program = f"""
        import locale
        from gi.repository import Gio
        locale.setlocale(locale.LC_ALL, "fr_FR.UTF-8")
        file = Gio.File.new_for_path("{tmp_path}/graph.json")
        with vast.Graph() as graph:
            graph.add_output("y", vast.ones(1) * 1.5)
        graph.save(file)
        executor = vast.GraphExecutor.new(vast.Graph.load(file), None)
        print(locale.str(1.5), vast.ones(1) * 1.5, *executor.call([]))
        """
    assert run_python(program, LOCPATH=tmp_path) == "1,5 [1.5] [1.5]"
    assert "1.5]" in (tmp_path / "graph.json").read_text()
