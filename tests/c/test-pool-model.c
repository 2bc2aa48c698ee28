/* Random steps on a pool, beside a model of what it must hold. `--seed` repeats a run. */

#include <vast/vast.h>

#define N_STEPS 100000
#define N_SLOTS 96

/* The model of a reservation, which its slots share. */
typedef struct
{
  guint8 *contents;
  gsize size;
} Reservation;

typedef struct
{
  VastMemRef *memory;
  Reservation *reservation;
  guint8 *contents;
  gsize size;
  GBytes *view; /* held across steps, if any */
} Slot;

typedef struct
{
  VastDevice *device;
  VastMemoryPool *pool;
  Slot slots[N_SLOTS];
  guint n_views;
  guint n_compactions;
} Model;

static gsize
random_below (gsize bound)
{
  return (gsize) g_test_rand_int_range (0, (gint32) bound);
}

static void
clear_reservation (gpointer reservation)
{
  g_free (((Reservation *) reservation)->contents);
}

static void
check_contents (const Slot *slot)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) view = vast_mem_ref_map (slot->memory, VAST_MAP_READ, &error);

  g_assert_no_error (error);
  g_assert_cmpmem (g_bytes_get_data (view, NULL), g_bytes_get_size (view), slot->contents,
                   slot->size);
  if (slot->view != NULL)
    g_assert_true (g_bytes_get_data (slot->view, NULL) == g_bytes_get_data (view, NULL));
}

static void
drop_view (Model *self, Slot *slot)
{
  self->n_views -= slot->view != NULL;
  g_clear_pointer (&slot->view, g_bytes_unref);
}

static void
step_free (Model *self, Slot *slot)
{
  if (slot->memory == NULL)
    return;
  drop_view (self, slot);
  g_clear_object (&slot->memory);
  g_rc_box_release_full (slot->reservation, clear_reservation);
}

static void
step_write (Model *self, Slot *slot)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) view = vast_mem_ref_map (slot->memory, VAST_MAP_WRITE, &error);
  guint32 state = g_test_rand_int ();

  g_assert_no_error (error);
  for (gsize i = 0; i < slot->size; i++)
    slot->contents[i] = (state = state * 1664525 + 1013904223) >> 24;
  memcpy ((gpointer) g_bytes_get_data (view, NULL), slot->contents, slot->size);
}

/* Free space that nothing pins serves any request that it is large enough for. */
static void
step_reserve (Model *self, Slot *slot)
{
  step_free (self, slot);

  g_autoptr (GError) error = NULL;
  gsize before = vast_memory_pool_get_size (self->pool);
  gsize free = before - vast_memory_pool_get_reserved (self->pool);
  gboolean takes_all = free > 0 && free < 40000 && random_below (4) == 0;
  gsize size = takes_all ? free : 1 + random_below ((gsize) 16 << random_below (10));
  Reservation reservation = { .contents = g_malloc (size), .size = size };

  *slot = (Slot){ vast_memory_pool_reserve (self->pool, size, &error),
                  g_rc_box_dup (sizeof reservation, &reservation), reservation.contents, size };
  g_assert_no_error (error);
  if (self->n_views == 0 && size <= free && free >= before / 8)
    g_assert_cmpuint (vast_memory_pool_get_size (self->pool), ==, before);
  self->n_compactions += takes_all && vast_memory_pool_get_size (self->pool) == before;
  step_write (self, slot);
}

static void
step_slice (Model *self, Slot *slot)
{
  Slot *other = &self->slots[random_below (N_SLOTS)];
  gsize start = random_below (slot->size), size = 1 + random_below (slot->size - start);

  if (other == slot)
    return;
  step_free (self, other);
  *other = (Slot){ vast_mem_ref_slice (slot->memory, start, start + size, NULL),
                   g_rc_box_acquire (slot->reservation), slot->contents + start, size };
}

/* Nothing waits for it, so later moves meet work that is still queued. */
static void
step_copy (Model *self, Slot *slot)
{
  Slot *other = &self->slots[random_below (N_SLOTS)];

  if (other->memory == NULL)
    return;

  gsize size = MIN (slot->size, other->size);
  g_autoptr (VastMemRef) from = vast_mem_ref_slice (slot->memory, 0, size, NULL);
  g_autoptr (VastMemRef) to = vast_mem_ref_slice (other->memory, 0, size, NULL);

  g_assert_true (vast_mem_ref_copy_to (from, to, NULL));
  memmove (other->contents, slot->contents, size);
}

