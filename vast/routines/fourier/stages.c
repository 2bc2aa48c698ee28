/* Chooses how lines are transformed: by a library, by the stages of cl/fourier.cl if their length has only small
 * prime factors, or else as a convolution of such a length. */

#include "vast/routines/fourier/stages-private.h"

#include "vast/ir/formula-private.h"
#include "vast/ir/procedures-private.h"

#include <math.h>

/* These follow cl/fourier.cl. */
#define MAX_TILE_ROWS 2048
#define SPARE_ROWS 128
#define MAX_TILE_PRIME 127
#define MAX_BUTTERFLY 13
#define VECTOR_SIZE 64

/* A further stage costs more than the empty lanes of a tile this small. */
#define MIN_TILE_ROWS 128
#define MAX_STAGES 40

/* A library takes one line on one core, and out of the cache if the line is longer than this. */
#define MAX_LIBRARY_LENGTH 65536

typedef struct
{
  gint count;
  gint64 radices[MAX_STAGES];
} Stages;

static gint64
count_elements (VastLines lines)
{
  return lines.n_blocks * lines.length * lines.stride;
}

static const VastValue *
allocate_floats (VastTrace *trace, VastDType dtype, gint64 count)
{
  VastLayout shape = { 1, 0, { count } };

  vast_trace_check_shape (trace, &shape);
  return vast_trace_allocate (trace, dtype, &shape);
}

static const VastValue *
allocate_pairs (VastTrace *trace, VastDType dtype, gint64 count)
{
  return allocate_floats (trace, dtype, vast_extents_multiply (count, 2));
}

/* Libraries */

/* The stages are faster on any but dense lines, since they take neighbouring lines together. */
static gboolean
suits_library (const VastTrace *trace, VastDType dtype, VastLines lines)
{
  return lines.stride == 1 && lines.length > 1 && lines.length <= MAX_LIBRARY_LENGTH
         && vast_trace_has_library (trace, VAST_LIBRARY_FOURIER, dtype);
}

static const VastValue *
call_library (VastTrace *trace, const VastValue *floats, VastLines lines, gboolean is_real,
              gboolean is_inverse)
{
  gint64 width = !is_real ? 2 * lines.length : is_inverse ? lines.length : lines.length / 2 * 2 + 2;
  const VastValue *result = allocate_floats (trace, floats->dtype, lines.n_blocks * width);
  VastLibraryCall call = { VAST_LIBRARY_FOURIER, floats->dtype,
                           .cost =
                               5 * (gdouble) count_elements (lines) * log2 ((gdouble) lines.length),
                           .fourier = { lines.n_blocks, lines.length, is_real, is_inverse } };

  vast_trace_call_library (trace, &call, (const VastValue *[]){ result, floats }, 2, 1);
  return result;
}

/* Stages */

/* Lists the prime factors in rising order. Gives FALSE if a stage cannot take one of them. */
static gboolean
find_factors (const VastTrace *trace, gint64 length, Stages *factors)
{
  gint64 limit = trace->device->info.target.is_grid ? MAX_BUTTERFLY : MAX_TILE_PRIME;

  factors->count = 0;
  for (gint64 factor = 2; factor <= limit; factor++)
    for (; length % factor == 0; length /= factor)
      factors->radices[factors->count++] = factor;
  return length == 1;
}

/* On a GPU, each stage is one butterfly. */
static Stages
list_butterflies (gint64 length)
{
  static const gint64 radices[] = { 8, 4, 2, 3, 5, 7, 11, 13 };
  Stages stages = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (radices); i++)
    for (; length % radices[i] == 0; length /= radices[i])
      stages.radices[stages.count++] = radices[i];
  return stages;
}

/* Gives each prime factor, from the largest down, to the stage whose radix is the least so far. */
static gboolean
share_factors (Stages *stages, const Stages *factors, gint64 limit)
{
  for (gint i = 0; i < stages->count; i++)
    stages->radices[i] = 1;
  for (gint i = factors->count - 1; i >= 0; i--)
    {
      gint64 *least = stages->radices;

      for (gint k = 1; k < stages->count; k++)
        least = stages->radices[k] < *least ? &stages->radices[k] : least;
      if ((*least *= factors->radices[i]) > limit)
        return FALSE;
    }
  return TRUE;
}

