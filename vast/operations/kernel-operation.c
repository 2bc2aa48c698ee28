/* The class and its settings. */

#include "vast/core/error-private.h"
#include "vast/operations/kernel-operation-private.h"

typedef struct
{
  GMutex lock;
  VastKernelSettings settings;
} VastKernelOperationPrivate;

/**
 * VastKernelOperation:
 *
 * A kernel, as an operation. [class@Vast.ClOperation] and [class@Vast.CudaOperation] give it a language.
 *
 * Its arguments are those of the kernel, in order: any view for an array of `cl/vast.h`, a contiguous
 * array for a plain pointer, and a weak scalar for a number. An array on `cpu` is copied to the device,
 * and back if the kernel writes to it.
 *
 * A graph or an asynchronous call keeps the sizes that were set when it was given the operation. It
 * does not for a subclass, whose `invokev` may set them before it chains up.
 */
G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (VastKernelOperation, vast_kernel_operation,
                                     VAST_TYPE_OPERATION)

typedef enum
{
  PROP_DEVICE = 1,
  PROP_SOURCE,
  PROP_FILE,
  PROP_KERNEL_NAME,
  PROP_OPTIONS,
  N_PROPERTIES,
} Property;

static VastKernelOperationPrivate *
get_private (gpointer self)
{
  return vast_kernel_operation_get_instance_private (self);
}

static void
clear_retriever (gpointer data)
{
  VastRetriever *retriever = data;

  if (retriever->destroy != NULL)
    retriever->destroy (retriever->data);
}

static void
unref_retriever (VastRetriever *retriever)
{
  g_atomic_rc_box_release_full (retriever, clear_retriever);
}

static void
copy_settings (VastKernelSettings *to, const VastKernelSettings *from)
{
  *to = *from;
  vast_user_kernel_ref (to->kernel);
  if (to->device != NULL)
    g_object_ref (to->device);
  if (to->local_memory != NULL)
    g_hash_table_ref (to->local_memory);
  if (to->retriever != NULL)
    g_atomic_rc_box_acquire (to->retriever);
}

void
vast_kernel_settings_clear (VastKernelSettings *self)
{
  g_clear_pointer (&self->kernel, vast_user_kernel_unref);
  g_clear_object (&self->device);
  g_clear_pointer (&self->local_memory, g_hash_table_unref);
  g_clear_pointer (&self->retriever, unref_retriever);
}

void
vast_kernel_operation_get_settings (VastKernelOperation *self, VastKernelSettings *settings)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&get_private (self)->lock);

  copy_settings (settings, &get_private (self)->settings);
}

void
vast_kernel_operation_set_language (VastKernelOperation *self, GType language, gboolean is_cuda)
{
  get_private (self)->settings.language = language;
  get_private (self)->settings.kernel->is_cuda = is_cuda;
}

gboolean
vast_operation_is_plain_kernel (VastOperation *operation)
{
  return VAST_IS_KERNEL_OPERATION (operation)
         && G_OBJECT_TYPE (operation) == get_private (operation)->settings.language;
}

VastKernelOperation *
vast_kernel_operation_new_with_settings (const VastKernelSettings *settings)
{
  VastKernelOperation *self = g_object_new (settings->language, NULL);

  vast_kernel_settings_clear (&get_private (self)->settings);
  copy_settings (&get_private (self)->settings, settings);
  return self;
}

void
vast_kernel_settings_prefix_error (const VastKernelSettings *self, GError **error)
{
  if (self->kernel->name != NULL)
    g_prefix_error (error, "kernel '%s': ", self->kernel->name);
  else
    g_prefix_error (error, "kernel: ");
}

static VastDevice *
choose_device (const VastKernelSettings *settings, VastArray *const *arrays, GError **error)
{
  VastDevice *device = vast_operation_get_executor_device ();

  device = device != NULL ? device : settings->device;
  return vast_device_resolve (
      device != NULL || arrays == NULL ? device : vast_find_compute_device (arrays), error);
}

static const VastKernelInterface *
get_interface (gpointer self, GError **error)
{
  g_auto (VastKernelSettings) settings = { NULL };

  vast_kernel_operation_get_settings (self, &settings);

  VastDevice *device = choose_device (&settings, NULL, error);
  const VastKernelInterface *interface =
      device != NULL ? vast_user_kernel_get_interface (settings.kernel, device, error) : NULL;

  vast_kernel_settings_prefix_error (&settings, error);
  return interface;
}

static gboolean
invokev (VastOperation *operation, VastArray **arrays, GError **error)
{
  g_auto (VastKernelSettings) settings = { NULL };
  VastArray *none = NULL;

  vast_kernel_operation_get_settings (VAST_KERNEL_OPERATION (operation), &settings);
  arrays = arrays != NULL ? arrays : &none;

  VastDevice *device = choose_device (&settings, arrays, error);

  if (device != NULL && vast_kernel_invoke (&settings, device, arrays, error))
    return TRUE;
  vast_kernel_settings_prefix_error (&settings, error);
  return FALSE;
}

