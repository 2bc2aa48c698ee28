/* Vast's arrays in OpenCL C. docs/kernels.md describes it, and the layout that it relies on.
 *
 *   __kernel void scale (VAST_IN (float, x), VAST_OUT (float, z), float factor)
 *   {
 *     long i = get_global_id (0);
 *     if (i < VAST_SIZE (z))
 *       VAST_AT (z, i) = factor * VAST_AT (x, i);
 *   }
 */

#ifndef VAST_CL_H
#define VAST_CL_H

#define VAST_ABI_VERSION 1

/* Vast sets these two for each launch: room for the highest rank among its arrays, and whether all of
 * them are row-major and dense. */
#ifndef VAST_LAYOUT_AXES
#define VAST_LAYOUT_AXES 4
#endif
#ifndef VAST_ALL_CONTIGUOUS
#define VAST_ALL_CONTIGUOUS 0
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

/* The type of each dtype. A bool is 0 or 1. */
typedef uchar vast_bool;
typedef char vast_int8;
typedef short vast_int16;
typedef int vast_int32;
typedef long vast_int64;
typedef uchar vast_uint8;
typedef ushort vast_uint16;
typedef uint vast_uint32;
typedef ulong vast_uint64;
typedef float vast_float32;
typedef float2 vast_complex64;
#ifdef cl_khr_fp64
typedef double vast_float64;
typedef double2 vast_complex128;
#endif

/* Offsets and strides count elements. Axes beyond the rank have extent 1 and stride 0. */
typedef struct
{
  long offset;
  long size;
  int rank;
  int is_contiguous;
  struct
  {
    long extent;
    long stride;
  } axes[VAST_LAYOUT_AXES];
} vast_layout;

/* Tells Vast that the kernel does not read the array. */
typedef vast_layout vast_out_layout;

/* An array as a parameter of a kernel or of a function, and as an argument to such a function. */
#define VAST_IN(type, x) __global const type *x##_data, const vast_layout x##_layout
#define VAST_OUT(type, x) __global type *x##_data, const vast_out_layout x##_layout
#define VAST_INOUT(type, x) __global type *x##_data, const vast_layout x##_layout
#define VAST_PASS(x) x##_data, x##_layout

#define VAST_SIZE(x) (x##_layout.size)
#define VAST_RANK(x) (x##_layout.rank)
#define VAST_SHAPE(x, axis) (x##_layout.axes[axis].extent)
#define VAST_STRIDE(x, axis) (x##_layout.axes[axis].stride)

/* These loops are unrolled, since a GPU copies a layout to a stack if the axis is not a constant. */
static inline long
vast_locate (const vast_layout *layout, long position)
{
  long offset = layout->offset;

  if (layout->is_contiguous)
    return offset + position;
#pragma unroll
  for (int axis = VAST_LAYOUT_AXES - 1; axis > 0; axis--)
    if (axis < layout->rank)
      {
        const long outer = position / layout->axes[axis].extent;

        offset += (position - outer * layout->axes[axis].extent) * layout->axes[axis].stride;
        position = outer;
      }
  return offset + position * layout->axes[0].stride;
}

static inline long
vast_locate_index (const vast_layout *layout, const long *index)
{
  long offset = layout->offset;

#pragma unroll
  for (int axis = 0; axis < VAST_LAYOUT_AXES; axis++)
    if (axis < layout->rank)
      offset += index[axis] * layout->axes[axis].stride;
  return offset;
}

/* The element at a position in row-major order. No access checks its bounds. */
#if VAST_ALL_CONTIGUOUS
#define VAST_AT(x, position) (x##_data[x##_layout.offset + (position)])
#else
#define VAST_AT(x, position) (x##_data[vast_locate (&x##_layout, position)])
#endif