/* On a CPU, each stage is a pass over memory, so there are as few as leave a column for each lane. */
static Stages
list_tiles (const Stages *factors, gint64 size, gint64 n_lanes)
{
  gint64 limit = CLAMP (size / n_lanes, MIN_TILE_ROWS, MAX_TILE_ROWS);
  Stages stages = { 0 };

  while (factors->count > 0 && (stages.count == 0 || !share_factors (&stages, factors, limit)))
    stages.count++;
  return stages;
}

static void
add_tiled_stage (VastTrace *trace, VastFourierTiles stage, gint64 n_lanes)
{
  VastDType dtype = stage.from->dtype;
  gint64 n_rows = stage.radix + SPARE_ROWS + vast_divide_up (stage.radix, n_lanes);

  stage.span = vast_divide_up (vast_trace_choose_span (trace, stage.size, 1), stage.radix * n_lanes)
               * n_lanes;

  gint64 n_items = vast_divide_up (stage.size / stage.radix, stage.span);

  stage.scratch = allocate_pairs (trace, dtype, n_items * n_rows * n_lanes);
  vast_trace_fourier_tiles (trace, dtype, n_items, stage);
}

static const VastValue *
transform_in_stages (VastTrace *trace, const VastValue *floats, VastLines lines,
                     const Stages *factors, gint64 sign)
{
  gboolean is_grid = trace->device->info.target.is_grid;
  gint64 size = count_elements (lines), n_done = 1;
  gint64 n_lanes = VECTOR_SIZE / (gint64) vast_dtype_get_size (floats->dtype);
  Stages stages = is_grid ? list_butterflies (lines.length) : list_tiles (factors, size, n_lanes);

  for (gint i = 0; i < stages.count; n_done *= stages.radices[i++])
    {
      const VastValue *result = allocate_pairs (trace, floats->dtype, size);
      gint64 radix = stages.radices[i], stride = lines.length / n_done / radix * lines.stride;

      if (is_grid)
        vast_trace_fourier_columns (trace, floats->dtype, size / radix,
                                    (VastFourierColumns){ .to = result,
                                                          .from = floats,
                                                          .radix = radix,
                                                          .n_done = n_done,
                                                          .stride = stride,
                                                          .sign = sign });
      else
        add_tiled_stage (trace,
                         (VastFourierTiles){ .to = result,
                                             .from = floats,
                                             .size = size,
                                             .radix = radix,
                                             .n_done = n_done,
                                             .stride = stride,
                                             .sign = sign },
                         n_lanes);
      floats = result;
    }
  return floats;
}

/* Bluestein's algorithm */

/* The least length from @least on that has no prime factor above 5. */
static gint64
find_fast_length (gint64 least)
{
  gint64 best = G_MAXINT64;

  for (gint64 fives = 1; fives < 2 * least; fives *= 5)
    for (gint64 odd = fives; odd < 2 * least; odd *= 3)
      {
        gint64 length = odd;

        while (length < least)
          length *= 2;
        best = MIN (best, length);
      }
  return best;
}

/* Multiplies lines by the factors, or for a sign of -1 by their conjugates, and gives them a new length. */
static const VastValue *
modulate (VastTrace *trace, const VastValue *floats, VastLines lines, gint64 length,
          const VastValue *factors, gint64 sign)
{
  gint64 size = vast_extents_multiply (lines.n_blocks * lines.stride, length),
         span = vast_trace_choose_span (trace, size, 1);
  const VastValue *result = allocate_pairs (trace, floats->dtype, size);

  vast_trace_fourier_modulate (trace, floats->dtype, vast_divide_up (size, span),
                               (VastFourierModulate){ .to = result,
                                                      .from = floats,
                                                      .factors = factors,
                                                      .size = size,
                                                      .span = span,
                                                      .to_length = length,
                                                      .from_length = lines.length,
                                                      .stride = lines.stride,
                                                      .sign = sign });
  return result;
}

/* Since 2 j k = j^2 + k^2 - (k - j)^2, a transform is a convolution with a chirp, between two products with it. */
static const VastValue *
transform_by_convolution (VastTrace *trace, const VastValue *floats, VastLines lines, gint64 sign)
{
  VastLines padded = { lines.n_blocks, find_fast_length (2 * lines.length - 1), lines.stride };
  gint64 span = vast_trace_choose_span (trace, padded.length, 1);
  const VastValue *chirp = allocate_pairs (trace, floats->dtype, padded.length);

  vast_trace_fourier_chirp (trace, floats->dtype, vast_divide_up (padded.length, span),
                            (VastFourierChirp){ .chirp = chirp,
                                                .size = padded.length,
                                                .span = span,
                                                .length = lines.length,
                                                .sign = sign });
  floats = modulate (trace, floats, lines, padded.length, chirp, -1);
  if (trace->error != NULL)
    return floats;

  const VastValue *response =
      TIMES (vast_lower_fourier (trace, chirp, (VastLines){ 1, padded.length, 1 }, FALSE),
             NUMBER (1 / (gdouble) padded.length));

  floats = modulate (trace, vast_lower_fourier (trace, floats, padded, FALSE), padded,
                     padded.length, response, 1);
  return modulate (trace, vast_lower_fourier (trace, floats, padded, TRUE), padded, lines.length,
                   chirp, -1);
}

