/* What the filters share: their windows, their borders, and the arguments of the procedures in cl/filters.cl. */

#pragma once

#include "vast/routines/routines-private.h"

#define VAST_MAX_WINDOW_SIZE (1 << 24)

/* What lies beyond the ends of `a b c`. cl/filters.cl knows these by their numbers. */
typedef enum
{
  VAST_BORDER_CONSTANT,
  VAST_BORDER_NEAREST, /* a a | a b c | c c */
  VAST_BORDER_WRAP,    /* b c | a b c | a b */
  VAST_BORDER_REFLECT, /* b a | a b c | c b */
  VAST_BORDER_MIRROR,  /* c b | a b c | b a */
} VastBorder;

/* One of SciPy's modes. */
typedef struct
{
  const gchar *name;
  const gchar *padding; /* the same mode of vast_pad () */
  VastBorder border;
  gboolean is_grid; /* only resampling tells these apart */
} VastBorderMode;

/* Reads one mode for all axes, or one for each with commas between. */
gboolean vast_border_modes_parse (const gchar *text, gint rank, const VastBorderMode **modes,
                                  GError **error);

/* Refuses a list that has neither one item for each axis, nor one for all, nor none. */
gboolean vast_check_one_for_each_axis (const gchar *name, gsize n_items, gint rank, GError **error);

#define VAST_ITEM_FOR_AXIS(items, n_items, axis, fallback) \
  ((n_items) == 0 ? (fallback) : (items)[(n_items) > 1 ? (axis) : 0])

typedef struct
{
  VastLayout shape;
  gint64 before[VAST_MAX_RANK]; /* how many positions precede the result's own */
  const VastBorderMode *modes[VAST_MAX_RANK];
} VastWindow;

/* @extents and @origins are lists of that kind. */
gboolean vast_window_init (VastWindow *self, VastTrace *trace, gint rank, VastOption extents,
                           VastOption origins, const VastOption *mode);

/* The part of a window along one axis. */
VastWindow vast_window_along (const VastWindow *self, gint axis);

/* The constant as a real number, which is 0 if no border needs it. */
const VastValue *vast_window_get_fill (const VastWindow *self, VastTrace *trace,
                                       const VastValue *cval);

/* @x with as much of its borders as the windows reach. */
const VastValue *vast_window_pad (const VastWindow *self, VastTrace *trace, const VastValue *x,
                                  const VastValue *fill);

/* A view of each window in such a padded array. The axes of the window come last. */
const VastValue *vast_window_view_each (const VastWindow *self, VastTrace *trace,
                                        const VastValue *padded);

/* The arguments that the filtering procedures have in common. */
typedef struct
{
  const VastValue *results, *source, *rows;
  gint64 n_items, n_terms, size, length, step, width, before, n_rows, border;
} VastPass;

#define VAST_PASS_ARGUMENTS(s)                                                        \
  .results = (s).results, .source = (s).source, .rows = (s).rows, .size = (s).size,   \
  .n_terms = (s).n_terms, .length = (s).length, .step = (s).step, .width = (s).width, \
  .before = (s).before, .n_rows = (s).n_rows, .border = (s).border

/* For an array that is not empty, in a trace that has a device. */
VastPass vast_window_plan_pass (const VastWindow *self, VastTrace *trace, const VastValue *x);

/* From this width on, vast_window_combine_long () is faster than one pass of a procedure. */
#define VAST_LONG_WINDOW 128

/* Combines the elements of each window along @axis by a primitive, in a number of passes that grows with the
 * logarithm of the width. */
const VastValue *vast_window_combine_long (const VastWindow *self, VastTrace *trace,
                                           VastPrimitive primitive, const VastValue *x, gint axis,
                                           const VastValue *fill);

/* Converts floats, of which those beyond the range of an integer dtype go to its ends. */
const VastValue *vast_lower_saturate (VastTrace *trace, const VastValue *x, VastDType dtype);

/* The dtype of a filter's result, which is complex if @is_complex and else real. */
VastDType vast_filter_choose_dtype (VastTrace *trace, const VastOption *option, const VastValue *x,
                                    gboolean is_complex);
