#include "vast/core/error-private.h"
#include "vast/memory/ordering/claim-private.h"
#include "vast/runtime/launch-private.h"
#include "vast/runtime/profile-private.h"

/**
 * VastProfile:
 *
 * The time of each kernel that a thread runs, eagerly or in graphs.
 *
 * While it is active, the thread waits for each kernel, so none overlap and each time includes one
 * launch. Asynchronous calls run on other threads, and are left out. It is for one thread at a time.
 */
G_DEFINE_FINAL_TYPE (VastProfile, vast_profile, G_TYPE_OBJECT)

static GPrivate current = G_PRIVATE_INIT (g_object_unref);

static void
free_row (gpointer row)
{
  g_free (((VastProfileRow *) row)->title);
  g_free (row);
}

static void
vast_profile_finalize (GObject *object)
{
  g_hash_table_unref (VAST_PROFILE (object)->rows);
  g_array_unref (VAST_PROFILE (object)->spans);
  G_OBJECT_CLASS (vast_profile_parent_class)->finalize (object);
}

static void
vast_profile_class_init (VastProfileClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = vast_profile_finalize;
}

static void
vast_profile_init (VastProfile *self)
{
  self->rows = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_row);
  self->spans = g_array_new (FALSE, FALSE, sizeof (VastProfileSpan));
}

/**
 * vast_profile_new:
 *
 * Creates an empty profile.
 *
 * Returns: (transfer full): the profile
 */
VastProfile *
vast_profile_new (void)
{
  return g_object_new (VAST_TYPE_PROFILE, NULL);
}

/**
 * vast_profile_begin:
 * @self: a profile
 * @error: return location for an error
 *
 * Adds this thread's kernels to the profile, until [method@Vast.Profile.end].
 *
 * Returns: whether both the thread and the profile were free
 */
gboolean
vast_profile_begin (VastProfile *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_PROFILE (self), FALSE);

  if (!vast_claims_flush_own (error))
    return FALSE;
  if (vast_profile_get_current () != NULL
      || !g_atomic_int_compare_and_exchange (&self->is_active, FALSE, TRUE))
    return vast_fail (error, VAST_ERROR_STATE, "a profile is being taken already");
  g_private_set (&current, g_object_ref (self));
  return TRUE;
}

/**
 * vast_profile_end:
 * @self: the profile that this thread has begun
 * @error: return location for an error
 *
 * Stops adding to the profile, which may begin again.
 *
 * Returns: whether it was that one
 */
gboolean
vast_profile_end (VastProfile *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_PROFILE (self), FALSE);

  if (vast_profile_get_current () != self)
    return vast_fail (error, VAST_ERROR_STATE, "this thread has not begun the profile");

  gboolean succeeded = vast_claims_flush_own (error);

  g_atomic_int_set (&self->is_active, FALSE);
  g_private_replace (&current, NULL);
  return succeeded;
}

VastProfile *
vast_profile_get_current (void)
{
  return g_private_get (&current);
}

/* The views of one buffer are taken to overlap, as those of a stencil do. */
static gdouble
count_bytes (const VastPlan *plan, const VastStep *step)
{
  gdouble total = 0;

  VAST_FOR_EACH_USE (use, step)
    {
      gboolean is_first = TRUE;

      VAST_FOR_EACH_USE (other, step)
        is_first &= other >= use || other->buffer != use->buffer || other->writes != use->writes;
      if (is_first)
        total += (gdouble) vast_plan_get_buffer (plan, use->buffer)->item_size
                 * (gdouble) (use->access != NULL ? vast_kernel_count (
                                  step->kernel, vast_access_get_axes (use->access, step->kernel))
                                                  : vast_layout_get_size (use->layout));
    }
  return total;
}

void
vast_profile_add (VastProfile *self, const VastPlan *plan, const VastStep *step, gint64 start)
{
  gint64 duration = g_get_monotonic_time () - start;
  g_autoptr (GString) title = g_string_new (step == NULL ? "compiling and allocating" : "");

  if (step != NULL)
    vast_step_get_class (step)->describe (title, step, plan->device);

  g_autofree gchar *key = g_strconcat (plan->device->spec, " ", title->str, NULL);
  VastProfileRow *row = g_hash_table_lookup (self->rows, key);

  if (row == NULL)
    {
      row = g_memdup2 (&(VastProfileRow){ g_strdup (title->str), plan->device }, sizeof *row);
      g_hash_table_insert (self->rows, g_steal_pointer (&key), row);
    }
  row->n_runs++;
  row->duration += duration;
  row->bytes += step != NULL ? count_bytes (plan, step) : 0;
  g_array_append_vals (self->spans, &(VastProfileSpan){ row, start, duration }, 1);
}

static gint
compare_rows (gconstpointer first, gconstpointer second)
{
  const VastProfileRow *a = first, *b = second;

  return (a->duration < b->duration) - (a->duration > b->duration);
}

/**
 * vast_profile_to_string:
 * @self: a profile
 *
 * Makes a table of the kernels, with the slowest first: their total time, their runs, and the rate at
 * which they read and write arrays.
 *
 * Returns: (transfer full): text for people, whose wording may change
 */
gchar *
vast_profile_to_string (VastProfile *self)
{
  g_return_val_if_fail (VAST_IS_PROFILE (self), NULL);

  g_autoptr (GList) rows = g_list_sort (g_hash_table_get_values (self->rows), compare_rows);
  GString *text = g_string_new ("        ms    runs    GB/s  device    kernel");

  for (const GList *link = rows; link != NULL; link = link->next)
    {
      const VastProfileRow *row = link->data;
      g_autofree gchar *time = vast_format_double ((gdouble) row->duration / 1e3, 3, 'f');
      g_autofree gchar *rate =
          vast_format_double (row->bytes / 1e3 / (gdouble) MAX (row->duration, 1), 1, 'f');

      g_string_append_printf (text, "\n%10s %7u %7s  %-9s %s", time, row->n_runs,
                              row->bytes > 0 ? rate : "", row->device->spec, row->title);
    }
  return g_string_free (text, FALSE);
}
