/* Threads that allocate, copy and free at once, each on queues of its own, with all memory poisoned. A
 * block that is handed out too early, or twice, shows as a wrong byte. */

#include <vast/vast.h>

#define N_THREADS 8
#define N_ROUNDS 1500
#define N_HELD 12

/* Memory that holds one byte throughout, once the work on it is done. */
typedef struct
{
  VastMemRef *memory;
  guint8 value;
} Parcel;

typedef struct
{
  VastDevice *device;
  VastAllocator *allocator;
  GMutex lock;
  Parcel exchange; /* lets a parcel be freed by a thread that did not make it */
} Shared;

typedef struct
{
  Shared *shared;
  GRand *random;
} Worker;

static VastMemRef *
allocate (VastAllocator *allocator, gsize size)
{
  g_autoptr (GError) error = NULL;
  VastMemRef *memory = vast_allocator_allocate (allocator, size, &error);

  g_assert_no_error (error);
  return memory;
}

/* Gives a copy, and drops the original while that is still queued. */
static VastMemRef *
pass_on (VastMemRef *memory, VastAllocator *allocator)
{
  VastMemRef *copy = allocate (allocator, vast_mem_ref_get_size (memory));

  g_assert_true (vast_mem_ref_copy_to (memory, copy, NULL));
  g_object_unref (memory);
  return copy;
}

static Parcel
make_parcel (const Worker *self)
{
  g_autoptr (VastAllocator) pinned = vast_device_get_host_allocator (self->shared->device);
  gsize size = (gsize) g_rand_int_range (self->random, 1, 8) * 3000;
  Parcel parcel = { allocate (pinned, size), g_rand_int_range (self->random, 0, 128) };
  GBytes *view = vast_mem_ref_map (parcel.memory, VAST_MAP_WRITE, NULL);

  memset ((gpointer) g_bytes_get_data (view, NULL), parcel.value, size);
  g_bytes_unref (view);
  parcel.memory = pass_on (parcel.memory, self->shared->allocator);
  return parcel;
}

static void
check_and_free (Parcel *parcel, VastDevice *device, gboolean through_pinned)
{
  g_autoptr (VastAllocator) pinned = vast_device_get_host_allocator (device);
  g_autoptr (VastMemRef) memory = g_steal_pointer (&parcel->memory);

  if (memory == NULL)
    return;
  if (through_pinned)
    memory = pass_on (memory, pinned);

  g_autoptr (GBytes) view = vast_mem_ref_map (memory, VAST_MAP_READ, NULL);
  const guint8 *bytes = g_bytes_get_data (view, NULL);

  g_assert_cmpuint (bytes[0], ==, parcel->value);
  g_assert_cmpint (memcmp (bytes, bytes + 1, g_bytes_get_size (view) - 1), ==, 0);
}

static void
exchange (Shared *shared, Parcel *parcel)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared->lock);
  Parcel other = shared->exchange;

  shared->exchange = *parcel;
  *parcel = other;
}

static void
shrink (VastAllocator *allocator)
{
  if (VAST_IS_MEMORY_POOL (allocator))
    g_assert_true (vast_memory_pool_shrink_to_fit (VAST_MEMORY_POOL (allocator), NULL));
  else
    vast_caching_allocator_trim (VAST_CACHING_ALLOCATOR (allocator));
}

static gpointer
work (gpointer data)
{
  const Worker *self = data;
  Shared *shared = self->shared;
  VastQueue *queues[] = { vast_queue_new (shared->device), vast_queue_new (shared->device) };
  Parcel held[N_HELD] = { { NULL } };

  for (guint round = 0; round < N_ROUNDS; round++)
    {
      VastQueue *queue = queues[g_rand_boolean (self->random)];
      Parcel *parcel = &held[g_rand_int_range (self->random, 0, N_HELD)];
      gint roll = g_rand_int_range (self->random, 0, 100);

      vast_queue_push_thread_default (queue);
      if (parcel->memory == NULL)
        *parcel = make_parcel (self);
      else if (roll < 50)
        parcel->memory = pass_on (parcel->memory, shared->allocator);
      else if (roll < 70)
        exchange (shared, parcel);
      else if (roll < 98)
        check_and_free (parcel, shared->device, roll % 2);
      else
        shrink (shared->allocator);
      vast_queue_pop_thread_default (queue);
    }
  for (guint i = 0; i < N_HELD; i++)
    check_and_free (&held[i], shared->device, FALSE);
  g_object_unref (queues[0]);
  g_object_unref (queues[1]);
  return NULL;
}

/* Takes over @allocator. */
static void
run_workers (VastDevice *device, VastAllocator *allocator)
{
  Shared shared = { device, allocator };
  Worker workers[N_THREADS];
  GThread *threads[N_THREADS];

  for (guint i = 0; i < N_THREADS; i++)
    {
      workers[i] = (Worker){ &shared, g_rand_new_with_seed (g_test_rand_int ()) };
      threads[i] = g_thread_new ("worker", work, &workers[i]);
    }
  for (guint i = 0; i < N_THREADS; i++)
    {
      g_thread_join (threads[i]);
      g_rand_free (workers[i].random);
    }
  check_and_free (&shared.exchange, device, FALSE);
  g_object_unref (allocator);

  g_autoptr (VastStats) stats = vast_device_get_stats (device);

  g_assert_cmpuint (stats->live_bytes, ==, 0);
}

static void
test_a_cache_shares_no_block (gconstpointer spec)
{
  VastDevice *device = vast_device_open (spec, NULL);

  run_workers (device, vast_device_get_allocator (device));
}

static void
test_a_pool_shares_no_block (gconstpointer spec)
{
  VastDevice *device = vast_device_open (spec, NULL);

  run_workers (device, VAST_ALLOCATOR (vast_memory_pool_new (device, NULL)));
}

int
main (int argc, char **argv)
{
  g_autofree gchar *keys = g_strjoin (",", "poison", g_getenv ("VAST_DEBUG"), NULL);

  g_setenv ("VAST_DEBUG", keys, TRUE);
  g_test_init (&argc, &argv, NULL);

  const gchar *spec = vast_device_get_spec (vast_device_get_default (NULL));

  g_test_add_data_func ("/threads/a-cache-shares-no-block/default", spec,
                        test_a_cache_shares_no_block);
  g_test_add_data_func ("/threads/a-cache-shares-no-block/cpu", "cpu",
                        test_a_cache_shares_no_block);
  g_test_add_data_func ("/threads/a-pool-shares-no-block/default", spec,
                        test_a_pool_shares_no_block);
  g_test_add_data_func ("/threads/a-pool-shares-no-block/cpu", "cpu", test_a_pool_shares_no_block);
  return g_test_run ();
}
