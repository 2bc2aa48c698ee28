/* Handles are numbers that are never used twice, so a stale one is always noticed. */

#include "driver/driver.h"

typedef struct
{
  HandleKind kind;
  const Context *context;
  gpointer object;
  GDestroyNotify destroy;
} Entry;

static void
entry_free (gpointer data)
{
  Entry *self = data;

  self->destroy (self->object);
  g_free (self);
}

static GHashTable *
get_entries (void)
{
  static GHashTable *entries;

  if (entries == NULL)
    entries = g_hash_table_new_full (NULL, NULL, NULL, entry_free);
  return entries;
}

gpointer
handle_new (HandleKind kind, Context *context, gpointer object, GDestroyNotify destroy)
{
  /* Like a real pointer, a handle does not fit in 32 bits. */
  static guintptr last = (guintptr) 1 << 48;
  Entry entry = { kind, context, object, destroy };

  last += 16;
  g_hash_table_insert (get_entries (), (gpointer) last, g_memdup2 (&entry, sizeof entry));
  return (gpointer) last;
}

/* Returns NULL if the handle is not valid or its context has faulted. */
gpointer
handle_resolve (Call *call, HandleKind kind, gconstpointer handle)
{
  static const char *const nouns[] = { "stream", "event", "module", "function" };
  const Entry *entry = g_hash_table_lookup (get_entries (), handle);

  if (entry == NULL || entry->kind != kind)
    {
      call_refuse (call, CUDA_ERROR_INVALID_HANDLE, "%p is not a live %s", handle, nouns[kind]);
      return NULL;
    }
  if (entry->context->fault == CUDA_SUCCESS)
    return entry->object;
  call->result = entry->context->fault;
  return NULL;
}

void
handle_free (gconstpointer handle)
{
  g_hash_table_remove (get_entries (), handle);
}

static gboolean
belongs_to (gpointer handle, gpointer entry, gpointer context)
{
  return ((Entry *) entry)->context == context;
}

void
handle_free_all (const Context *context)
{
  g_hash_table_foreach_remove (get_entries (), belongs_to, (gpointer) context);
}
