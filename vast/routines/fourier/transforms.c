/* The Fourier transforms of arrays: their arguments, and the transform of one axis after another. */

#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"
#include "vast/routines/fourier/stages-private.h"

#include <math.h>

/* The bits of a routine's variant. */
enum
{
  INVERSE = 1 << 0, /* the exponent is positive */
  REAL =
      1
      << 1, /* along the last axis, a forward transform reads real numbers, and an inverse gives them */
  HERMITIAN =
      1 << 2, /* the frequencies are conjugated, which makes it count as the other direction */
  ONE_AXIS = 1 << 3,
};

enum
{
  LENGTHS,
  AXES,
  NORM,
};

typedef struct
{
  gint n_axes;
  gint axes[VAST_MAX_RANK];
  gint64 lengths[VAST_MAX_RANK];
} Extents;

/* Arguments */

static gboolean
read_axes (VastTrace *trace, const VastCall *call, gint rank, Extents *extents)
{
  const VastOption *axes = &call->options[AXES], *lengths = &call->options[LENGTHS];
  gsize count = axes->is_given      ? axes->n_items
                : lengths->is_given ? lengths->n_items
                                    : (gsize) rank;
  guint64 unused;

  if (call->routine->variant & ONE_AXIS)
    {
      extents->n_axes = 1;
      return vast_option_get_axis (axes, trace, rank, extents->axes);
    }
  if (lengths->is_given && lengths->n_items != count)
    return vast_fail (&trace->error, VAST_ERROR_VALUE, "%zu lengths are given for %zu axes",
                      lengths->n_items, count);
  if (!axes->is_given && count > (gsize) rank)
    return vast_fail (&trace->error, VAST_ERROR_VALUE,
                      "%zu lengths are given for an array of rank %d", count, rank);
  if (count == 0 && (call->routine->variant & REAL))
    return vast_fail (&trace->error, VAST_ERROR_VALUE, "it needs at least one axis");
  if (axes->is_given && !vast_axes_resolve (axes->items, count, rank, &unused, &trace->error))
    return FALSE;

  extents->n_axes = (gint) count;
  for (gint i = 0; i < extents->n_axes; i++)
    extents->axes[i] =
        axes->is_given ? (gint) (axes->items[i] + rank) % rank : rank - extents->n_axes + i;
  return TRUE;
}

static gboolean
read_lengths (VastTrace *trace, const VastCall *call, const VastLayout *layout, Extents *extents)
{
  const VastOption *given = &call->options[LENGTHS];
  gint variant = call->routine->variant;

  for (gint i = 0; i < extents->n_axes; i++)
    {
      gint64 extent = layout->shape[extents->axes[i]], length = extent;
      gboolean is_chosen = given->is_given && ((variant & ONE_AXIS) || given->items[i] != -1);

      if (is_chosen)
        length = variant & ONE_AXIS ? given->integer : given->items[i];
      else if (!given->is_given && extent > 0 && i == extents->n_axes - 1 && (variant & REAL)
               && (variant & INVERSE))
        length = vast_extents_multiply (extent - 1, 2);
      if ((length < 1 && (is_chosen || length != VAST_UNKNOWN)) || length > VAST_MAX_FOURIER_LENGTH)
        return vast_fail (&trace->error, VAST_ERROR_VALUE,
                          "the length of a transform must be from 1 to %d, and that along axis %d "
                          "is %" G_GINT64_FORMAT,
                          VAST_MAX_FOURIER_LENGTH, extents->axes[i], length);
      extents->lengths[i] = length;
    }
  return TRUE;
}

static gboolean
read_scale (VastTrace *trace, const VastCall *call, const Extents *extents, gdouble *scale)
{
  const gchar *norm = call->options[NORM].is_given ? call->options[NORM].text : "backward";
  gboolean goes_back = !(call->routine->variant & INVERSE) != !(call->routine->variant & HERMITIAN);
  gdouble count = 1;

  for (gint i = 0; i < extents->n_axes; i++)
    count *= (gdouble) extents->lengths[i];
  if (g_str_equal (norm, "ortho"))
    *scale = 1 / sqrt (count);
  else if (g_str_equal (norm, "backward") || g_str_equal (norm, "forward"))
    *scale = g_str_equal (norm, "backward") == goes_back ? 1 / count : 1;
  else
    return vast_fail (&trace->error, VAST_ERROR_VALUE,
                      "the norm is '%s', but must be 'backward', 'ortho' or 'forward'", norm);
  return TRUE;
}

static gint64
count_frequencies (gint64 length)
{
  return length == VAST_UNKNOWN ? VAST_UNKNOWN : length / 2 + 1;
}

