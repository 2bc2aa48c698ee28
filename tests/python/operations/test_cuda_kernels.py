"""Users' kernels on CUDA: native ones, and what OpenCL C means there."""

import numpy as np
import pytest
from gi.repository import Gio
from kernels import COPY, HEADER, kernel, ramp
from support import assert_same, counting

import vast

NATIVE_COPY = COPY.replace("__kernel", "__global__").replace(
    "get_global_id (0)", "blockIdx.x * blockDim.x + threadIdx.x"
)

# Each means the same on every device, although C++ would read its text otherwise or not at all.
PORTABLE = r"""
#define SIDE (1 << 2)
#if SIDE != 4
#error
#endif
#define DEFINE(name, type) \
  kernel __attribute__ ((reqd_work_group_size (SIDE, 1, 1))) \
  void name##_##type (global type *restrict z, constant const int *counts, local type *more) \
  { work (z, counts, more); }

constant int table[] = { 10, 20, 30, 40 };

static int first (local int items[SIDE]) { return items[0]; }

void work (global int *z, constant int *counts, local int *more)
{
  private int new = get_local_id (0), class = 1;
  local int *own = more + new, *next = more + (new + 1) % SIDE;  /* not __local variables */
  *own = table[new];
  barrier (CLK_LOCAL_MEM_FENCE);
  class <<= counts[new];
  z[new] = *next + first (more);
  z[4 + new] = class + (256 >> counts[new] + 1);
  z[8 + new] = (1L << counts[new]) >> 30;
  z[12 + new] = clamp (new, 1, 2) + popcount (-new) + clz (new) + rotate (INT_MIN, new);
  z[16 + new] = as_int (mix (0.f, 4.f, .25f * new)) / 8 + convert_int (sign (new - 1.f));
  atomic_add (z + 20, new);
}

DEFINE (run, int)
"""


def native(source, **properties):
    return vast.CudaOperation(source=source, **properties)


@pytest.mark.kernels
def test_opencl_c_means_the_same_on_each_device():
    operation, z = kernel(PORTABLE), vast.zeros(21, dtype=vast.int32)
    operation.set_global_size(4)
    operation.set_local_memory("more", 16)
    operation(z, vast.asarray([1, 33, 34, 65], dtype=vast.int32))
    bits = np.arange(4, dtype=np.float32).view(np.int32) // 8 + [-1, 0, 1, 1]
    integers = [1 + 0 + 32 - 2**31, 1 + 32 + 31 + 1, 2 + 31 + 30 + 2, 2 + 31 + 30 + 4]
    assert z.tolist() == [30, 40, 50, 20, 66, 66, 36, 66, 0, 8, 16, 0, *integers, *bits, 6]


@pytest.mark.kernels
def test_the_preprocessor_hides_nothing_from_the_translation():
    source = """
        #define POINTER int *
        #define STATEMENT(s) s
        constant float far = FLT_MAX;
        #if 0
        half unbalanced (
        #endif
        kernel void k (global T *z, int count) {
          local int t[4];
          STATEMENT (local int u[4];)
          local POINTER own;
          int i = get_local_id (0);
          own = t + i;
          barrier (CLK_LOCAL_MEM_FENCE);
          *own = u[i] = i;
          barrier (CLK_LOCAL_MEM_FENCE);
          z[i] = t[3 - i] + 10 * u[3 - i] + 100 * BIT + (far < INFINITY);
          z[4 + i] = (abs (i) - 2 > 2) + clz (min ((uchar) i, (uchar) 1));
        }
        """
    operation = kernel(source, options="-Werror -D T=int -DBIT=(1<<count)")
    operation.set_local_size(4)
    operation.set_global_size(4)
    z = vast.zeros(8, dtype=vast.int32)
    operation(z, 33)
    assert z.tolist() == [234, 223, 212, 201, 9, 8, 7, 7]


@pytest.mark.cuda
def test_shared_memory_that_only_a_helper_uses_is_a_parameter():
    source = """
        extern __shared__ int items[];
        __device__ __noinline__ int swap (int x) {
          items[threadIdx.x] = x;
          __syncthreads ();
          return items[threadIdx.x ^ 1];
        }
        __device__ __noinline__ int twice (int x) { return 2 * swap (x); }
        __global__ void uses (int *x) { x[threadIdx.x] = twice (x[threadIdx.x]); }
        __global__ void other (int *x) { *x = 0; }
        """
    uses, x = native(source, kernel_name="uses"), vast.arange(4, dtype=vast.int32)
    uses.set_local_memory("items", 16)
    uses(x)
    assert x.tolist() == [2, 0, 6, 4]
    assert len(native(source, kernel_name="other").list_parameters()) == 1


@pytest.mark.cuda
def test_blocks_leave_room_for_a_tall_dimension():
    count = native("__global__ void k (int *x) { if (!threadIdx.x) atomicAdd (x, !blockIdx.x); }")
    count.set_global_size([256, 65_600])
    x = vast.zeros(1, dtype=vast.int32)
    count(x)
    assert x.tolist() == [65_600]