/* The element at an index, given as numbers or as an array of long with one for each axis. */
#define VAST_STEP(layout, axis, i) ((long) (i) *layout.axes[axis].stride)
#define VAST_AT2(x, i, j) \
  (x##_data[x##_layout.offset + VAST_STEP (x##_layout, 0, i) + VAST_STEP (x##_layout, 1, j)])
#define VAST_AT3(x, i, j, k)                                                                \
  (x##_data[x##_layout.offset + VAST_STEP (x##_layout, 0, i) + VAST_STEP (x##_layout, 1, j) \
            + VAST_STEP (x##_layout, 2, k)])
#define VAST_AT_INDEX(x, index) (x##_data[vast_locate_index (&x##_layout, index)])

/* Reductions over a work-group of any size and shape. Every work-item of the group makes the call, and
 * gets the result. The scratch memory is declared at the top of the kernel, and can be used again. */
#define VAST_SCRATCH_SIZE 256
#define VAST_SCRATCH(type, name) __local type name[VAST_SCRATCH_SIZE]

#define VAST_JOIN_(prefix, type) prefix##type
#define VAST_GROUP_SUM(type, value, scratch) VAST_JOIN_ (vast_group_sum_, type) (value, scratch)
#define VAST_GROUP_PROD(type, value, scratch) VAST_JOIN_ (vast_group_prod_, type) (value, scratch)
#define VAST_GROUP_MIN(type, value, scratch) VAST_JOIN_ (vast_group_min_, type) (value, scratch)
#define VAST_GROUP_MAX(type, value, scratch) VAST_JOIN_ (vast_group_max_, type) (value, scratch)

/* A group larger than the scratch memory enters it in rounds. A tree then folds that. Unless the
 * function is inlined, PoCL 3 lets all groups share that memory. */
#define VAST_DEFINE_REDUCTION(name, type, combination)                                      \
  static inline type vast_combine_##name##_##type (type a, type b) { return combination; }  \
  static inline __attribute__ ((always_inline))                                             \
  type vast_group_##name##_##type (type value, __local type *scratch)                       \
  {                                                                                         \
    const uint n = get_local_size (0) * get_local_size (1) * get_local_size (2);            \
    const uint id =                                                                         \
        get_local_id (0)                                                                    \
        + get_local_size (0) * (get_local_id (1) + get_local_size (1) * get_local_id (2));  \
    for (uint first = 0; first < n; first += VAST_SCRATCH_SIZE)                             \
      {                                                                                     \
        const uint slot = id - first;                                                       \
        if (slot < VAST_SCRATCH_SIZE)                                                       \
          scratch[slot] =                                                                   \
              first == 0 ? value : vast_combine_##name##_##type (scratch[slot], value);     \
        barrier (CLK_LOCAL_MEM_FENCE);                                                      \
      }                                                                                     \
    for (uint distance = VAST_SCRATCH_SIZE / 2; distance > 0; distance /= 2)                \
      {                                                                                     \
        if (id < distance && id + distance < n)                                             \
          scratch[id] = vast_combine_##name##_##type (scratch[id], scratch[id + distance]); \
        barrier (CLK_LOCAL_MEM_FENCE);                                                      \
      }                                                                                     \
    const type result = scratch[0];                                                         \
    barrier (CLK_LOCAL_MEM_FENCE);                                                          \
    return result;                                                                          \
  }

/* As elsewhere in Vast, a NaN is both the minimum and the maximum. */
#define VAST_DEFINE_REDUCTIONS(type)                           \
  VAST_DEFINE_REDUCTION (sum, type, (a + b))                   \
  VAST_DEFINE_REDUCTION (prod, type, (a * b))                  \
  VAST_DEFINE_REDUCTION (min, type, (a < b || a != a ? a : b)) \
  VAST_DEFINE_REDUCTION (max, type, (a > b || a != a ? a : b))

VAST_DEFINE_REDUCTIONS (char)
VAST_DEFINE_REDUCTIONS (short)
VAST_DEFINE_REDUCTIONS (int)
VAST_DEFINE_REDUCTIONS (long)
VAST_DEFINE_REDUCTIONS (uchar)
VAST_DEFINE_REDUCTIONS (ushort)
VAST_DEFINE_REDUCTIONS (uint)
VAST_DEFINE_REDUCTIONS (ulong)
VAST_DEFINE_REDUCTIONS (float)
#ifdef cl_khr_fp64
VAST_DEFINE_REDUCTIONS (double)
#endif

/* What the C that valac writes for a kernel needs. */
#define VALA_EXTERN
#define VAST_GET(pointer, i) ((pointer)[i])
#define VAST_SET(pointer, i, value) ((pointer)[i] = (value))

#endif
