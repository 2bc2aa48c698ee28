import numpy as np
import pytest
from kernels import AXPY, COPY, HEADER, kernel, ramp
from support import assert_same, counting, run_python

import vast

pytestmark = pytest.mark.kernels

FILL = "__kernel void fill (__global int *z) { z[get_global_id (0)] = VALUE; }\n"


def fill(operation):
    z = vast.empty(1, dtype=vast.int32)
    operation(z)
    return z.item()


@pytest.mark.parametrize("start", [0, 1, 32, 33])
@pytest.mark.parametrize("place", [None, "cpu", pytest.param("shared", marks=pytest.mark.shares)])
def test_a_plain_kernel_keeps_within_a_slice(start, place, mode):
    host, expected = ramp(99), ramp(99)
    y = vast.asarray(host, copy=False) if place == "shared" else vast.asarray(host, device=place)
    x = vast.asarray(ramp(99), device=y.device)
    axpy = kernel(AXPY)
    (axpy if place == "cpu" else mode(axpy))(x[2:39], y[start : start + 37], 2)
    expected[start : start + 37] += 2 * ramp(99)[2:39]
    assert_same(y, expected)


@pytest.mark.opencl
def test_a_pointer_to_vectors_is_aligned_and_counted_in_vectors():
    x = vast.asarray(ramp(20))
    kernel("__kernel void twice (__global float8 *x) { x[get_global_id (0)] *= 2; }")(x[1:17])
    assert_same(x, ramp(20) * np.float32([1, *[2] * 16, 1, 1, 1]))


def test_an_input_that_overlaps_an_output_is_read_first(mode):
    x, y = vast.asarray(ramp(5000)), vast.asarray(ramp(5000))
    mode(kernel(COPY))(x[::-1], x)
    mode(kernel(AXPY))(y[:-32], y[32:], 1)
    assert_same(x, ramp(5000)[::-1])
    assert_same(y[32:], ramp(5000)[32:] + ramp(4968))


def test_a_hundred_chained_calls_transfer_nothing(mode):
    axpy = kernel(AXPY)

    def chain(x, y):
        for _ in range(50):
            axpy(x, y, 1)
            axpy(y, x, 0)

    x, y = vast.asarray(ramp(64)), vast.asarray(ramp(64))
    with counting() as growth:
        mode(chain)(x, y)
        x.device.synchronize()
    assert (growth.launches, growth.bytes_uploaded, growth.bytes_downloaded) == (100, 0, 0)
    assert_same(y, 51 * ramp(64))


def test_a_retriever_spares_the_copies_of_a_host_array():
    x, y = (vast.asarray(ramp(8), device="cpu") for _ in range(2))
    resident, axpy = vast.ones(8, dtype=vast.float32), kernel(AXPY)
    axpy.set_buffer_retriever(lambda array: resident.get_mem_ref() if array is x else None)
    with counting() as growth:
        axpy(x, y, 1)
    assert (growth.bytes_uploaded, growth.bytes_downloaded) == (32, 32)
    assert_same(y, ramp(8) + 1)
    axpy.set_buffer_retriever(lambda _: vast.MemRef.new(None, 4))
    with pytest.raises(ValueError, match=r"buffer retriever.*32 bytes"):
        axpy(x, y, 1)


def test_sizes_and_local_memory_are_those_at_the_call(mode):
    source = """
        __kernel void mirror (__global float *x, __local float *row)
        {
          const int i = get_global_id (1) * get_global_size (0) + get_global_id (0);
          row[get_local_id (0)] = x[i];
          barrier (CLK_LOCAL_MEM_FENCE);
          x[i] = row[get_local_size (0) - 1 - get_local_id (0)];
        }
        """
    mirror = kernel(source)

    @mode
    def compute(x):
        for width in (2, 4):
            mirror.set_global_size((4, 2))
            mirror.set_local_size((width, 1))
            mirror.set_local_memory("row", 4 * width)
            mirror(x)

    x = vast.asarray(ramp(8))
    compute(x)
    assert x.tolist() == [2, 3, 0, 1, 6, 7, 4, 5]


def test_typedefs_are_seen_through_and_structs_take_any_array():
    source = """
        typedef REAL real;
        typedef struct { float a, b; } Pair;
        __kernel void swap (__global const Pair *p, __global real *z, real k) { *z = k * p->b; }
        """
    operation, pair, z = (
        kernel(source, options="-D REAL=double"),
        vast.asarray(ramp(2)),
        vast.empty(1),
    )
    operation(pair, z, np.float32(2.5))
    assert z.item() == 2.5
    with pytest.raises(TypeError, match="argument 'z': it takes float64, not float32"):
        operation(pair, pair, 1)


def test_edited_includes_and_defines_reach_the_next_build(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "fill.cl").write_text(
        '\ufeff#include "a.h"\r\n#include "a.h"\n/*\n#include "a.h"\n*/\n' + FILL
    )
    (tmp_path / "a.h").write_text(
        '#pragma once\n#if 0\n#include "absent.h"\n#endif\n#include <b.h>\nstruct A { int a; };'
    )
    file = vast.ClOperation.new_from_file(None, tmp_path / "fill.cl", "fill").props.file
    for value, extra in [(1, 0), (2, 0), (2, 5)]:
        (tmp_path / "lib/b.h").write_text(f'#include "../a.h"\n#define VALUE ({value} + EXTRA)\n')
        operation = vast.ClOperation(file=file, options=f"-DEXTRA={extra} -I {tmp_path}/lib")
        assert fill(operation) == value + extra


