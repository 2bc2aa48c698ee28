/* What the families of routines share. */

#include "vast/graph/graph.h"
#include "vast/routines/routines-private.h"

#define SPANS_PER_WORKER 4

gboolean
vast_option_get_shape (const VastOption *option, VastTrace *trace, VastLayout *layout)
{
  if (!vast_shape_check (option->items, option->n_items, FALSE, vast_trace_get_error (trace)))
    return FALSE;
  vast_layout_init (layout, option->items, option->n_items);
  return TRUE;
}

gboolean
vast_option_get_axis (const VastOption *option, VastTrace *trace, gint rank, gint *axis)
{
  return trace->error == NULL && vast_axis_resolve (option->integer, rank, axis, &trace->error);
}

gint64
vast_trace_choose_span (const VastTrace *trace, gint64 total, gint64 on_gpu)
{
  const VastTarget *target = &trace->device->info.target;

  return target->is_grid
             ? on_gpu
             : MAX (vast_divide_up (total, (gint64) target->n_workers * SPANS_PER_WORKER),
                    VAST_SMALL_WORK);
}

gint64
vast_trace_share_results (const VastTrace *trace, gint64 n_results, gint64 n_steps, gint64 multiple)
{
  gint64 total = MIN (vast_extents_multiply (n_results, n_steps), G_MAXINT64 / 2);

  if (trace->device->info.target.is_grid)
    return 1;
  return vast_divide_up (vast_trace_choose_span (trace, total, 1), n_steps * multiple) * multiple;
}

VastDType
vast_trace_get_widest_float (const VastTrace *trace)
{
  return trace->device == NULL || trace->device->info.target.has_float64 ? VAST_DTYPE_FLOAT64
                                                                         : VAST_DTYPE_FLOAT32;
}

VastArray *
vast_dispatch_list (VastCall call, VastArray *first, VastArray *const *arrays, gsize n_arrays,
                    GError **error)
{
  g_autofree VastArray **all = g_new0 (VastArray *, n_arrays + VAST_MAX_ARRAYS + 1);
  gsize count = first != NULL;

  if (vast_error_is_set (error))
    return NULL;
  all[0] = first;
  for (gsize i = 0; arrays != NULL && i < n_arrays; i++)
    all[count++] = arrays[i];
  if (count < call.routine->n_arrays)
    return vast_fail_null (error, VAST_ERROR_VALUE, "%s: it needs at least one array in its list",
                           call.routine->name);
  call.n_more_arrays = count - call.routine->n_arrays;
  return vast_dispatch (&call, NULL, all, error);
}

gboolean
vast_check_eager (const gchar *name, GError **error)
{
  if (vast_error_is_set (error))
    return FALSE;
  return vast_graph_get_recording () == NULL
         || vast_fail (error, VAST_ERROR_TYPE,
                       "%s: the shape of its result depends on the values in an array, so it "
                       "cannot be recorded in a graph",
                       name);
}

static void
unref_if_given (gpointer array)
{
  g_clear_object (&array);
}

GPtrArray *
vast_arrays_new (void)
{
  return g_ptr_array_new_null_terminated (1, unref_if_given, TRUE);
}

VastArray **
vast_arrays_finish (GPtrArray *arrays)
{
  if (!g_ptr_array_find (arrays, NULL, NULL))
    return (VastArray **) g_ptr_array_free (arrays, FALSE);
  g_ptr_array_unref (arrays);
  return NULL;
}

void
vast_arrays_free (VastArray **arrays)
{
  for (gsize i = 0; arrays != NULL && arrays[i] != NULL; i++)
    g_object_unref (arrays[i]);
  g_free (arrays);
}