/* Arrays as the buffers of the stages */

/* The numbers or their parts, as one dense vector in memory. */
static const VastValue *
to_floats (VastTrace *trace, const VastValue *x, VastDType dtype)
{
  x = vast_trace_pack (trace, x, dtype);

  gint64 n_parts = 1 + vast_dtype_is_complex (dtype);
  VastLayout layout = {
    1, n_parts * x->layout->offset, { n_parts * vast_layout_get_size (x->layout) }, { 1 }
  };

  return vast_trace_view (trace, n_parts > 1 ? vast_trace_part (trace, x, FALSE) : x, &layout);
}

static const VastValue *
from_floats (VastTrace *trace, const VastValue *floats, VastDType dtype, const VastLayout *shape)
{
  VastValue value = *floats;
  VastLayout layout;

  if (trace->error != NULL)
    return floats;
  vast_layout_init (&layout, shape->shape, shape->rank);
  layout.offset = floats->layout->offset / (1 + vast_dtype_is_complex (dtype));
  value.dtype = dtype;
  return vast_trace_view (trace, &value, &layout);
}

static VastLines
measure_lines (const VastLayout *shape, gint axis, gint64 length)
{
  VastLines lines = { 1, length, 1 };

  for (gint other = 0; other < shape->rank; other++)
    if (other != axis)
      *(other < axis ? &lines.n_blocks : &lines.stride) *= shape->shape[other];
  return lines;
}

/* Cuts an axis, or adds zeros to it. */
static const VastValue *
fit (VastTrace *trace, const VastValue *x, gint axis, gint64 length)
{
  VastLayout rest = *x->layout;

  if (length <= rest.shape[axis])
    return vast_trace_slice (trace, x, axis, 0, length);
  rest.shape[axis] = length;
  if (!vast_trace_check_shape (trace, &rest))
    return x;
  rest.shape[axis] -= x->layout->shape[axis];
  return vast_lower_concat (
      trace, (const VastValue *[]){ x, vast_trace_fill (trace, WHOLE (0), x->dtype, &rest) }, 2,
      axis);
}

/* One axis. In each function, @x has the length that the transform reads. */

static const VastValue *
transform_complex (VastTrace *trace, const VastValue *x, gint axis, gboolean is_inverse)
{
  VastDType dtype = vast_dtype_promote (x->dtype, VAST_DTYPE_COMPLEX64);
  const VastValue *floats = to_floats (trace, x, dtype);

  if (trace->error != NULL)
    return x;
  floats = vast_lower_fourier (trace, floats,
                               measure_lines (x->layout, axis, x->layout->shape[axis]), is_inverse);
  return from_floats (trace, floats, dtype, x->layout);
}

/* Whatever @x holds there, the first frequency of a real line is real, and so is the last if the length is even. */
static const VastValue *
make_ends_real (VastTrace *trace, const VastValue *x, gint axis, gint64 length)
{
  const VastValue *positions = vast_trace_positions (trace, x->layout, axis, 0);
  const VastValue *is_end =
      OF2 (LOGICAL_OR, IS (positions, WHOLE (0)), IS (PLUS (positions, positions), WHOLE (length)));

  return vast_trace_pair (trace, vast_trace_part (trace, x, FALSE),
                          WHERE (is_end, WHOLE (0), vast_trace_part (trace, x, TRUE)));
}

static const VastValue *
transform_from_real (VastTrace *trace, const VastValue *x, gint axis)
{
  VastLayout shape = *x->layout;
  VastLines lines = measure_lines (&shape, axis, shape.shape[axis]);

  shape.shape[axis] = count_frequencies (lines.length);
  if (vast_fourier_takes_real_lines (trace, x->dtype, lines))
    return from_floats (
        trace, vast_lower_real_fourier (trace, to_floats (trace, x, x->dtype), lines, FALSE),
        vast_dtype_promote (x->dtype, VAST_DTYPE_COMPLEX64), &shape);
  x = transform_complex (trace, x, axis, FALSE);
  if (trace->error != NULL)
    return x;
  return make_ends_real (trace, vast_trace_slice (trace, x, axis, 0, shape.shape[axis]), axis,
                         lines.length);
}

/* The negative frequencies are the conjugates of the positive ones, in reverse order. */
static const VastValue *
add_negative_frequencies (VastTrace *trace, const VastValue *x, gint axis, gint64 length)
{
  VastLayout mirror = *x->layout;

  mirror.shape[axis] = length - x->layout->shape[axis];
  mirror.offset += mirror.shape[axis] * mirror.strides[axis];
  mirror.strides[axis] *= -1;
  return vast_lower_concat (trace,
                            (const VastValue *[]){ make_ends_real (trace, x, axis, length),
                                                   OF (CONJ, vast_trace_view (trace, x, &mirror)) },
                            2, axis);
}