static void
step_map (Model *self, Slot *slot)
{
  check_contents (slot);
  if (slot->view == NULL && random_below (40) == 0)
    {
      slot->view = vast_mem_ref_map (slot->memory, VAST_MAP_READ, NULL);
      self->n_views++;
    }
}

static void
step_resize (Model *self, Slot *slot)
{
  g_autoptr (GError) error = NULL;
  gsize before = vast_memory_pool_get_size (self->pool);
  gsize reserved = vast_memory_pool_get_reserved (self->pool);
  gsize alignment = vast_memory_pool_get_alignment (self->pool);
  gsize size = (reserved * 7 / 8 + random_below (reserved / 2)) / alignment * alignment;

  if (vast_memory_pool_resize (self->pool, size, &error))
    g_assert_true (size >= reserved && vast_memory_pool_get_size (self->pool) == size);
  else
    {
      gint code = size < reserved ? VAST_ERROR_VALUE : VAST_ERROR_STATE;

      g_assert_error (error, VAST_ERROR, code);
      g_assert_true (size < reserved || self->n_views > 0);
      g_assert_cmpuint (vast_memory_pool_get_size (self->pool), ==, before);
    }
}

static void
step_shrink (Model *self, Slot *slot)
{
  g_assert_true (vast_memory_pool_shrink_to_fit (self->pool, NULL));
  if (self->n_views == 0)
    g_assert_cmpuint (vast_memory_pool_get_size (self->pool), ==,
                      vast_memory_pool_get_reserved (self->pool));
}

static void
check_counters (const Model *self)
{
  gsize alignment = vast_memory_pool_get_alignment (self->pool), reserved = 0;
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (const Slot *slot = self->slots; slot < self->slots + N_SLOTS; slot++)
    if (slot->memory != NULL && g_hash_table_add (seen, slot->reservation))
      reserved += (slot->reservation->size + alignment - 1) / alignment * alignment;
  g_assert_cmpuint (vast_memory_pool_get_n_reservations (self->pool), ==, g_hash_table_size (seen));
  g_assert_cmpuint (vast_memory_pool_get_reserved (self->pool), ==, reserved);
  g_assert_cmpuint (vast_memory_pool_get_size (self->pool), >=, reserved);
}

static void
take_step (Model *self)
{
  static const struct
  {
    void (*take) (Model *self, Slot *slot);
    gsize percent;
  } steps[] = { { step_reserve, 20 }, { step_free, 24 }, { step_slice, 8 },  { step_write, 6 },
                { step_copy, 20 },    { step_map, 19 },  { step_resize, 2 }, { step_shrink, 1 } };
  Slot *slot = &self->slots[random_below (N_SLOTS)];
  gsize index = 0;

  for (gsize roll = random_below (100); slot->memory != NULL && roll >= steps[index].percent;
       index++)
    roll -= steps[index].percent;
  steps[index].take (self, slot);
}

static guint64
get_live_bytes (VastDevice *device)
{
  g_autoptr (VastStats) stats = vast_device_get_stats (device);

  return stats->live_bytes;
}

static void
test_random_steps_keep_contents_and_counters (gconstpointer spec)
{
  VastDevice *device = vast_device_open (spec, NULL);
  guint64 live_before = get_live_bytes (device);
  Model model = { device, vast_memory_pool_new (device, NULL) };
  g_autoptr (VastQueue) other_queue = vast_queue_new (device);

  for (guint i = 0; i < N_STEPS; i++)
    {
      VastQueue *queue = random_below (2) == 0 ? other_queue : vast_device_get_queue (device);

      vast_queue_push_thread_default (queue);
      take_step (&model);
      vast_queue_pop_thread_default (queue);
      check_counters (&model);
    }
  g_assert_cmpuint (model.n_compactions, >, 100);

  g_object_unref (model.pool);
  for (Slot *slot = model.slots; slot < model.slots + N_SLOTS; slot++)
    if (slot->memory != NULL)
      {
        check_contents (slot);
        step_free (&model, slot);
      }
  g_assert_cmpuint (get_live_bytes (device), ==, live_before);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/pool/random-steps-keep-contents-and-counters/default",
                        vast_device_get_spec (vast_device_get_default (NULL)),
                        test_random_steps_keep_contents_and_counters);
  g_test_add_data_func ("/pool/random-steps-keep-contents-and-counters/cpu", "cpu",
                        test_random_steps_keep_contents_and_counters);
  return g_test_run ();
}