@pytest.mark.cuda
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("float3 v;", "source:2: a vector of three is beyond"),
        ("float2 v = (float2) (1, 2);", "source:2: a vector literal is beyond"),
        ("__local float a[2], *p;", "both pointers and variables"),
        ("typedef __local float shared;", "typedef of no pointer"),
        ("#define LOCAL __local\n", "only a part of a __local declaration"),
        ("half h;", r'(?s)only a part of OpenCL C.*"half" is undefined'),
        ("#define DECLARE(d) d;\nDECLARE (__local float t[4])", "as the argument of a macro"),
        ("#define SIZE reqd_work_group_size (4, 1, 1)\n", "apart from its kernel"),
        ("float2 v; v = v.yx;", r"(?s)only a part of OpenCL C.*source\(2\).*yx"),
        ("float2 v; v = v * v;", "only a part of OpenCL C"),
        ("}\n#define KERNEL __kernel\nKERNEL void other () {", "splits the head of the kernel"),
    ],
)
def test_other_opencl_c_is_refused_with_its_line(text, cause):
    with pytest.raises(RuntimeError, match=cause):
        kernel(f"__kernel void k (__global float *x) {{\n{text} }}").build()


@pytest.mark.cuda
@pytest.mark.parametrize("copy", [lambda: kernel(COPY), lambda: native(NATIVE_COPY)])
def test_a_copy_between_views_stays_on_the_device(copy, mode):
    x, z = vast.asarray(ramp(30, 20)), vast.zeros((20, 60), dtype=vast.float32)
    with counting() as growth:
        mode(copy())(x.T, z[::-1, ::2])
        x.device.synchronize()
    assert (growth.launches, growth.bytes_uploaded, growth.bytes_downloaded) == (1, 0, 0)
    assert_same(z[::-1, ::2], ramp(30, 20).T)
    assert not vast.any(z[:, 1::2])


@pytest.mark.cuda
def test_a_template_gets_its_types_and_its_shared_memory():
    source = """
        namespace mine {
        template <class T, int step>
        __global__ void __launch_bounds__ (64)
        reverse (const T *__restrict__ x, T *z, bool negates) {
          extern __shared__ char memory[];
          T *items = (T *) memory;
          items[threadIdx.x] = x[threadIdx.x] + step * 1'000;
          __syncthreads ();
          z[threadIdx.x] = (negates ? -1 : 1) * items[blockDim.x - 1 - threadIdx.x];
        }
        }
        """
    reverse = native(source, kernel_name="mine::reverse<short, 2>")
    described = [(p.name, p.kind.value_nick, p.dtype) for p in reverse.list_parameters()]
    assert described == [
        ("x", "contiguous", vast.int16),
        ("z", "contiguous", vast.int16),
        ("negates", "scalar", vast.bool),
        ("memory", "local-memory", vast.DType.INVALID),
    ]
    x = vast.arange(5, dtype=vast.int16)
    reverse.set_local_memory("memory", 10)
    reverse(x, x, True)
    assert x.tolist() == [-2004, -2003, -2002, -2001, -2000]
    reverse.set_local_size(128)
    with pytest.raises(ValueError, match="more than the 64 work-items"):
        reverse(x, x, True)


@pytest.mark.cuda
def test_a_native_kernel_is_saved_with_its_graph(tmp_path):
    with vast.Graph() as graph:
        x = graph.add_input("x", vast.float32, [None])
        z = vast.empty_like(x)
        native(NATIVE_COPY)((x + 1)[::-1], z)
        graph.add_output("z", 2 * z)
    file = Gio.File.new_for_path(str(tmp_path / "graph.json"))
    graph.save(file)
    for spec in ("cuda", "opencl"):
        loaded = vast.Graph.load(file)
        executor = vast.GraphExecutor.new(loaded, vast.Device.open(spec))
        executor.set_input("x", vast.asarray(ramp(3), device="cpu"))
        if spec == "cuda":
            executor.run()
            assert executor.get_output("z").tolist() == [6, 4, 2]
        else:
            with pytest.raises(RuntimeError, match="needs a CUDA device, and opencl:0 is none"):
                executor.run()


@pytest.mark.cuda
def test_what_cuda_cannot_do_is_named():
    with pytest.raises(RuntimeError, match=r"(?s)does not compile for CUDA.*source\(2\).*missing"):
        native(HEADER + "__global__ void k (int *x) { *x = missing; }").build()
    with pytest.raises(RuntimeError, match="options are not valid"):
        native(NATIVE_COPY, options="--no-such-option").build()

    tall = native("__global__ void k (int *x) {}")
    tall.set_global_size([1, 70_001])
    with pytest.raises(ValueError, match="dimension 1 has 70001 groups"):
        tall(vast.empty(1, dtype=vast.int32))
