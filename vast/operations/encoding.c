/* Turns the arrays of one call into the arguments of a launch, and the copies around it. */

#include "vast/array/signature-private.h"
#include "vast/core/error-private.h"
#include "vast/memory/allocation/allocator-private.h"
#include "vast/operations/kernel-operation-private.h"

/* The vast_layout of cl/vast.h, version 1. */
typedef struct
{
  gint64 offset;
  gint64 size;
  gint32 rank;
  gint32 is_contiguous;
  gint64 axes[][2];
} DeviceLayout;

G_STATIC_ASSERT (G_STRUCT_OFFSET (DeviceLayout, rank) == 16 && sizeof (DeviceLayout) == 24);

/* The bytes that hold an array's elements, and where the kernel finds them. */
typedef struct
{
  VastBlock *block;
  gsize start;
  gsize size;
  gsize first_element; /* from the start */
  VastBlock *copy;     /* if the kernel gets one */
  gboolean is_copied_back;
} Span;

typedef struct
{
  const VastKernelSettings *settings;
  const VastKernelInterface *interface;
  VastDevice *device;
  VastArray *const *arrays;
  VastBatch *batch;
  Span *spans; /* for each array */
  gint n_axes;
  VastArgument *arguments;
  guint n_arguments;
} Encoder;

static const VastParameter *
get_parameter (const Encoder *self, guint index)
{
  return &vast_kernel_interface_find (self->interface, index)->parameter;
}

static gboolean
writes (const Encoder *self, guint index)
{
  return (get_parameter (self, index)->access & VAST_MAP_WRITE) != 0;
}

static Span
measure_span (VastArray *array)
{
  gsize item_size = vast_dtype_get_size (array->dtype);
  gint64 lowest, highest;

  if (vast_array_get_size (array) == 0)
    return (Span){ .block = array->mem_ref->block };
  vast_layout_get_bounds (&array->layout, &lowest, &highest);
  return (Span){
    .block = array->mem_ref->block,
    .start = array->mem_ref->offset + lowest * item_size,
    .size = (highest + 1 - lowest) * item_size,
    .first_element = (array->layout.offset - lowest) * item_size,
  };
}

/* A kernel may cast a plain pointer to any vector. A buffer of the application's may be a sub-buffer,
 * which cannot have another. */
static gboolean
is_misaligned (const Encoder *self, guint index)
{
  const Span *span = &self->spans[index];
  gsize alignment = self->device->info.alignment;
  gboolean is_address = self->device->backend->is_cuda && span->block->buffer.is_borrowed;

  return get_parameter (self, index)->kind == VAST_PARAMETER_CONTIGUOUS
         && (span->start % alignment != 0
             || (span->block->is_foreign && (guintptr) span->block->buffer.host % alignment != 0)
             || (is_address && (guintptr) span->block->buffer.handle % alignment != 0)
             || (span->start > 0 && span->block->outside_queue != NULL));
}

static gboolean
is_overwritten (const Encoder *self, guint index)
{
  for (guint i = 0; !writes (self, index) && i < self->interface->n_arguments; i++)
    if (writes (self, i) && vast_arrays_may_overlap (self->arrays[i], self->arrays[index]))
      return TRUE;
  return FALSE;
}

static void
add_copy (const Encoder *self, VastBlock *to, gsize offset, VastBlock *from, gsize source_offset,
          gsize size)
{
  VastCommand command = { .kind = VAST_COMMAND_COPY,
                          .buffer = &to->buffer,
                          .offset = offset,
                          .size = size,
                          .source = &from->buffer,
                          .source_offset = source_offset };

  g_array_append_val (self->batch->commands, command);
}

/* Gives the kernel a copy of an array that it cannot be pointed at, or that it must read first. The
 * same array, written through two pointers, has one copy. */
static gboolean
copy_if_needed (const Encoder *self, guint index, GError **error)
{
  Span *span = &self->spans[index];

  if (span->size == 0 || !(is_misaligned (self, index) || is_overwritten (self, index)))
    return TRUE;
  for (const Span *other = self->spans; writes (self, index) && other < span; other++)
    if (other->is_copied_back && other->block == span->block && other->start == span->start
        && other->size == span->size)
      span->copy = other->copy;
  if (span->copy != NULL)
    return TRUE;

  /* Straight from the cache, since another allocator need not align it for a pointer. */
  VastMemRef *memory = vast_device_allocate_block (self->device, span->size, error);

  if (memory == NULL)
    return FALSE;
  g_ptr_array_add (self->batch->objects, memory);
  span->copy = memory->block;
  span->is_copied_back = writes (self, index);
  vast_batch_use (self->batch, span->copy, TRUE);
  add_copy (self, span->copy, 0, span->block, span->start, span->size);
  return TRUE;
}

static gpointer
add_value (Encoder *self, gsize size)
{
  gpointer value = vast_batch_allocate (self->batch, size);

  self->arguments[self->n_arguments++] = (VastArgument){ .value = value, .size = size };
  return value;
}

