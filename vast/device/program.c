#include "vast/device/program-private.h"

struct _VastProgram
{
  VastDevice *device;
  VastProgramSource source;
  GMutex building;
  gpointer native; /* atomic */
};

static guint
hash_program (gconstpointer program)
{
  return g_str_hash (((const VastProgram *) program)->source.text);
}

static gboolean
programs_equal (gconstpointer a, gconstpointer b)
{
  const VastProgram *first = a;
  const VastProgram *second = b;

  return first->device == second->device && g_str_equal (first->source.text, second->source.text)
         && g_strcmp0 (first->source.options, second->source.options) == 0
         && g_strcmp0 (first->source.kernel_name, second->source.kernel_name) == 0
         && g_strcmp0 (first->source.cuda_text, second->source.cuda_text) == 0;
}

VastProgram *
vast_program_lookup (VastDevice *device, const VastProgramSource *source)
{
  static GMutex lock;
  static GHashTable *programs;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (programs == NULL)
    programs = g_hash_table_new (hash_program, programs_equal);

  VastProgram *self =
      g_hash_table_lookup (programs, &(VastProgram){ .device = device, .source = *source });

  if (self == NULL)
    {
      self = g_new0 (VastProgram, 1);
      self->device = device;
      self->source =
          (VastProgramSource){ g_strdup (source->text), g_strdup (source->options),
                               g_strdup (source->kernel_name), g_strdup (source->cuda_text) };
      g_hash_table_add (programs, self);
    }
  return self;
}

const gchar *
vast_program_get_source (const VastProgram *self)
{
  return self->source.text;
}

static gpointer
load_or_compile (VastDevice *device, const VastProgramSource *source, GError **error)
{
  g_autoptr (GBytes) cached = vast_disk_cache_read (device, source);
  g_autoptr (GBytes) binary = NULL;
  gpointer native = cached != NULL ? device->backend->load (device->native, source, cached) : NULL;

  if (native != NULL)
    return native;

  native = device->backend->build (device->native, source, &binary, error);
  if (native == NULL)
    return NULL;
  VAST_COUNT (device, kernels_compiled, 1);
  if (binary != NULL)
    vast_disk_cache_write (device, source, binary);
  return native;
}

gpointer
vast_program_build (VastProgram *self, GError **error)
{
  gpointer native = g_atomic_pointer_get (&self->native);

  if (native != NULL)
    return native;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->building);

  if (self->native == NULL)
    {
      g_atomic_pointer_set (&self->native, load_or_compile (self->device, &self->source, error));
      vast_lifetime_watch (self->device);
    }
  return self->native;
}

static void
clear_declaration (gpointer declaration)
{
  g_free (((VastDeclaration *) declaration)->name);
  g_free (((VastDeclaration *) declaration)->type);
}

GArray *
vast_declarations_new (void)
{
  GArray *declarations = g_array_new (FALSE, TRUE, sizeof (VastDeclaration));

  g_array_set_clear_func (declarations, clear_declaration);
  return declarations;
}
