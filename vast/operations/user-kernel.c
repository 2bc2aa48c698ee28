#include "vast/core/error-private.h"
#include "vast/kernel/template-private.h"
#include "vast/operations/user-kernel-private.h"

#define HEADER_RESOURCE "/org/vast/cl/vast.h"
#define PROBE_NAME "vast_probe"

VastUserKernel *
vast_user_kernel_new (void)
{
  VastUserKernel *self = g_atomic_rc_box_new0 (VastUserKernel);

  g_mutex_init (&self->lock);
  g_mutex_init (&self->programs_lock);
  self->programs = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) vast_program_unref, NULL);
  self->interfaces =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) vast_kernel_interface_free);
  return self;
}

VastUserKernel *
vast_user_kernel_ref (VastUserKernel *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_kernel (gpointer data)
{
  VastUserKernel *self = data;

  g_free (self->source);
  g_clear_object (&self->file);
  g_free (self->name);
  g_free (self->options);
  vast_expansion_clear (&self->expansion);
  g_hash_table_unref (self->interfaces);
  g_hash_table_unref (self->programs);
  g_mutex_clear (&self->programs_lock);
  g_mutex_clear (&self->lock);
}

void
vast_user_kernel_unref (VastUserKernel *self)
{
  g_atomic_rc_box_release_full (self, clear_kernel);
}

static gboolean
expand_once (VastUserKernel *self, GError **error)
{
  VastExpansion *expansion = &self->expansion;

  if (expansion->text != NULL)
    return TRUE;
  if (!vast_expansion_init (expansion, self->source, self->file, self->options, error))
    return FALSE;

  /* A text that does not show all that is compiled must match none in a cache. */
  if (expansion->is_partial)
    {
      g_autofree gchar *text = expansion->text;
      g_autofree gchar *unique = g_uuid_string_random ();

      expansion->text = g_strdup_printf ("%s/* %s */\n", text, unique);
    }
  return TRUE;
}

gchar *
vast_user_kernel_dup_portable_text (VastUserKernel *self, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!expand_once (self, error))
    return NULL;
  if (self->expansion.is_partial)
    return vast_fail_null (error, VAST_ERROR_NOT_SUPPORTED,
                           "a macro names one of its includes, so its whole text is not known");
  return g_strdup (self->expansion.portable_text);
}

static GString *
start_text (const VastUserKernel *self, gboolean all_contiguous, gint n_axes)
{
  GString *text = g_string_new (NULL);

  if (self->expansion.uses_header)
    {
      g_autoptr (GBytes) header =
          g_resources_lookup_data (HEADER_RESOURCE, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);

      g_string_printf (
          text,
          "#define VAST_ALL_CONTIGUOUS %d\n#define VAST_LAYOUT_AXES %d\n#line 1 \"cl/vast.h\"\n",
          all_contiguous, n_axes);
      g_string_append_len (text, g_bytes_get_data (header, NULL),
                           (gssize) g_bytes_get_size (header));
    }
  return g_string_append (text, self->is_cuda ? "" : self->expansion.text);
}

static gpointer
build (VastUserKernel *self, VastDevice *device, const GString *text, const gchar *name,
       GError **error)
{
  g_autoptr (GString) options = g_string_new (self->options);
  g_autoptr (GFile) folder = self->file != NULL ? g_file_get_parent (self->file) : NULL;

  /* The compiler follows such an include itself, and takes no folder with a space in its name. */
  if (self->expansion.is_partial && folder != NULL && g_file_peek_path (folder) != NULL
      && strchr (g_file_peek_path (folder), ' ') == NULL)
    g_string_append_printf (options, " -I %s", g_file_peek_path (folder));

  VastProgramSource source = { text->str, options->str, name,
                               self->is_cuda ? self->expansion.text : NULL };
  g_autoptr (VastProgram) program = vast_program_lookup (device, &source);
  gpointer native = vast_program_build (program, error);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->programs_lock);

  if (native != NULL)
    g_hash_table_add (self->programs, g_steal_pointer (&program));
  return native;
}

