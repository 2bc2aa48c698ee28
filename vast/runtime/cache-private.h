/* Values by a key of all that they assume, with the least recently used dropped first. Any thread may
 * use a cache. */

#pragma once

#include "vast/ir/trace-private.h"

/* A list of words. It starts in its own room, so it must not be copied. */
typedef struct
{
  gint64 *words;
  gsize length;
  gsize capacity;
  gint64 room[64];
} VastKey;

static inline void
vast_key_init (VastKey *self)
{
  self->words = self->room;
  self->length = 0;
  self->capacity = G_N_ELEMENTS (self->room);
}

static inline void
vast_key_clear (VastKey *self)
{
  if (self->words != self->room)
    g_free (self->words);
}

void vast_key_grow (VastKey *self);

static inline void
vast_key_append (VastKey *self, gint64 word)
{
  if (self->length == self->capacity)
    vast_key_grow (self);
  self->words[self->length++] = word;
}

void vast_key_append_bytes (VastKey *self, gconstpointer data, gsize size);
void vast_key_append_scalar (VastKey *self, VastScalar scalar);
void vast_key_append_signature (VastKey *self, const VastSignature *signature);

typedef struct _VastCache VastCache;

/* The values are boxes of g_atomic_rc_box_alloc (), which @unref releases. */
VastCache *vast_cache_new (guint capacity, GDestroyNotify unref);
void vast_cache_free (VastCache *self);

/* Gives a reference, or NULL. */
gpointer vast_cache_lookup (VastCache *self, const VastKey *key);
void vast_cache_insert (VastCache *self, const VastKey *key, gpointer value);
