/* Convolution and correlation of vectors, as NumPy has them. */

#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"
#include "vast/ir/procedures-private.h"
#include "vast/routines/routines-private.h"

/* Sums the products of @weights with @size windows of @x, the first of which starts @before it. */
typedef struct
{
  gint64 size;
  gint64 before;
} Slide;

/* For windows that lie inside the vector. Each sum is shared among work-items, which suits a few long ones. */
static const VastValue *
reduce_windows (VastTrace *trace, const VastValue *x, const VastValue *weights, gint64 size)
{
  gint64 stride = x->layout->strides[0];
  VastLayout windows = {
    2, x->layout->offset, { size, weights->layout->shape[0] }, { stride, stride }
  };
  const VastValue *products = TIMES (vast_trace_view (trace, x, &windows), weights);

  return vast_trace_drop_axes (
      trace, vast_trace_reduce (trace, VAST_REDUCER_ADD, products, VAST_AXIS (1)), VAST_AXIS (1));
}

static const VastValue *
lower_slide (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  Slide slide = { call->options[0].integer, call->options[1].integer };
  const VastValue *x = arrays[0], *weights = arrays[1];
  gint64 length = x->layout->shape[0], width = weights->layout->shape[0];

  if (slide.before == 0 && slide.size + width - 1 <= length && slide.size < VAST_PROCEDURE_LANES)
    return reduce_windows (trace, x, weights, slide.size);

  gint64 span = vast_trace_share_results (trace, slide.size, width, VAST_PROCEDURE_LANES);
  const VastValue *results =
      vast_trace_allocate (trace, x->dtype, &(VastLayout){ 1, 0, { slide.size } });

  vast_trace_slide_products (
      trace, x->dtype, vast_divide_up (slide.size, span),
      (VastSlideProducts){ .results = results,
                           .source = vast_trace_pack (trace, x, x->dtype),
                           .weights = vast_trace_pack (trace, weights, x->dtype),
                           .n_terms = span * width,
                           .size = slide.size,
                           .length = length,
                           .width = width,
                           .before = slide.before });
  return results;
}

static const VastValue *
slide_by (const VastRoutine *routine, VastTrace *trace, Slide slide, const VastValue *x,
          const VastValue *weights)
{
  VastCall call = { routine,
                    { VAST_INTEGER_OPTION (slide.size), VAST_INTEGER_OPTION (slide.before) } };

  return vast_call_apply (&call, trace, x, weights);
}

static void
slide_back (VastTrace *trace, const VastBackward *backward)
{
  const VastRoutine *routine = backward->call->routine;
  const VastValue *x = backward->arrays[0], *weights = backward->arrays[1];
  gint64 width = weights->layout->shape[0], before = backward->call->options[1].integer;

  backward->gradients[0] =
      slide_by (routine, trace, (Slide){ x->layout->shape[0], width - 1 - before },
                backward->cotangents[0], vast_trace_reverse (trace, weights));
  backward->gradients[1] =
      slide_by (routine, trace, (Slide){ width, before }, x, backward->cotangents[0]);
}

static const VastValue *
slide_reals (VastTrace *trace, Slide slide, const VastValue *x, const VastValue *weights)
{
  static const VastRoutine routine = { "correlate", lower_slide, 2, .gradient = slide_back };

  return slide_by (&routine, trace, slide, x, weights);
}

static const VastValue *
slide_values (VastTrace *trace, Slide slide, const VastValue *x, const VastValue *weights)
{
  if (!vast_dtype_is_complex (x->dtype))
    return slide_reals (trace, slide, x, weights);

  const VastValue *a = OF (REAL, x), *b = OF (IMAG, x);
  const VastValue *c = OF (REAL, weights), *d = OF (IMAG, weights);

  return vast_trace_pair (
      trace, MINUS (slide_reals (trace, slide, a, c), slide_reals (trace, slide, b, d)),
      PLUS (slide_reals (trace, slide, a, d), slide_reals (trace, slide, b, c)));
}

