/* Fourier transforms of lines in memory, with no scaling. A buffer is a dense vector of floats, in which a complex
 * number is a pair. A result is a new buffer, unless the transform has nothing to do. */

#pragma once

#include "vast/routines/routines-private.h"

/* The square of a position then fits 64 bits. */
#define VAST_MAX_FOURIER_LENGTH G_MAXINT32

/* The middle axis of the shape (n_blocks, length, stride). */
typedef struct
{
  gint64 n_blocks;
  gint64 length;
  gint64 stride;
} VastLines;

const VastValue *vast_lower_fourier (VastTrace *trace, const VastValue *floats, VastLines lines,
                                     gboolean is_inverse);

/* Whether the function below takes these lines. Any others are transformed as complex ones. */
gboolean vast_fourier_takes_real_lines (const VastTrace *trace, VastDType dtype, VastLines lines);

/* Turns real lines into their length / 2 + 1 frequencies, or back. */
const VastValue *vast_lower_real_fourier (VastTrace *trace, const VastValue *floats,
                                          VastLines lines, gboolean is_inverse);
