#include "vast/runtime/cache-private.h"

typedef struct
{
  const gint64 *words;
  gsize length;
  gpointer value;
  GList link;
} Entry;

struct _VastCache
{
  GMutex lock;
  GHashTable *entries;
  GQueue recent; /* the latest first */
  guint capacity;
  GDestroyNotify unref;
};

void
vast_key_grow (VastKey *self)
{
  gint64 *words = g_new (gint64, self->capacity *= 4);

  memcpy (words, self->words, self->length * sizeof *words);
  vast_key_clear (self);
  self->words = words;
}

void
vast_key_append_bytes (VastKey *self, gconstpointer data, gsize size)
{
  gsize n_words = (size + sizeof (gint64) - 1) / sizeof (gint64);

  vast_key_append (self, (gint64) size);
  if (size == 0)
    return;
  while (self->length + n_words > self->capacity)
    vast_key_grow (self);
  self->words[self->length + n_words - 1] = 0;
  memcpy (self->words + self->length, data, size);
  self->length += n_words;
}

void
vast_key_append_scalar (VastKey *self, VastScalar scalar)
{
  vast_key_append (self, scalar.integer);
  vast_key_append (self, VAST_REAL (scalar.imaginary).integer);
}

void
vast_key_append_signature (VastKey *self, const VastSignature *signature)
{
  const VastLayout *layout = signature->layout;

  vast_key_append (self, (gint64) signature->group << 24 | layout->rank << 16
                             | signature->dtype << 8 | signature->read_only);
  vast_key_append (self, signature->origin);
  for (gint axis = 0; axis < layout->rank; axis++)
    {
      vast_key_append (self, layout->shape[axis]);
      vast_key_append (self, layout->strides[axis]);
    }
}

static guint
hash_entry (gconstpointer data)
{
  const Entry *entry = data;
  guint64 hash = entry->length;

  for (gsize i = 0; i < entry->length; i++)
    hash = (hash ^ hash >> 29 ^ entry->words[i]) * 0x9e3779b97f4a7c15U;
  return (guint) (hash >> 32);
}

static gboolean
are_equal (gconstpointer first, gconstpointer second)
{
  const Entry *a = first, *b = second;

  return a->length == b->length && memcmp (a->words, b->words, a->length * sizeof (gint64)) == 0;
}

VastCache *
vast_cache_new (guint capacity, GDestroyNotify unref)
{
  VastCache *self = g_new0 (VastCache, 1);

  g_mutex_init (&self->lock);
  self->entries = g_hash_table_new (hash_entry, are_equal);
  self->capacity = capacity;
  self->unref = unref;
  return self;
}

static void
free_entry (VastCache *self, Entry *entry)
{
  self->unref (entry->value);
  g_free (entry);
}

void
vast_cache_free (VastCache *self)
{
  for (GList *link; (link = g_queue_pop_head_link (&self->recent)) != NULL;)
    free_entry (self, link->data);
  g_hash_table_unref (self->entries);
  g_mutex_clear (&self->lock);
  g_free (self);
}

gpointer
vast_cache_lookup (VastCache *self, const VastKey *key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Entry *entry = g_hash_table_lookup (self->entries, &(Entry){ key->words, key->length });

  if (entry == NULL)
    return NULL;
  if (self->recent.head != &entry->link)
    {
      g_queue_unlink (&self->recent, &entry->link);
      g_queue_push_head_link (&self->recent, &entry->link);
    }
  return g_atomic_rc_box_acquire (entry->value);
}

void
vast_cache_insert (VastCache *self, const VastKey *key, gpointer value)
{
  gsize size = key->length * sizeof (gint64);
  Entry *entry = g_malloc (sizeof *entry + size), *dropped = entry;

  *entry = (Entry){
    memcpy (entry + 1, key->words, size), key->length, g_atomic_rc_box_acquire (value), { entry }
  };
  g_mutex_lock (&self->lock);
  if (!g_hash_table_contains (self->entries, entry))
    {
      g_hash_table_add (self->entries, entry);
      g_queue_push_head_link (&self->recent, &entry->link);
      dropped =
          self->recent.length > self->capacity ? g_queue_pop_tail_link (&self->recent)->data : NULL;
      if (dropped != NULL)
        g_hash_table_remove (self->entries, dropped);
    }
  g_mutex_unlock (&self->lock);
  if (dropped != NULL)
    free_entry (self, dropped);
}
