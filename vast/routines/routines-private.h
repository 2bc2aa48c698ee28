#pragma once

#include "vast/ir/arranging-private.h"
#include "vast/routines/entries-private.h"
#include "vast/routines/routines.h"
#include "vast/runtime/calls/dispatch-private.h"

/* Defines vast_NAME_routine, a table of one routine. The other arguments are the fields after the name.
 *
 * tools/generate_routines.py lists each use of a macro whose name ends in _ROUTINE, and each table that ends
 * in { NULL }. It also declares each function with a documentation block in the public routines.h. */
#define VAST_ROUTINE(name, ...) \
  const VastRoutine vast_##name##_routine[] = { { #name, __VA_ARGS__ }, { NULL } }

/* The view that an index without arrays selects. */
VastArray *vast_array_view (VastArray *self, VastIndex index, GError **error);

/* The routine of the primitive of two operands that has this name, or NULL. */
static inline const VastRoutine *
vast_find_binary_routine (const gchar *name)
{
  const VastRoutine *routine = vast_primitive_routines;

  while (routine->name != NULL && !g_str_equal (routine->name, name))
    routine++;
  return routine->n_arrays == 2 ? routine : NULL;
}

/* Calls the routine of a primitive. */
VastArray *vast_apply (VastPrimitive primitive, VastArray *const *arrays, GError **error);

/* The lowering of a primitive's routine, for the routines that build on it. */
const VastValue *vast_lower_primitive (VastTrace *trace, VastPrimitive primitive,
                                       const VastValue *const *operands);

/* Whether @value is a weak integer that lies below (-1) or above (1) all of an integer dtype. */
gint vast_value_compare_with_range (const VastValue *value, VastDType dtype);

/* More lowerings that routines share. Their axes do not count from the end. */
const VastValue *vast_lower_concat (VastTrace *trace, const VastValue *const *pieces,
                                    guint n_pieces, gint axis);
const VastValue *vast_lower_matmul (VastTrace *trace, const VastValue *a, const VastValue *b);
const VastValue *vast_lower_norm (VastTrace *trace, const VastValue *x, guint64 axes);
const VastValue *vast_lower_scan (VastTrace *trace, VastPrimitive primitive, const VastValue *x,
                                  gint axis);
/* Sorts along the last axis, and also gives the indices unless @places is NULL. */
const VastValue *vast_lower_sort (VastTrace *trace, const VastValue *x, gboolean descends,
                                  const VastValue **places);
const VastValue *vast_lower_search (VastTrace *trace, const VastValue *sorted,
                                    const VastValue *values, gboolean goes_right);
const VastValue *vast_lower_pad (VastTrace *trace, const VastValue *x, const gint64 *before,
                                 const gint64 *after, const gchar *mode, const VastValue *filler);

/* Which of @length elements a mode of vast_pad () puts at each position, from -@before to @after past the last. */
const VastValue *vast_lower_extend (VastTrace *trace, const gchar *mode, const VastValue *positions,
                                    gint64 length, gint64 before, gint64 after);

typedef enum
{
  VAST_SCATTER_ASSIGN,
  VAST_SCATTER_ADD,
  VAST_SCATTER_ADD_WHOLE,       /* each sum loses its fraction */
  VAST_SCATTER_ASSIGN_DISTINCT, /* no element is picked twice */
} VastScatter;

/* Writes @values, which broadcast to @shape, where vast_trace_pick () would read. */
void vast_lower_scatter (VastTrace *trace, VastScatter kind, const VastValue *target,
                         const VastLayout *shape, const VastPick *picks, const VastValue *values);

/* The results that a procedure computes together in the loops of `cpu`, as tools/generate_loops.py has it. */
#define VAST_PROCEDURE_LANES 64

/* How many of @total steps a work-item of a procedure takes: @on_gpu, or a fair share of a core's. */
gint64 vast_trace_choose_span (const VastTrace *trace, gint64 total, gint64 on_gpu);

/* How many of @n_results a work-item takes, if each costs @n_steps. On a CPU, that is a multiple of @multiple. */
gint64 vast_trace_share_results (const VastTrace *trace, gint64 n_results, gint64 n_steps,
                                 gint64 multiple);

/* float64 unless the device lacks it. */
VastDType vast_trace_get_widest_float (const VastTrace *trace);

/* The dtype of @x if that has fractions, and else float64. */
static inline VastDType
vast_value_get_inexact_dtype (const VastValue *x)
{
  return vast_dtype_is_inexact (x->dtype) ? x->dtype : VAST_DTYPE_FLOAT64;
}

/* Calls a routine on @first, unless that is NULL, and a list of arrays. */
VastArray *vast_dispatch_list (VastCall call, VastArray *first, VastArray *const *arrays,
                               gsize n_arrays, GError **error);

/* Refuses to record what @name does, since the shape of its result depends on values. */
gboolean vast_check_eager (const gchar *name, GError **error);

/* Gives the arrays of a list, ending in NULL, or NULL if one of them is. */
VastArray **vast_arrays_finish (GPtrArray *arrays);
GPtrArray *vast_arrays_new (void);
void vast_arrays_free (VastArray **arrays);

/* Waits for the last element of a vector of integers. */
gboolean vast_read_last (VastArray *vector, gint64 *value, GError **error);

/* The positions of what is not 0, counted in row-major order. It waits. */
VastArray *vast_find_positions (VastArray *x, GError **error);

/* Reads an option that is an axis of an array of @rank. */
gboolean vast_option_get_axis (const VastOption *option, VastTrace *trace, gint rank, gint *axis);

/* Reads an option that is a shape. */
gboolean vast_option_get_shape (const VastOption *option, VastTrace *trace, VastLayout *layout);

static inline VastDType
vast_option_get_dtype (const VastOption *option, VastDType fallback)
{
  return option->is_given ? (VastDType) option->integer : fallback;
}

/* The arrays of a call, with NULL for the rest. */
#define VAST_ARRAYS(...) ((VastArray *[VAST_MAX_ARRAYS]){ __VA_ARGS__ })