/* A subclass may take other arguments than its kernel does, and then nothing is known of them. */
static VastMapFlags
get_access (VastOperation *operation, guint index, guint n_arrays)
{
  gboolean is_overridden = VAST_OPERATION_GET_CLASS (operation)->invokev != invokev;
  const VastKernelInterface *interface = is_overridden ? NULL : get_interface (operation, NULL);

  if (interface == NULL || n_arrays != interface->n_arguments || index >= n_arrays)
    return VAST_MAP_READ | VAST_MAP_WRITE;
  return vast_kernel_interface_find (interface, index)->parameter.access;
}

static GList *
list_parameters (VastOperation *operation, GError **error)
{
  const VastKernelInterface *interface = get_interface (operation, error);
  GList *parameters = NULL;

  for (guint i = interface != NULL ? interface->parameters->len : 0; i-- > 0;)
    parameters = g_list_prepend (
        parameters, vast_parameter_copy (&vast_kernel_interface_get (interface, i)->parameter));
  return parameters;
}

static gboolean
build (VastOperation *operation, GError **error)
{
  return VAST_OPERATION_GET_CLASS (operation)->invokev != invokev
         || get_interface (operation, error) != NULL;
}

static VastOperation *
freeze (VastOperation *operation)
{
  g_auto (VastKernelSettings) settings = { NULL };

  if (!vast_operation_is_plain_kernel (operation))
    return g_object_ref (operation);
  vast_kernel_operation_get_settings (VAST_KERNEL_OPERATION (operation), &settings);
  return VAST_OPERATION (vast_kernel_operation_new_with_settings (&settings));
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  VastKernelSettings *settings = &get_private (object)->settings;
  VastUserKernel *kernel = settings->kernel;

  if (id == PROP_DEVICE)
    settings->device = g_value_dup_object (value);
  else if (id == PROP_FILE)
    kernel->file = g_value_dup_object (value);
  else
    *(id == PROP_SOURCE    ? &kernel->source
      : id == PROP_OPTIONS ? &kernel->options
                           : &kernel->name) = g_value_dup_string (value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  const VastKernelSettings *settings = &get_private (object)->settings;
  const VastUserKernel *kernel = settings->kernel;

  if (id == PROP_DEVICE || id == PROP_FILE)
    g_value_set_object (value,
                        id == PROP_DEVICE ? (gpointer) settings->device : (gpointer) kernel->file);
  else
    g_value_set_string (value, id == PROP_SOURCE    ? kernel->source
                               : id == PROP_OPTIONS ? kernel->options
                                                    : kernel->name);
}

static void
finalize (GObject *object)
{
  vast_kernel_settings_clear (&get_private (object)->settings);
  g_mutex_clear (&get_private (object)->lock);
  G_OBJECT_CLASS (vast_kernel_operation_parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *object_class)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;
  GParamSpec *properties[N_PROPERTIES] = { NULL };

  /**
   * VastKernelOperation:device:
   *
   * Where it runs outside a graph. Without one, it runs where its arrays are, else on the default.
   */
  properties[PROP_DEVICE] = g_param_spec_object ("device", NULL, NULL, VAST_TYPE_DEVICE, flags);

  /**
   * VastKernelOperation:source:
   *
   * The text.
   */
  properties[PROP_SOURCE] = g_param_spec_string ("source", NULL, NULL, NULL, flags);

  /**
   * VastKernelOperation:file:
   *
   * The file that holds the text, if no source is given. Includes are sought beside it.
   */
  properties[PROP_FILE] = g_param_spec_object ("file", NULL, NULL, G_TYPE_FILE, flags);

  /**
   * VastKernelOperation:kernel-name:
   *
   * The kernel to run, which a text with only one need not name.
   */
  properties[PROP_KERNEL_NAME] = g_param_spec_string ("kernel-name", NULL, NULL, NULL, flags);

  /**
   * VastKernelOperation:options:
   *
   * Options for the compiler, such as `-D RADIUS=3 -I folder`.
   */
  properties[PROP_OPTIONS] = g_param_spec_string ("options", NULL, NULL, NULL, flags);

  g_object_class_install_properties (object_class, N_PROPERTIES, properties);
}

static void
vast_kernel_operation_class_init (VastKernelOperationClass *klass)
{
  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  VAST_OPERATION_CLASS (klass)->invokev = invokev;
  VAST_OPERATION_CLASS (klass)->get_access = get_access;
  install_properties (G_OBJECT_CLASS (klass));
}

static void
vast_kernel_operation_init (VastKernelOperation *self)
{
  g_mutex_init (&get_private (self)->lock);
  get_private (self)->settings.kernel = vast_user_kernel_new ();
  vast_operation_set_traits (VAST_OPERATION (self),
                             &(VastOperationTraits){ .list_parameters = list_parameters,
                                                     .build = build,
                                                     .freeze = freeze });
}

/**
 * vast_kernel_operation_build:
 * @self: an operation
 * @error: return location for an error, which holds the compiler's log
 *
 * Compiles the kernel now, unless it is in the cache. For views that are not contiguous, or have more
 * than four axes, it is compiled again when it first meets one.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_kernel_operation_build (VastKernelOperation *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_KERNEL_OPERATION (self), FALSE);

  return !vast_error_is_set (error) && get_interface (self, error) != NULL;
}

static gboolean
set_work_size (VastKernelOperation *self, VastWorkSize *field, const gint64 *sizes,
               gsize n_dimensions, gint64 least, GError **error)
{
  VastWorkSize size = { n_dimensions, { 0 } };

  if (vast_error_is_set (error))
    return FALSE;
  if (n_dimensions > VAST_MAX_DIMENSIONS)
    return vast_fail (error, VAST_ERROR_VALUE, "work-items have at most %d dimensions, not %zu",
                      VAST_MAX_DIMENSIONS, n_dimensions);
  if (!vast_shape_check (sizes, n_dimensions, FALSE, error))
    return FALSE;
  for (gsize i = 0; i < n_dimensions; i++)
    if ((size.sizes[i] = sizes[i]) < least)
      return vast_fail (error, VAST_ERROR_VALUE, "a work-group cannot be empty");

  g_mutex_lock (&get_private (self)->lock);
  *field = size;
  g_mutex_unlock (&get_private (self)->lock);
  return TRUE;
}

/**
 * vast_kernel_operation_set_global_size:
 * @self: an operation
 * @sizes: (array length=n_dimensions) (nullable): the number of work-items in each dimension
 * @n_dimensions: 1 to 3, or 0 for the default
 * @error: return location for an error
 *
 * Sets how many work-items a call launches.
 *
 * By default there is one for each element of the first array that the kernel writes. That number is
 * rounded up to whole work-groups if there is a local size, or if the kernel has no plain pointer.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_kernel_operation_set_global_size (VastKernelOperation *self, const gint64 *sizes,
                                       gsize n_dimensions, GError **error)
{
  g_return_val_if_fail (VAST_IS_KERNEL_OPERATION (self), FALSE);

  return set_work_size (self, &get_private (self)->settings.global, sizes, n_dimensions, 0, error);
}

/**
 * vast_kernel_operation_set_local_size:
 * @self: an operation
 * @sizes: (array length=n_dimensions) (nullable): the size of a work-group in each dimension
 * @n_dimensions: as many as the global size has, or 0 for the default
 * @error: return location for an error
 *
 * Sets the size of a work-group, which must divide a global size that is set. The default is the
 * kernel's `reqd_work_group_size`, if it has one.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_kernel_operation_set_local_size (VastKernelOperation *self, const gint64 *sizes,
                                      gsize n_dimensions, GError **error)
{
  g_return_val_if_fail (VAST_IS_KERNEL_OPERATION (self), FALSE);

  return set_work_size (self, &get_private (self)->settings.local, sizes, n_dimensions, 1, error);
}

/**
 * vast_kernel_operation_set_local_memory:
 * @self: an operation
 * @parameter: the name of a `__local` pointer among the kernel's parameters, or of its
 *   `extern __shared__` array
 * @bytes: how much memory each work-group gets for it
 *
 * Sizes local memory. Such a parameter takes no argument.
 */
void
vast_kernel_operation_set_local_memory (VastKernelOperation *self, const gchar *parameter,
                                        gsize bytes)
{
  g_return_if_fail (VAST_IS_KERNEL_OPERATION (self) && parameter != NULL);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&get_private (self)->lock);
  g_autoptr (GHashTable) before = get_private (self)->settings.local_memory;
  g_autoptr (GList) names = before != NULL ? g_hash_table_get_keys (before) : NULL;
  GHashTable *sizes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (GList *name = names; name != NULL; name = name->next)
    g_hash_table_insert (sizes, g_strdup (name->data), g_hash_table_lookup (before, name->data));
  g_hash_table_insert (sizes, g_strdup (parameter), GSIZE_TO_POINTER (bytes));
  get_private (self)->settings.local_memory = sizes;
}

/**
 * vast_kernel_operation_set_buffer_retriever:
 * @self: an operation
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): the function, or %NULL for none
 * @user_data: passed to @func
 * @destroy: frees @user_data
 *
 * Lets the caller supply the memory that stands for an array on `cpu`. The kernel then uses that, and
 * nothing is copied in either direction.
 */
void
vast_kernel_operation_set_buffer_retriever (VastKernelOperation *self, VastBufferRetriever func,
                                            gpointer user_data, GDestroyNotify destroy)
{
  g_return_if_fail (VAST_IS_KERNEL_OPERATION (self));

  VastRetriever retriever = { func, user_data, destroy };

  g_mutex_lock (&get_private (self)->lock);
  VastRetriever *previous = get_private (self)->settings.retriever;
  get_private (self)->settings.retriever =
      func != NULL ? g_atomic_rc_box_dup (sizeof retriever, &retriever) : NULL;
  g_mutex_unlock (&get_private (self)->lock);

  g_clear_pointer (&previous, unref_retriever);
}