static void
add_array (Encoder *self, guint index)
{
  const Span *span = &self->spans[index];
  VastArray *array = self->arrays[index];
  VastArgument *pointer = &self->arguments[self->n_arguments++];
  gsize start = span->copy != NULL ? 0 : span->start;

  *pointer = (VastArgument){ .buffer = &(span->copy != NULL ? span->copy : span->block)->buffer,
                             .size = span->size };
  if (get_parameter (self, index)->kind == VAST_PARAMETER_CONTIGUOUS)
    {
      pointer->offset = start;
      return;
    }

  DeviceLayout *layout = add_value (self, sizeof *layout + self->n_axes * sizeof layout->axes[0]);

  layout->offset = (gint64) ((start + span->first_element) / vast_dtype_get_size (array->dtype));
  layout->size = vast_array_get_size (array);
  layout->rank = array->layout.rank;
  layout->is_contiguous = vast_layout_is_contiguous (&array->layout);
  for (gint axis = 0; axis < self->n_axes; axis++)
    {
      layout->axes[axis][0] = axis < layout->rank ? array->layout.shape[axis] : 1;
      layout->axes[axis][1] = axis < layout->rank ? array->layout.strides[axis] : 0;
    }
}

static gsize
find_local_memory (const Encoder *self, const gchar *name)
{
  return self->settings->local_memory != NULL
             ? GPOINTER_TO_SIZE (g_hash_table_lookup (self->settings->local_memory, name))
             : 0;
}

static gboolean
add_arguments (Encoder *self, GError **error)
{
  for (guint i = 0, index = 0; i < self->interface->parameters->len; i++)
    {
      const VastParameter *parameter = &vast_kernel_interface_get (self->interface, i)->parameter;

      if (parameter->kind == VAST_PARAMETER_SCALAR)
        vast_scalar_write (vast_scalar_cast (self->arrays[index++]->scalar, parameter->dtype),
                           add_value (self, vast_dtype_get_size (parameter->dtype)));
      else if (parameter->kind != VAST_PARAMETER_LOCAL_MEMORY)
        add_array (self, index++);
      else if (find_local_memory (self, parameter->name) > 0)
        self->arguments[self->n_arguments++] =
            (VastArgument){ .size = find_local_memory (self, parameter->name) };
      else
        return vast_fail (error, VAST_ERROR_VALUE,
                          "the local memory '%s' has no size; set_local_memory gives it one",
                          parameter->name);
    }
  return TRUE;
}

/* Drivers do not hold to their limits, or end the process on passing them. */
static gboolean
check_limits (const Encoder *self, const VastKernelInfo *info, GError **error)
{
  const VastDeviceInfo *limits = &self->device->info;
  guint64 local_bytes = info->local_memory_size;
  gsize bytes = 0;

  for (const VastArgument *argument = self->arguments;
       argument < self->arguments + self->n_arguments; argument++)
    {
      bytes += argument->value != NULL ? argument->size : sizeof (guint64);
      local_bytes += argument->value == NULL && argument->buffer == NULL
                         ? MIN (argument->size, G_MAXUINT32)
                         : 0;
    }
  if (bytes > limits->target.max_parameters)
    return vast_fail (error, VAST_ERROR_NOT_SUPPORTED,
                      "with arrays of %d axes its arguments take %zu bytes, and %s allows %zu",
                      self->n_axes, bytes, self->device->spec, limits->target.max_parameters);
  if (local_bytes > limits->local_memory_size)
    return vast_fail (error, VAST_ERROR_VALUE,
                      "it asks for more than the %" G_GUINT64_FORMAT
                      " bytes of local memory that %s has",
                      limits->local_memory_size, self->device->spec);
  return TRUE;
}

/* Gets the program that suits the layouts of the arrays. */
static gpointer
choose_program (Encoder *self, GError **error)
{
  gboolean all_contiguous = TRUE;

  for (guint i = 0; i < self->interface->n_arguments; i++)
    if (get_parameter (self, i)->kind == VAST_PARAMETER_ARRAY)
      {
        all_contiguous &= vast_layout_is_contiguous (&self->arrays[i]->layout);
        self->n_axes = MAX (self->n_axes, self->arrays[i]->layout.rank);
      }
  return vast_user_kernel_get_program (self->settings->kernel, self->device, all_contiguous,
                                       self->n_axes, error);
}

gboolean
vast_kernel_encode (const VastKernelSettings *settings, const VastKernelInterface *interface,
                    VastDevice *device, VastArray *const *arrays, VastBatch *batch, GError **error)
{
  g_autofree Span *spans = g_new0 (Span, interface->n_arguments + 1);
  VastArgument *arguments =
      vast_batch_allocate (batch, sizeof (VastArgument) * 2 * interface->parameters->len);
  Encoder self = { settings, interface, device, arrays, batch, spans, VAST_USUAL_LAYOUT_AXES,
                   arguments };
  VastCommand launch = { .kind = VAST_COMMAND_LAUNCH,
                         .program = choose_program (&self, error),
                         .arguments = arguments };

  if (launch.program == NULL
      || !vast_kernel_choose_grid (settings, interface, device->backend->describe (launch.program),
                                   arrays, &launch.grid, error))
    return FALSE;
  if (launch.grid.global[0] * launch.grid.global[1] * launch.grid.global[2] == 0)
    return TRUE;

  for (guint i = 0; i < interface->n_arguments; i++)
    if (arrays[i]->kind == VAST_ARRAY_CONCRETE)
      {
        spans[i] = measure_span (arrays[i]);
        vast_batch_use (batch, spans[i].block, writes (&self, i));
        if (!copy_if_needed (&self, i, error))
          return FALSE;
      }
  if (!add_arguments (&self, error)
      || !check_limits (&self, device->backend->describe (launch.program), error))
    return FALSE;
  launch.n_arguments = self.n_arguments;
  g_array_append_val (batch->commands, launch);

  for (const Span *span = spans; span < spans + interface->n_arguments; span++)
    if (span->is_copied_back)
      add_copy (&self, span->block, span->start, span->copy, 0, span->size);
  return TRUE;
}
