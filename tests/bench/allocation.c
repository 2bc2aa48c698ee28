/* Times freeing a block and allocating another, from each source of memory on one device. Prints a name
 * and nanoseconds on each line, for memory_checks.py. */

#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <stdlib.h>
#include <vast/vast.h>

#define N_PAIRS 20000
#define N_ROUNDS 11

typedef struct
{
  const gchar *name;
  gpointer (*allocate) (gpointer source, gsize size);
  GDestroyNotify free;
  gpointer source;
  guint n_live;
  gsize smallest; /* sizes go from this to four times as much */

  gpointer *live;
  gdouble times[N_ROUNDS];
} Contestant;

static gpointer
from_allocator (gpointer allocator, gsize size)
{
  return vast_allocator_allocate (allocator, size, NULL);
}

static gpointer
from_driver (gpointer context, gsize size)
{
  return clCreateBuffer (context, CL_MEM_READ_WRITE, size, NULL, NULL);
}

static gpointer
from_malloc (gpointer unused, gsize size)
{
  return malloc (size);
}

static guint32
next_random (void)
{
  static guint64 state;

  state = state * 6364136223846793005U + 1;
  return state >> 33;
}

static void
fill_slot (Contestant *self, guint slot)
{
  self->live[slot] =
      self->allocate (self->source, self->smallest + next_random () % (3 * self->smallest));
  if (self->live[slot] == NULL)
    g_error ("%s is out of memory", self->name);
}

/* Each pair replaces a block that is picked at random. */
static gdouble
time_pairs (Contestant *self)
{
  gint64 start = g_get_monotonic_time ();

  for (guint i = 0; i < N_PAIRS; i++)
    {
      guint slot = next_random () % self->n_live;

      self->free (self->live[slot]);
      fill_slot (self, slot);
    }
  return 1e3 * (gdouble) (g_get_monotonic_time () - start) / N_PAIRS;
}

static gint
compare_times (gconstpointer a, gconstpointer b)
{
  return (*(const gdouble *) a > *(const gdouble *) b)
         - (*(const gdouble *) a < *(const gdouble *) b);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  VastDevice *device = vast_device_get_default (&error);

  if (device == NULL)
    g_error ("%s", error->message);

  gpointer context = vast_device_get_cl_context (device, NULL);
  VastAllocator *cache = vast_device_get_allocator (device);
  Contestant contestants[] = {
    { "cache", from_allocator, g_object_unref, cache, 100, 1024 },
    { "cache, 16 B", from_allocator, g_object_unref, cache, 100, 16 },
    { "pool, 100 live", from_allocator, g_object_unref, vast_memory_pool_new (device, NULL), 100,
      1024 },
    { "pool, 100,000 live", from_allocator, g_object_unref, vast_memory_pool_new (device, NULL),
      100000, 1024 },
    { "malloc", from_malloc, free, NULL, 100, 1024 },
    { "driver", from_driver, (GDestroyNotify) clReleaseMemObject, context, 100, 1024 },
  };
  const Contestant *end = contestants + G_N_ELEMENTS (contestants) - (context == NULL);

  for (Contestant *one = contestants; one < end; one++)
    {
      one->live = g_new (gpointer, one->n_live);
      for (guint slot = 0; slot < one->n_live; slot++)
        fill_slot (one, slot);
    }
  for (guint round = 0; round < N_ROUNDS; round++)
    for (Contestant *one = contestants; one < end; one++)
      one->times[round] = time_pairs (one);
  for (Contestant *one = contestants; one < end; one++)
    {
      qsort (one->times, N_ROUNDS, sizeof (gdouble), compare_times);
      g_print ("%s\t%.0f\n", one->name, one->times[N_ROUNDS / 2]);
    }
  return 0;
}
