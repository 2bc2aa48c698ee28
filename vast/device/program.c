#include "vast/device/program-private.h"

#define MAX_UNUSED_PROGRAMS 256
#define MAX_COMPILING_THREADS 8

/* What loading a binary takes, and the processor time of a compile. */
#define LOAD_TIME (5 * G_TIME_SPAN_MILLISECOND)
#define COMPILE_TIME (400 * G_TIME_SPAN_MILLISECOND)

typedef enum
{
  SOUGHT_NOWHERE,
  SOUGHT_ON_DISK,
  SOUGHT_FROM_COMPILER,
} Search;

struct _VastProgram
{
  VastDevice *device;
  VastProgramSource source;
  gpointer native; /* atomic */
  gpointer notes;  /* set once */

  /* The table's lock guards these. */
  guint n_references;
  GList in_unused;

  /* Is held during a build, and guards the rest. */
  GMutex building;
  GTimeSpan time_without;
  Search search;
  GBytes *binary; /* that a background compile has left */
};

static GMutex table_lock;
static GHashTable *programs;
static GQueue unused; /* the programs without a reference, the last one released first */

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
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&table_lock);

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
      self->in_unused.data = self;
      g_hash_table_add (programs, self);
    }
  else if (self->n_references == 0)
    g_queue_unlink (&unused, &self->in_unused);
  self->n_references++;
  return self;
}

static VastProgram *
ref_program (VastProgram *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&table_lock);

  self->n_references++;
  return self;
}

static void
free_program (VastProgram *self)
{
  if (self->native != NULL)
    self->device->backend->unload (self->device->native, self->native);
  g_free ((gchar *) self->source.text);
  g_free ((gchar *) self->source.options);
  g_free ((gchar *) self->source.kernel_name);
  g_free ((gchar *) self->source.cuda_text);
  g_clear_pointer (&self->binary, g_bytes_unref);
  g_free (self->notes);
  g_free (self);
}

void
vast_program_unref (VastProgram *self)
{
  VastProgram *oldest = NULL;

  if (vast_process_is_forked ())
    return;

  g_mutex_lock (&table_lock);
  if (--self->n_references == 0)
    g_queue_push_head_link (&unused, &self->in_unused);
  if (unused.length > MAX_UNUSED_PROGRAMS)
    {
      oldest = g_queue_pop_tail_link (&unused)->data;
      g_hash_table_remove (programs, oldest);
    }
  g_mutex_unlock (&table_lock);

  g_clear_pointer (&oldest, free_program);
}

const gchar *
vast_program_get_source (const VastProgram *self)
{
  return self->source.text;
}

gpointer
vast_program_get_notes (VastProgram *self, gsize size)
{
  if (g_once_init_enter (&self->notes))
    g_once_init_leave (&self->notes, g_malloc0 (size));
  return self->notes;
}

/* Takes over @binary, which may be NULL. */
static gpointer
load (const VastProgram *self, GBytes *binary)
{
  g_autoptr (GBytes) owned = binary;

  return binary != NULL ? self->device->backend->load (self->device->native, &self->source, binary)
                        : NULL;
}

static void
note_compile (const VastProgram *self, GBytes *binary)
{
  if (binary != NULL)
    vast_disk_cache_write (self->device, &self->source, binary);
  VAST_COUNT (self->device, kernels_compiled, 1);
}

static gpointer
load_or_compile (const VastProgram *self, GError **error)
{
  g_autoptr (GBytes) binary = NULL;
  gpointer native = load (self, vast_disk_cache_read (self->device, &self->source));

  if (native != NULL)
    return native;

  native = self->device->backend->build (self->device->native, &self->source, &binary, error);
  if (native != NULL)
    note_compile (self, binary);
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
      g_atomic_pointer_set (&self->native, load_or_compile (self, error));
      vast_lifetime_watch (self->device);
    }
  return self->native;
}

/* After a failure, the thread that needs the program compiles it again, and gets the error. */
static void
build_on_worker (gpointer program)
{
  vast_program_build (program, NULL);
  vast_program_unref (program);
  vast_lifetime_release ();
}

void
vast_program_build_ahead (VastProgram *self)
{
  static VastWorkers builders = VAST_WORKERS_INIT (build_on_worker, MAX_COMPILING_THREADS);

  if (g_atomic_pointer_get (&self->native) != NULL)
    return;
  vast_lifetime_hold ();
  vast_workers_push (&builders, ref_program (self));
}

/* This thread never calls the driver, so the process can exit without waiting for it. */
static void
compile_in_background (gpointer program)
{
  g_autoptr (VastProgram) self = program;
  GBytes *binary = self->device->backend->compile_apart (self->device->native, &self->source);

  if (binary == NULL)
    return;
  note_compile (self, binary);
  g_mutex_lock (&self->building);
  self->binary = binary;
  g_mutex_unlock (&self->building);
}

/* The first tier keeps every core busy, and a compile takes only one. */
static GTimeSpan
get_time_that_repays_compile (const VastDevice *device)
{
  return COMPILE_TIME / MIN (device->info.target.n_workers, 8);
}

static GBytes *
seek_binary (VastProgram *self)
{
  static VastWorkers compiler = VAST_WORKERS_INIT (compile_in_background, 1);

  if (self->search == SOUGHT_NOWHERE && self->time_without >= LOAD_TIME)
    {
      self->search = SOUGHT_ON_DISK;
      return vast_disk_cache_read (self->device, &self->source);
    }
  if (self->search == SOUGHT_ON_DISK
      && self->time_without >= get_time_that_repays_compile (self->device))
    {
      self->search = SOUGHT_FROM_COMPILER;
      vast_workers_push (&compiler, ref_program (self));
    }
  return g_steal_pointer (&self->binary);
}

gpointer
vast_program_poll (VastProgram *self, GTimeSpan time)
{
  if (g_atomic_pointer_get (&self->native) != NULL || !g_mutex_trylock (&self->building))
    return g_atomic_pointer_get (&self->native);

  self->time_without += time;

  gpointer native = self->native == NULL ? load (self, seek_binary (self)) : NULL;

  if (native != NULL)
    {
      g_atomic_pointer_set (&self->native, native);
      vast_lifetime_watch (self->device);
    }
  g_mutex_unlock (&self->building);
  return native;
}