static const VastValue *
transform_to_real (VastTrace *trace, const VastValue *x, gint axis, gint64 length)
{
  VastLayout shape = *x->layout;
  VastLines lines = measure_lines (&shape, axis, length);
  VastDType real = vast_dtype_get_real (x->dtype),
            dtype = vast_dtype_promote (real, VAST_DTYPE_COMPLEX64);

  shape.shape[axis] = length;
  if (vast_fourier_takes_real_lines (trace, real, lines))
    return from_floats (trace,
                        vast_lower_real_fourier (trace, to_floats (trace, x, dtype), lines, TRUE),
                        real, &shape);
  x = add_negative_frequencies (trace, CAST (x, dtype), axis, length);
  if (trace->error != NULL)
    return x;
  return vast_trace_part (trace, transform_complex (trace, x, axis, TRUE), FALSE);
}

/* All axes */

/* The real axis is the first of a forward transform, and the last of an inverse. */
static const VastValue *
transform (VastTrace *trace, const VastValue *x, const Extents *extents, gint variant)
{
  gint last = extents->n_axes - 1;
  gboolean gives_real = (variant & REAL) && (variant & INVERSE);

  /* Cutting comes first, and spares the work on what is cut off. */
  for (gint i = 0; i <= last; i++)
    x = vast_trace_slice (trace, x, extents->axes[i], 0,
                          MIN (x->layout->shape[extents->axes[i]],
                               gives_real && i == last ? count_frequencies (extents->lengths[i])
                                                       : extents->lengths[i]));
  for (gint step = 0; step <= last && trace->error == NULL; step++)
    {
      gint i = gives_real ? step : last - step, axis = extents->axes[i];
      gint64 length = extents->lengths[i];

      x = fit (trace, x, axis, gives_real && i == last ? count_frequencies (length) : length);
      if (trace->error != NULL)
        break;
      if (!(variant & REAL) || i != last)
        x = transform_complex (trace, x, axis, variant & INVERSE);
      else
        x = gives_real ? transform_to_real (trace, x, axis, length)
                       : transform_from_real (trace, x, axis);
    }
  return x;
}

/* Gives a new dense array. */
static const VastValue *
finish (VastTrace *trace, const VastValue *x, const VastValue *input, VastDType dtype,
        gdouble scale)
{
  if (trace->error != NULL)
    return x;
  if (scale != 1)
    return from_floats (trace, TIMES (to_floats (trace, x, dtype), NUMBER (scale)), dtype,
                        x->layout);
  if (x->variable == input->variable || x->dtype != dtype || !vast_layout_is_contiguous (x->layout)
      || (*x->variable)->size
             > vast_layout_get_size (x->layout) * (1 + vast_dtype_is_complex (dtype)))
    return vast_trace_copy (trace, x, dtype);
  return x;
}

static const VastValue *
lower (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = arrays[0];
  gint variant = call->routine->variant;
  gboolean reads_real = (variant & REAL) && !(variant & INVERSE);
  VastDType own = vast_dtype_is_inexact (x->dtype) ? x->dtype : VAST_DTYPE_FLOAT64;
  VastDType dtype = (variant & REAL) && !reads_real
                        ? vast_dtype_get_real (own)
                        : vast_dtype_promote (own, VAST_DTYPE_COMPLEX64);
  VastLayout shape = *x->layout;
  Extents extents = { 0 };
  gdouble scale = 1;

  if (!read_axes (trace, call, shape.rank, &extents)
      || !read_lengths (trace, call, &shape, &extents)
      || !read_scale (trace, call, &extents, &scale))
    return NULL;
  if (reads_real && vast_dtype_is_complex (own))
    return vast_fail_null (&trace->error, VAST_ERROR_TYPE, "it takes real numbers, not %s",
                           vast_dtype_get_name (own));
  for (gint i = 0; i < extents.n_axes; i++)
    shape.shape[extents.axes[i]] = reads_real && i == extents.n_axes - 1
                                       ? count_frequencies (extents.lengths[i])
                                       : extents.lengths[i];
  if (!vast_trace_check_shape (trace, &shape))
    return NULL;
  if (vast_trace_only_infers (trace, &shape))
    return vast_trace_allocate (trace, dtype, &shape);
  if (vast_layout_get_size (x->layout) == 0)
    return vast_trace_fill (trace, WHOLE (0), dtype, &shape);

  x = CAST (x, own);
  x = transform (trace, (variant & HERMITIAN) && !reads_real ? OF (CONJ, x) : x, &extents, variant);
  return finish (trace, (variant & HERMITIAN) && reads_real ? OF (CONJ, x) : x, arrays[0], dtype,
                 scale);
}