def test_an_include_that_a_macro_names_is_never_stale(tmp_path):
    for value in (1, 2):
        (tmp_path / "a.h").write_text(f"#define VALUE {value}\n")
        (tmp_path / "a.cl").write_text(f'#define NAME "a.h"\n#include NAME\n{FILL}')
        assert fill(vast.ClOperation.new_from_file(None, tmp_path / "a.cl")) == value


def test_a_second_process_does_not_compile_a_kernel_again(tmp_path):
    program = """
        from kernels import COPY, kernel, ramp
        z = vast.empty(2, dtype=vast.float32)
        kernel(COPY)(vast.asarray(ramp(2)), z)
        print(z, z.device.get_stats().kernels_compiled)
        """
    assert [run_python(program, VAST_CACHE_DIR=tmp_path) for _ in range(2)] == [
        "[0. 1.] 1",
        "[0. 1.] 0",
    ]


def test_a_build_error_has_the_users_file_and_line(tmp_path):
    (tmp_path / "mine.h").write_text("\nint broken = ;\n")
    (tmp_path / "mine.cl").write_text(f'{HEADER}#include "mine.h"\n\n{FILL}')
    operation = vast.ClOperation.new_from_file(None, tmp_path / "mine.cl", "fill")
    with pytest.raises(
        RuntimeError, match=r"(?s)kernel 'fill': .*mine\.h\W2\W.*mine\.cl\W4\W.*VALUE"
    ):
        operation.build()
    (tmp_path / "mine.h").write_text("#define VALUE 7\n")
    assert fill(operation) == 7


@pytest.mark.parametrize(
    ("properties", "error", "message"),
    [
        ({"source": AXPY, "kernel_name": "saxpy"}, RuntimeError, "no kernel 'saxpy'; it has axpy"),
        ({"source": AXPY + COPY}, RuntimeError, "no kernel is named, and the source has"),
        ({"source": AXPY, "options": "--nonsense"}, RuntimeError, "options are not valid"),
        ({"source": "__kernel void k (float2 v) {}"}, RuntimeError, "'v' has the type float2"),
        ({}, RuntimeError, "neither a source nor a file"),
    ],
)
def test_a_bad_kernel_is_named(properties, error, message):
    with pytest.raises(error, match=message):
        vast.ClOperation(**properties).build()


def test_a_missing_file_and_the_cpu_device_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.cl"):
        vast.ClOperation.new_from_file(None, tmp_path / "absent.cl", "k").build()
    with pytest.raises(RuntimeError, match="needs an OpenCL or CUDA device"):
        kernel(AXPY, device=vast.Device.open("cpu")).build()


@pytest.mark.parametrize(
    ("statement", "error", "message"),
    [
        ("op(x, y)", TypeError, r"kernel 'axpy': it takes 3 arguments \(x, y, a\), not 2"),
        ("op(vast.empty(4), y, 1)", TypeError, "argument 'x': it takes float32, not float64"),
        ("op(1, y, 1)", TypeError, "argument 'x': it takes an array, not a number"),
        ("op(x, y, x[0, ...])", TypeError, "argument 'a': it takes a number, not an array"),
        ("op(x[::-1], y, 1)", ValueError, "plain pointer takes a contiguous array"),
        ("op(x, vast.broadcast_to(y, 4), 1)", ValueError, "argument 'y': the array is read-only"),
        ("op.set_global_size(4); op.set_local_size(3); op(x, y, 1)", ValueError, "does not divide"),
        ("op.set_local_size(2**30); op(x, y, 1)", ValueError, "that a group can have"),
        ("op.set_local_size(0)", ValueError, "cannot be empty"),
        ("op.set_global_size((1, 1, 1, 1))", ValueError, "at most 3 dimensions"),
        ("other(y, 1.5)", TypeError, "it takes uint8, not a float"),
        ("other(y, 256)", OverflowError, "256 is out of range"),
        ("other(y, 1)", ValueError, "local memory 'm' has no size"),
        ("other.set_local_memory('m', 2**40); other(y, 1)", ValueError, "bytes of local memory"),
    ],
)
def test_a_bad_call_is_refused_before_any_launch(statement, error, message, mode):
    names = {
        "vast": vast,
        "op": kernel(AXPY, kernel_name="axpy"),
        "other": kernel("__kernel void k (__global float *y, __local int *m, uchar n) { *y = 9; }"),
    }
    x, y = vast.asarray(ramp(4)), vast.asarray(ramp(4))
    with counting() as growth, pytest.raises(error, match=message):
        mode(lambda x, y: exec(statement, names | {"x": x, "y": y}))(x, y)
    assert growth.launches == 0


def test_a_kernel_keeps_to_its_device_except_in_a_graph():
    program = """
        import pytest
        from kernels import AXPY, kernel, ramp
        from support import recorded
        bound = kernel(AXPY, device=vast.Device.open("opencl:0"))
        x = vast.asarray(ramp(2), device="opencl:1")
        with pytest.raises(ValueError, match="on the device opencl:1, and the kernel on opencl:0"):
            bound(x, x, 1)
        recorded(bound)(x, x, 1)
        kernel(AXPY)(x, x, 1)
        print(x, bound.props.device.get_stats().launches)
        """
    assert run_python(program, POCL_DEVICES="pthread pthread") == "[0. 4.] 0"
