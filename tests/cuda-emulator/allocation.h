#pragma once

#include "toolkit.h"

#define DEVICE_MEMORY_SIZE ((gsize) 6 << 30)
#define N_DEVICES 2

/* Memory is filled with junk a chunk at a time, on first use, so untouched memory costs nothing. */
#define CHUNK_SHIFT 16

typedef enum
{
  ALLOCATION_DEVICE,
  ALLOCATION_PINNED,
  ALLOCATION_VARIABLE,
} AllocationKind;

typedef struct
{
  guint64 address;
  gsize size;
  guint8 *bytes;
  gint *chunk_is_filled;
  AllocationKind kind;
  int device;
  gint is_freed;
} Allocation;

/* The table of addresses owns the result until allocation_free(). NULL means out of memory. */
Allocation *allocation_new (AllocationKind kind, int device, gsize size);
void allocation_free (Allocation *self);
void allocation_free_all (int device);
gsize allocation_get_used (int device);

/* Returns a new reference to the allocation that holds @address, or NULL. */
Allocation *allocation_find (guint64 address);
void allocation_unref (Allocation *self);

guint8 *allocation_get_bytes (Allocation *self, guint64 address, gsize size);

static inline gboolean
allocation_holds (const Allocation *self, guint64 address, gsize size)
{
  guint64 offset = address - self->address;

  return offset < self->size && size <= self->size - offset;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Allocation, allocation_unref)
