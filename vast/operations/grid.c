/* The work-items of a user's kernel. */

#include "vast/core/error-private.h"
#include "vast/operations/kernel-operation-private.h"

#define USUAL_GROUP_SIZE 256

/* The elements of the first array that is written, else of the first array. */
static gint64
count_default_items (const VastKernelInterface *interface, VastArray *const *arrays)
{
  gint64 count = 1;
  gboolean is_written = FALSE;

  for (guint i = interface->n_arguments; i-- > 0;)
    {
      const VastKernelParameter *own = vast_kernel_interface_find (interface, i);
      gboolean writes = (own->parameter.access & VAST_MAP_WRITE) != 0;

      if (own->parameter.kind != VAST_PARAMETER_SCALAR && (writes || !is_written))
        count = vast_array_get_size (arrays[i]) / own->lanes;
      is_written |= writes;
    }
  return count;
}

/* A kernel with a plain pointer cannot know where that ends, so it gets no spare work-items unasked.
 * Any other gets one group size, since PoCL compiles again for each. */
static VastWorkSize
choose_group (const VastKernelSettings *settings, const VastKernelInterface *interface,
              const VastKernelInfo *info)
{
  const gsize *required = info->required_group;
  guint n_dimensions = MAX (settings->global.n_dimensions, 1);

  if (settings->local.n_dimensions > 0)
    return settings->local;
  if (required[0] > 0)
    return (VastWorkSize){ MAX (n_dimensions, required[2] > 1   ? 3U
                                              : required[1] > 1 ? 2U
                                                                : 1U),
                           { (gint64) required[0], (gint64) required[1], (gint64) required[2] } };
  if (settings->global.n_dimensions == 0 && interface->has_views && !interface->has_pointers)
    return (VastWorkSize){ 1, { (gint64) MIN (info->max_group_size, USUAL_GROUP_SIZE) } };
  return (VastWorkSize){ 0 };
}

static gboolean
check_group (const VastWorkSize *global, const VastWorkSize *local, const VastKernelInfo *info,
             GError **error)
{
  VastShapeText text = vast_shape_text (local->sizes, local->n_dimensions);
  gboolean divides = local->n_dimensions == global->n_dimensions;
  guint64 size = 1;

  for (guint i = 0; i < VAST_MAX_DIMENSIONS; i++)
    {
      gint64 extent = i < local->n_dimensions ? MAX (local->sizes[i], 1) : 1;

      if (info->required_group[i] > 0 && info->required_group[i] != (gsize) extent)
        return vast_fail (error, VAST_ERROR_VALUE,
                          "the local size %s is not the kernel's reqd_work_group_size", text.text);
      divides &= i >= global->n_dimensions || global->sizes[i] % extent == 0;
      size *= extent;
    }
  if (size > info->max_group_size)
    return vast_fail (error, VAST_ERROR_VALUE,
                      "the local size %s is more than the %zu work-items that a group can have",
                      text.text, info->max_group_size);
  if (!divides)
    return vast_fail (error, VAST_ERROR_VALUE,
                      "the local size %s does not divide the global size %s", text.text,
                      vast_shape_text (global->sizes, global->n_dimensions).text);
  return TRUE;
}

gboolean
vast_kernel_choose_grid (const VastKernelSettings *settings, const VastKernelInterface *interface,
                         const VastKernelInfo *info, VastArray *const *arrays, VastGrid *grid,
                         GError **error)
{
  VastWorkSize local = choose_group (settings, interface, info);
  VastWorkSize global = settings->global;

  if (global.n_dimensions == 0)
    {
      gint64 group = MAX (local.sizes[0], 1);

      global = (VastWorkSize){
        1, { (count_default_items (interface, arrays) + group - 1) / group * group }
      };
    }
  if (local.n_dimensions > 0 && !check_group (&global, &local, info, error))
    return FALSE;

  grid->n_dimensions = global.n_dimensions;
  for (guint i = 0; i < VAST_MAX_DIMENSIONS; i++)
    {
      grid->global[i] = i < global.n_dimensions ? global.sizes[i] : 1;
      grid->local[i] = local.sizes[i];
    }
  return TRUE;
}