#define LINE_ROUTINE(name, bits)                                                  \
  VAST_ROUTINE (name, lower, 1, .variant = (bits) | ONE_AXIS, .array_names = "x", \
                .options = { { "length", VAST_OPTION_INTEGER },                   \
                             { "axis", VAST_OPTION_INTEGER, TRUE },               \
                             { "norm", VAST_OPTION_TEXT } })

#define GRID_ROUTINE(name, bits)                                       \
  VAST_ROUTINE (name, lower, 1, .variant = (bits), .array_names = "x", \
                .options = { { "lengths", VAST_OPTION_INTEGERS },      \
                             { "axes", VAST_OPTION_INTEGERS },         \
                             { "norm", VAST_OPTION_TEXT } })

static VastArray *
transform_axis (const VastRoutine *routine, VastArray *x, gint64 length, gint64 axis,
                const gchar *norm, GError **error)
{
  VastCall call = { routine,
                    { { .is_given = length != 0, .integer = length },
                      VAST_INTEGER_OPTION (axis),
                      VAST_TEXT_OPTION (norm) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x), error);
}

static VastArray *
transform_axes (const VastRoutine *routine, VastArray *x, const gint64 *lengths, gsize n_lengths,
                const gint64 *axes, gsize n_axes, const gchar *norm, GError **error)
{
  VastCall call = { routine, { [NORM] = VAST_TEXT_OPTION (norm) } };

  if (n_lengths > 0)
    call.options[LENGTHS] = VAST_LIST_OPTION (lengths, n_lengths);
  if (n_axes > 0)
    call.options[AXES] = VAST_LIST_OPTION (axes, n_axes);
  return vast_dispatch (&call, NULL, VAST_ARRAYS (x), error);
}

LINE_ROUTINE (fft, 0);

