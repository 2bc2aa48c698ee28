"""What cl/vast.h gives a kernel."""

import struct

import numpy as np
import pytest
from gi.repository import Vast
from kernels import COPY, HEADER, kernel, ramp
from support import DTYPES, assert_same, counting

import vast

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize("n", [1024, 1, 0, 1_000_003])
@pytest.mark.parametrize("way", ["kernel", "copy_to"])
def test_a_copy_on_the_device_is_exact_and_moves_nothing(n, way):
    host = np.random.default_rng(n).random(n, np.float32)
    src, dst = vast.asarray(host), vast.asarray(np.zeros_like(host))
    with counting() as growth:
        if way == "kernel":
            kernel(COPY)(src, dst)
        else:
            src.get_mem_ref().copy_to(dst.get_mem_ref())
        src.device.synchronize()
    assert (growth.bytes_uploaded, growth.bytes_downloaded) == (0, 0)
    assert_same(dst, host)


@pytest.mark.parametrize(
    "view",
    [
        lambda xp, x: x[1, 2, 3, ...],
        lambda xp, x: x[1:],
        lambda xp, x: x[::-1, 1:, ::2],
        lambda xp, x: x.T,
        lambda xp, x: xp.reshape(x, (2, 2, 1, 3, 5)).T[::-1],
    ],
)
def test_flat_access_follows_any_view(view):
    host, expected = ramp(3, 4, 5), np.zeros((3, 4, 5), np.float32)
    src, dst = vast.asarray(host), vast.asarray(expected)
    kernel(COPY)(view(vast, src), view(vast, dst))
    view(np, expected)[...] = view(np, host)
    assert_same(dst, expected)


def test_access_by_index_and_through_a_function():
    source = """
        float at (VAST_IN (float, x), long i, long j, long k) { return VAST_AT3 (x, i, j, k); }

        __kernel void probe (VAST_IN (float, x), VAST_INOUT (float, z))
        {
          if (get_global_id (0) > 0)
            return;
          const long index[] = { 2, 0, 1 };
          VAST_AT2 (z, 0, 0) += at (VAST_PASS (x), 1, 3, 0);
          VAST_AT2 (z, 0, 1) = VAST_AT_INDEX (x, index);
          VAST_AT2 (z, 1, 0) = 100 * VAST_RANK (x) + VAST_SHAPE (x, 1);
          VAST_AT2 (z, 1, 1) = VAST_STRIDE (x, 0);
        }
        """
    host, z = ramp(2, 4, 3).T[::-1], vast.ones((2, 2), dtype=vast.float32)
    kernel(HEADER + source)(vast.asarray(ramp(2, 4, 3)).T[::-1], z.T)
    assert z.T.tolist() == [[host[1, 3, 0] + 1, host[2, 0, 1]], [304, -1]]


def test_the_layout_is_that_of_abi_version_1():
    """The bytes are checked against the documented table, and the fields against the bytes."""
    source = """
        #define OFFSET(field) ((char *) &copy.field - (char *) &copy)
        __kernel void dump (__global long *facts, __global uchar *bytes, VAST_IN (float, x))
        {
          vast_layout copy = x_layout;
          const long own[] = { VAST_ABI_VERSION, sizeof copy, OFFSET (offset), OFFSET (size),
                               OFFSET (rank), OFFSET (is_contiguous), OFFSET (axes[0].extent),
                               OFFSET (axes[1].stride) };
          facts[get_global_id (0)] = own[get_global_id (0)];
          for (int i = get_global_id (0); i < sizeof copy; i += get_global_size (0))
            bytes[i] = ((uchar *) &copy)[i];
        }
        """
    facts, raw = vast.empty(8, dtype=vast.int64), vast.empty(88, dtype=vast.uint8)
    kernel(HEADER + source)(facts, raw, vast.asarray(ramp(4, 6))[1:, ::-2])
    assert facts.tolist() == [1, 88, 0, 8, 16, 20, 24, 48]
    assert struct.unpack("<qqii8q", np.asarray(raw)) == (11, 9, 2, 0, 3, 6, 3, -2, 1, 0, 1, 0)


def test_every_dtype_has_its_type():
    arrays = ", ".join(f"VAST_INOUT (vast_{dtype}, x{i})" for i, dtype in enumerate(DTYPES[:6]))
    pointers = ", ".join(f"__global vast_{dtype} *p{i}" for i, dtype in enumerate(DTYPES[6:]))
    body = "".join(f"VAST_AT (x{i}, 1) = 1;" for i in range(6)) + "".join(
        f"p{i}[1] = 1;" for i in range(5)
    )
    sizes = "int check[sizeof (vast_complex64) == 8 && sizeof (vast_complex128) == 16 ? 1 : -1];"
    operation = kernel(f"{HEADER} __kernel void mark ({arrays}, {pointers}) {{ {sizes} {body} }}")
    operation.set_global_size(1)
    values = [vast.asarray(np.zeros(3, dtype)) for dtype in DTYPES]
    operation(*values)
    assert [str(p.dtype) for p in operation.list_parameters()] == DTYPES
    assert [x.tolist() for x in values] == [[0, 1, 0]] * len(DTYPES)


@pytest.mark.parametrize("group", [(1,), (7,), (256,), (300,), (5, 3, 2)])
def test_group_reductions_take_any_group(group):
    source = """
        #define REAL float
        __kernel void reduce (VAST_IN (float, x), VAST_OUT (float, z))
        {
          VAST_SCRATCH (float, floats);
          VAST_SCRATCH (int, ints);
          long row = get_global_id (1) + get_global_size (1) * get_global_id (2);
          long i = get_global_id (0) + get_global_size (0) * row;
          VAST_AT2 (z, i, 0) = VAST_GROUP_SUM (float, VAST_AT (x, i), floats);
          VAST_AT2 (z, i, 1) = VAST_GROUP_MAX (REAL, VAST_AT (x, i), floats);
          VAST_AT2 (z, i, 2) = VAST_GROUP_MIN (int, VAST_AT (x, i), ints);
          VAST_AT2 (z, i, 3) = VAST_GROUP_PROD (int, VAST_AT (x, i) < 0 ? -1 : 1, ints);
        }
        """
    size, operation = np.prod(group), kernel(HEADER + source)
    operation.set_local_size(group)
    operation.set_global_size((*group[:-1], 2 * group[-1]))
    host = np.random.default_rng(0).integers(-99, 99, (2, size)).astype(np.float32)
    z = vast.empty((2 * size, 4), dtype=vast.float32)
    operation(vast.asarray(host), z)
    expected = [host.sum(1), host.max(1), host.min(1), np.where(host < 0, -1, 1).prod(1)]
    assert_same(z, np.repeat(np.float32(expected).T, size, axis=0))


def test_parameters_are_described():
    source = """
        __kernel void k (VAST_IN (int, a), VAST_OUT (float, b), __global long *c, __local int *d,
                         uint e) {}
        """
    read, write, kind = vast.MapFlags.READ, vast.MapFlags.WRITE, Vast.ParameterKind
    operation = kernel(HEADER + source)
    assert [(p.name, p.kind, p.dtype, p.access) for p in operation.list_parameters()] == [
        ("a", kind.ARRAY, vast.int32, read),
        ("b", kind.ARRAY, vast.float32, write),
        ("c", kind.CONTIGUOUS, vast.int64, read | write),
        ("d", kind.LOCAL_MEMORY, vast.int32, read | write),
        ("e", kind.SCALAR, vast.uint32, read),
    ]
    assert [operation.get_access(i, 4) for i in range(4)] == [read, write, read | write, read]