static gboolean
choose_slide (VastTrace *trace, const gchar *mode, gint64 length, gint64 width, Slide *slide)
{
  if (g_str_equal (mode, "full"))
    *slide = (Slide){ length + width - 1, width - 1 };
  else if (g_str_equal (mode, "same"))
    *slide = (Slide){ length, width / 2 };
  else if (g_str_equal (mode, "valid"))
    *slide = (Slide){ length - width + 1, 0 };
  else
    return vast_fail (&trace->error, VAST_ERROR_VALUE, "the mode '%s' is not full, same or valid",
                      mode);
  slide->size = width == VAST_UNKNOWN ? VAST_UNKNOWN : slide->size;
  return TRUE;
}

/* The shorter vector slides along the longer one. */
static const VastValue *
lower (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gboolean convolves = call->routine == vast_convolve_routine;
  const VastValue *a = arrays[0], *v = arrays[1];
  VastDType dtype = vast_value_promote (a, v);
  VastDType sum_dtype = dtype == VAST_DTYPE_BOOL ? VAST_DTYPE_INT64 : dtype;
  const gchar *usual = convolves ? "full" : "valid";
  Slide slide;

  if (a->layout->rank != 1 || v->layout->rank != 1 || a->layout->shape[0] == 0
      || v->layout->shape[0] == 0)
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE,
                           "it takes two vectors that are not empty, not the shapes %s and %s",
                           VAST_SHAPE_TEXT (a->layout), VAST_SHAPE_TEXT (v->layout));

  gboolean swaps = v->layout->shape[0] > a->layout->shape[0];

  a = CAST (a, sum_dtype);
  v = !convolves && vast_dtype_is_complex (dtype) ? OF (CONJ, CAST (v, dtype))
                                                  : CAST (v, sum_dtype);

  const VastValue *x = swaps ? v : a, *weights = swaps ? a : v;

  if (trace->error != NULL
      || !choose_slide (trace, call->options[0].is_given ? call->options[0].text : usual,
                        x->layout->shape[0], weights->layout->shape[0], &slide))
    return NULL;
  if (trace->device == NULL)
    return vast_trace_allocate (trace, dtype, &(VastLayout){ 1, 0, { slide.size } });

  const VastValue *sums =
      slide_values (trace, slide, x, convolves ? vast_trace_reverse (trace, weights) : weights);

  return swaps && !convolves ? vast_trace_copy (trace, vast_trace_reverse (trace, sums), dtype)
                             : CAST (sums, dtype);
}

VAST_ROUTINE (convolve, lower, 2, .array_names = "a, v",
              .options = { { "mode", VAST_OPTION_TEXT } });

/**
 * vast_convolve:
 * @a: a vector
 * @v: another
 * @mode: (nullable): `full` for every overlap of the two, `same` for as many results as the longer
 *   has elements, or `valid` for the complete overlaps; %NULL is the first
 * @error: return location for an error
 *
 * Convolves two vectors, as `numpy.convolve` does. The time grows with the product of their lengths.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_convolve (VastArray *a, VastArray *v, const gchar *mode, GError **error)
{
  return vast_dispatch (&(VastCall){ vast_convolve_routine, { VAST_TEXT_OPTION (mode) } }, NULL,
                        VAST_ARRAYS (a, v), error);
}

VAST_ROUTINE (correlate, lower, 2, .array_names = "a, v",
              .options = { { "mode", VAST_OPTION_TEXT } });

/**
 * vast_correlate:
 * @a: a vector
 * @v: another, which is conjugated
 * @mode: (nullable): as for [func@Vast.convolve], but %NULL is `valid`
 * @error: return location for an error
 *
 * Sums the products of @v with @a at each shift, as `numpy.correlate` does.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_correlate (VastArray *a, VastArray *v, const gchar *mode, GError **error)
{
  return vast_dispatch (&(VastCall){ vast_correlate_routine, { VAST_TEXT_OPTION (mode) } }, NULL,
                        VAST_ARRAYS (a, v), error);
}