/**
 * vast_fft:
 * @x: an array
 * @length: the length to which the axis is cut or filled with zeros, or 0 for its own
 * @axis: an axis, which may count from the end
 * @norm: (nullable): the direction that divides by the length, "backward" or "forward", or "ortho" if
 *   both divide by its root. %NULL is "backward".
 * @error: return location for an error
 *
 * Computes the discrete Fourier transform along an axis, of any length. The result is complex64 for
 * float32 and complex64, and else complex128.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_fft (VastArray *x, gint64 length, gint64 axis, const gchar *norm, GError **error)
{
  return transform_axis (vast_fft_routine, x, length, axis, norm, error);
}

LINE_ROUTINE (ifft, INVERSE);

/**
 * vast_ifft:
 * @x: an array
 * @length: the length to which the axis is cut or filled with zeros, or 0 for its own
 * @axis: an axis, which may count from the end
 * @norm: (nullable): as for [func@Vast.fft]
 * @error: return location for an error
 *
 * Inverts [func@Vast.fft].
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ifft (VastArray *x, gint64 length, gint64 axis, const gchar *norm, GError **error)
{
  return transform_axis (vast_ifft_routine, x, length, axis, norm, error);
}

LINE_ROUTINE (rfft, REAL);

/**
 * vast_rfft:
 * @x: an array of real numbers
 * @length: the length to which the axis is cut or filled with zeros, or 0 for its own
 * @axis: an axis, which may count from the end
 * @norm: (nullable): as for [func@Vast.fft]
 * @error: return location for an error
 *
 * Gives the first @length / 2 + 1 frequencies of [func@Vast.fft]. The others are their conjugates.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_rfft (VastArray *x, gint64 length, gint64 axis, const gchar *norm, GError **error)
{
  return transform_axis (vast_rfft_routine, x, length, axis, norm, error);
}

LINE_ROUTINE (irfft, REAL | INVERSE);

/**
 * vast_irfft:
 * @x: the frequencies that are not negative
 * @length: the length of the result, or 0 for the even one that has as many frequencies as @x
 * @axis: an axis, which may count from the end
 * @norm: (nullable): as for [func@Vast.fft]
 * @error: return location for an error
 *
 * Inverts [func@Vast.rfft], and gives real numbers.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_irfft (VastArray *x, gint64 length, gint64 axis, const gchar *norm, GError **error)
{
  return transform_axis (vast_irfft_routine, x, length, axis, norm, error);
}

LINE_ROUTINE (hfft, REAL | INVERSE | HERMITIAN);

/**
 * vast_hfft:
 * @x: the first half of a signal whose other half is its conjugate
 * @length: the length of the result, or 0 for the even one that has as many frequencies as @x
 * @axis: an axis, which may count from the end
 * @norm: (nullable): as for [func@Vast.fft]
 * @error: return location for an error
 *
 * Transforms a Hermitian signal, whose spectrum is real.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_hfft (VastArray *x, gint64 length, gint64 axis, const gchar *norm, GError **error)
{
  return transform_axis (vast_hfft_routine, x, length, axis, norm, error);
}

LINE_ROUTINE (ihfft, REAL | HERMITIAN);

/**
 * vast_ihfft:
 * @x: an array of real numbers
 * @length: the length to which the axis is cut or filled with zeros, or 0 for its own
 * @axis: an axis, which may count from the end
 * @norm: (nullable): as for [func@Vast.fft]
 * @error: return location for an error
 *
 * Inverts [func@Vast.hfft].
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ihfft (VastArray *x, gint64 length, gint64 axis, const gchar *norm, GError **error)
{
  return transform_axis (vast_ihfft_routine, x, length, axis, norm, error);
}

GRID_ROUTINE (fftn, 0);

/**
 * vast_fftn:
 * @x: an array
 * @lengths: (array length=n_lengths) (nullable): the length along each axis, or −1 for its extent
 * @n_lengths: their number, which may be 0
 * @axes: (array length=n_axes) (nullable): distinct axes
 * @n_axes: their number, which may be 0
 * @norm: (nullable): as for [func@Vast.fft]
 * @error: return location for an error
 *
 * Applies [func@Vast.fft] along several axes. With no axes given, it takes the last @n_lengths, or all
 * if no lengths are given either.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_fftn (VastArray *x, const gint64 *lengths, gsize n_lengths, const gint64 *axes, gsize n_axes,
           const gchar *norm, GError **error)
{
  return transform_axes (vast_fftn_routine, x, lengths, n_lengths, axes, n_axes, norm, error);
}

GRID_ROUTINE (ifftn, INVERSE);

/**
 * vast_ifftn:
 * @x: an array
 * @lengths: (array length=n_lengths) (nullable): the length along each axis, or −1 for its extent
 * @n_lengths: their number, which may be 0
 * @axes: (array length=n_axes) (nullable): distinct axes
 * @n_axes: their number, which may be 0
 * @norm: (nullable): as for [func@Vast.fft]
 * @error: return location for an error
 *
 * Inverts [func@Vast.fftn].
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ifftn (VastArray *x, const gint64 *lengths, gsize n_lengths, const gint64 *axes, gsize n_axes,
            const gchar *norm, GError **error)
{
  return transform_axes (vast_ifftn_routine, x, lengths, n_lengths, axes, n_axes, norm, error);
}

GRID_ROUTINE (rfftn, REAL);

/**
 * vast_rfftn:
 * @x: an array of real numbers
 * @lengths: (array length=n_lengths) (nullable): the length along each axis, or −1 for its extent
 * @n_lengths: their number, which may be 0
 * @axes: (array length=n_axes) (nullable): distinct axes
 * @n_axes: their number, which may be 0
 * @norm: (nullable): as for [func@Vast.fft]
 * @error: return location for an error
 *
 * Like [func@Vast.fftn], with [func@Vast.rfft] along the last of the axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_rfftn (VastArray *x, const gint64 *lengths, gsize n_lengths, const gint64 *axes, gsize n_axes,
            const gchar *norm, GError **error)
{
  return transform_axes (vast_rfftn_routine, x, lengths, n_lengths, axes, n_axes, norm, error);
}

GRID_ROUTINE (irfftn, REAL | INVERSE);

/**
 * vast_irfftn:
 * @x: an array
 * @lengths: (array length=n_lengths) (nullable): the length along each axis, or −1 for its extent
 * @n_lengths: their number, which may be 0
 * @axes: (array length=n_axes) (nullable): distinct axes
 * @n_axes: their number, which may be 0
 * @norm: (nullable): as for [func@Vast.fft]
 * @error: return location for an error
 *
 * Inverts [func@Vast.rfftn]. With no lengths given, that of the last axis is even.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_irfftn (VastArray *x, const gint64 *lengths, gsize n_lengths, const gint64 *axes, gsize n_axes,
             const gchar *norm, GError **error)
{
  return transform_axes (vast_irfftn_routine, x, lengths, n_lengths, axes, n_axes, norm, error);
}