static const VastValue *
lower_lines (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastOption *options = call->options;
  VastLines lines = { options[0].integer, options[1].integer, options[2].integer };
  gboolean is_inverse = options[3].integer != 0;
  const VastValue *floats = arrays[0];
  gint64 sign = is_inverse ? -1 : 1;
  Stages factors;

  if (suits_library (trace, floats->dtype, lines))
    return call_library (trace, floats, lines, FALSE, is_inverse);
  if (find_factors (trace, lines.length, &factors))
    return transform_in_stages (trace, floats, lines, &factors, sign);
  return transform_by_convolution (trace, floats, lines, sign);
}

/* With no scaling, the conjugate transpose of a transform is that in the other direction. */
static void
transform_back (VastTrace *trace, const VastBackward *backward)
{
  const VastValue *cotangent = backward->cotangents[0];
  VastCall call = *backward->call;

  call.options[3].integer = !call.options[3].integer;
  backward->gradients[0] =
      vast_call_apply (&call, trace, vast_trace_pack (trace, cotangent, cotangent->dtype), NULL);
}

const VastValue *
vast_lower_fourier (VastTrace *trace, const VastValue *floats, VastLines lines, gboolean is_inverse)
{
  static const VastRoutine routine = { "fft", lower_lines, 1, .gradient = transform_back };
  VastCall call = { &routine,
                    { VAST_INTEGER_OPTION (lines.n_blocks), VAST_INTEGER_OPTION (lines.length),
                      VAST_INTEGER_OPTION (lines.stride), VAST_FLAG_OPTION (is_inverse) } };

  return vast_call_apply (&call, trace, floats, NULL);
}

/* Real lines */

gboolean
vast_fourier_takes_real_lines (const VastTrace *trace, VastDType dtype, VastLines lines)
{
  /* Only the transform of complex lines has a gradient. */
  return trace->journal == NULL
         && ((lines.stride == 1 && lines.length % 2 == 0) || suits_library (trace, dtype, lines));
}

static const VastValue *
untangle (VastTrace *trace, const VastValue *floats, VastLines pairs, gboolean is_inverse)
{
  gint64 n_roots = pairs.length + 1, size = pairs.n_blocks * (pairs.length + !is_inverse);
  gint64 root_span = vast_trace_choose_span (trace, n_roots, 1),
         span = vast_trace_choose_span (trace, size, 1);
  const VastValue *roots = allocate_pairs (trace, floats->dtype, n_roots);
  const VastValue *result = allocate_pairs (trace, floats->dtype, size);

  vast_trace_fourier_roots (
      trace, floats->dtype, vast_divide_up (n_roots, root_span),
      (VastFourierRoots){
          .roots = roots, .size = n_roots, .span = root_span, .order = 2 * pairs.length });
  vast_trace_fourier_untangle (trace, floats->dtype, vast_divide_up (size, span),
                               (VastFourierUntangle){ .to = result,
                                                      .from = floats,
                                                      .roots = roots,
                                                      .size = size,
                                                      .span = span,
                                                      .n_pairs = pairs.length,
                                                      .is_inverse = is_inverse });
  return result;
}

const VastValue *
vast_lower_real_fourier (VastTrace *trace, const VastValue *floats, VastLines lines,
                         gboolean is_inverse)
{
  VastLines pairs = { lines.n_blocks, lines.length / 2, 1 };

  if (trace->error != NULL)
    return floats;
  if (suits_library (trace, floats->dtype, lines))
    return call_library (trace, floats, lines, TRUE, is_inverse);
  if (is_inverse)
    return vast_lower_fourier (trace, untangle (trace, floats, pairs, TRUE), pairs, TRUE);
  return untangle (trace, vast_lower_fourier (trace, floats, pairs, FALSE), pairs, FALSE);
}