typedef struct
{
  VastUserKernel *kernel;
  VastDevice *device;
} Resolver;

/* The compiler reports a typedef only by its name. So it is asked to compile one more kernel, whose
 * required group size is the number of the dtype. */
static VastDType
resolve_typedef (const gchar *type, gpointer data)
{
  const Resolver *resolver = data;
  VastDevice *device = resolver->device;

  /* That back end has seen through typedefs already. */
  if (device->backend->is_cuda)
    return VAST_DTYPE_INVALID;

  g_autoptr (GString) text = start_text (resolver->kernel, TRUE, VAST_USUAL_LAYOUT_AXES);
  VastDType last = device->info.target.has_float64 ? VAST_DTYPE_FLOAT64 : VAST_DTYPE_FLOAT32;

  g_string_append (text, "__kernel __attribute__ ((reqd_work_group_size (1");
  for (VastDType dtype = VAST_DTYPE_INT8; dtype <= last; dtype++)
    g_string_append_printf (text, " + %d * __builtin_types_compatible_p (%s, %s)", dtype, type,
                            vast_dtype_get_source_name (dtype));
  g_string_append (text, ", 1, 1))) void " PROBE_NAME " (void) {}\n");

  gpointer program = build (resolver->kernel, device, text, PROBE_NAME, NULL);

  return program != NULL ? MAX (device->backend->describe (program)->required_group[0], 1) - 1
                         : VAST_DTYPE_INVALID;
}

static VastKernelInterface *
make_interface (VastUserKernel *self, VastDevice *device, GError **error)
{
  if (!expand_once (self, error))
    return NULL;

  g_autoptr (GString) text = start_text (self, TRUE, VAST_USUAL_LAYOUT_AXES);
  gpointer program = build (self, device, text, self->name, error);

  /* After a failure the files are read again, since the user may have mended them. */
  if (program == NULL && g_hash_table_size (self->interfaces) == 0)
    vast_expansion_clear (&self->expansion);
  if (program == NULL)
    return NULL;

  VastKernelInterface *interface = vast_kernel_interface_new (
      device->backend->describe (program), resolve_typedef, &(Resolver){ self, device }, error);

  if (interface != NULL)
    {
      interface->programs[TRUE][VAST_USUAL_LAYOUT_AXES] = program;
      g_hash_table_insert (self->interfaces, device, interface);
    }
  return interface;
}

VastKernelInterface *
vast_user_kernel_get_interface (VastUserKernel *self, VastDevice *device, GError **error)
{
  if (self->is_cuda && !device->backend->is_cuda)
    return vast_fail_null (error, VAST_ERROR_NOT_SUPPORTED,
                           "it needs a CUDA device, and %s is none", device->spec);
  if (device->backend->describe == NULL)
    return vast_fail_null (error, VAST_ERROR_NOT_SUPPORTED,
                           "it needs an OpenCL or CUDA device, since %s has no compiler",
                           device->spec);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  VastKernelInterface *interface = g_hash_table_lookup (self->interfaces, device);

  return interface != NULL ? interface : make_interface (self, device, error);
}

gpointer
vast_user_kernel_get_program (VastUserKernel *self, VastDevice *device, gboolean all_contiguous,
                              gint n_axes, GError **error)
{
  VastKernelInterface *interface = vast_user_kernel_get_interface (self, device, error);

  if (interface == NULL)
    return NULL;

  gpointer *known = &interface->programs[all_contiguous][n_axes];

  if (g_atomic_pointer_get (known) == NULL)
    {
      g_autoptr (GString) text = start_text (self, all_contiguous, n_axes);
      gpointer program = build (self, device, text, self->name, error);

      if (program == NULL)
        return NULL;
      g_atomic_pointer_set (known, program);
    }
  return g_atomic_pointer_get (known);
}
