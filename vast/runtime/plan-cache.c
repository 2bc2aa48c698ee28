#include "vast/runtime/plan-cache-private.h"

typedef struct
{
  GString *key;
  VastPlan *plan;
  GList link;
} Entry;

struct _VastPlanCache
{
  GMutex lock;
  GHashTable *entries;
  GQueue recent; /* the latest first */
  guint capacity;
};

static void
free_entry (gpointer data)
{
  g_autofree Entry *entry = data;

  g_string_free (entry->key, TRUE);
  vast_plan_unref (entry->plan);
}

/* A word at a time, where g_string_hash () takes a byte. */
static guint
hash_key (gconstpointer data)
{
  const GString *key = data;
  guint64 hash = key->len, word;

  for (gsize i = 0; i + sizeof word <= key->len; i += sizeof word)
    {
      memcpy (&word, key->str + i, sizeof word);
      hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15U;
    }
  return (guint) (hash >> 32);
}

static gboolean
are_equal (gconstpointer first, gconstpointer second)
{
  const GString *a = first, *b = second;

  return a->len == b->len && memcmp (a->str, b->str, a->len) == 0;
}

VastPlanCache *
vast_plan_cache_new (guint capacity)
{
  VastPlanCache *self = g_new0 (VastPlanCache, 1);

  g_mutex_init (&self->lock);
  self->entries = g_hash_table_new_full (hash_key, are_equal, NULL, free_entry);
  self->capacity = capacity;
  return self;
}

void
vast_plan_cache_free (VastPlanCache *self)
{
  g_hash_table_unref (self->entries);
  g_mutex_clear (&self->lock);
  g_free (self);
}

VastPlan *
vast_plan_cache_lookup (VastPlanCache *self, const GString *key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Entry *entry = g_hash_table_lookup (self->entries, key);

  if (entry == NULL)
    return NULL;
  g_queue_unlink (&self->recent, &entry->link);
  g_queue_push_head_link (&self->recent, &entry->link);
  return vast_plan_ref (entry->plan);
}

void
vast_plan_cache_insert (VastPlanCache *self, const GString *key, VastPlan *plan)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (g_hash_table_contains (self->entries, key))
    return;

  Entry *entry = g_new0 (Entry, 1);

  entry->key = g_string_new_len (key->str, (gssize) key->len);
  entry->plan = vast_plan_ref (plan);
  entry->link.data = entry;
  g_hash_table_insert (self->entries, entry->key, entry);
  g_queue_push_head_link (&self->recent, &entry->link);
  if (self->recent.length > self->capacity)
    g_hash_table_remove (self->entries,
                         ((Entry *) g_queue_pop_tail_link (&self->recent)->data)->key);
}

void
vast_key_append (GString *key, gint64 number)
{
  g_string_append_len (key, (const gchar *) &number, sizeof number);
}

void
vast_key_append_signature (GString *key, const VastSignature *signature)
{
  const VastLayout *layout = signature->layout;
  gint32 fields[] = { signature->dtype, signature->read_only, signature->group, layout->rank };

  g_string_append_len (key, (const gchar *) fields, sizeof fields);
  vast_key_append (key, signature->origin);
  g_string_append_len (key, (const gchar *) layout->shape, layout->rank * (gssize) sizeof (gint64));
  g_string_append_len (key, (const gchar *) layout->strides,
                       layout->rank * (gssize) sizeof (gint64));
}
