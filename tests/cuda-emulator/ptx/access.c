/* Loads, stores and atomics, with their checks of bounds, alignment and races. */

#include "ptx/machine.h"

typedef struct
{
  guint8 *bytes; /* NULL after a fault */
  History *history;
} Place;

static const char *const space_names[] = {
  [SPACE_GENERIC] = "generic", [SPACE_GLOBAL] = "global",       [SPACE_SHARED] = "shared",
  [SPACE_LOCAL] = "local",     [SPACE_PARAMETER] = "parameter",
};

static Allocation *
find_allocation (Machine *machine, guint64 address, guint size)
{
  for (guint i = 0; i < machine->allocations->len; i++)
    if (allocation_holds (machine->allocations->pdata[i], address, size))
      return machine->allocations->pdata[i];

  g_autoptr (Allocation) found = allocation_find (address);

  if (found == NULL || !allocation_holds (found, address, size)
      || (found->kind != ALLOCATION_PINNED && found->device != machine->launch->program->device))
    return NULL;
  g_ptr_array_add (machine->allocations, found);
  return g_steal_pointer (&found);
}

static inline guint8 *
locate_global (Machine *machine, const Instruction *at, guint64 address, guint size)
{
  Allocation **recent = &machine->recent[at->line % N_RECENT_ALLOCATIONS];

  if (G_UNLIKELY (*recent == NULL || !allocation_holds (*recent, address, size)))
    *recent = find_allocation (machine, address, size);
  if (G_UNLIKELY (*recent == NULL))
    return NULL;

  guint64 offset = address - (*recent)->address;

  if (G_LIKELY (g_atomic_int_get (&(*recent)->chunk_is_filled[offset >> CHUNK_SHIFT])))
    return (*recent)->bytes + offset;
  return allocation_get_bytes (*recent, address, size);
}

static inline Place
locate_shared (Machine *machine, guint32 address, guint size)
{
  const Launch *launch = machine->launch;
  guint variable = (address >> SHARED_SHIFT) - 1;
  guint offset = address & low_bits (SHARED_SHIFT);

  if (variable >= launch->program->shared_sizes->len)
    return (Place){ NULL };

  Range range = variable == 0 ? (Range){ launch->kernel->shared_size, launch->dynamic_shared_size }
                              : launch->kernel->shared_layout[variable];

  if (offset + size > range.size)
    return (Place){ NULL };
  return (Place){ &machine->shared[range.offset + offset],
                  &machine->history[range.offset + offset] };
}

static inline guint8 *
locate_within (guint8 *bytes, guint64 limit, guint32 offset, guint size)
{
  return (guint64) offset + size <= limit ? bytes + offset : NULL;
}

static inline Space
find_space (guint64 generic_address)
{
  for (guint64 space = SPACE_SHARED; space <= SPACE_PARAMETER; space++)
    if (generic_address - (space << WINDOW_SHIFT) <= G_MAXUINT32)
      return space;
  return SPACE_GLOBAL;
}

G_ALWAYS_INLINE static inline Place
locate (const Instruction *self, const guint64 *registers, Thread *thread, guint size,
        gboolean writes)
{
  const Launch *launch = thread->machine->launch;
  guint64 address = registers[self->base] + self->offset;
  guint space = self->modifiers[GROUP_SPACE];
  Place place = { NULL };

  if (space == SPACE_GENERIC)
    space = find_space (address);
  if (space == SPACE_GLOBAL)
    place.bytes = locate_global (thread->machine, self, address, size);
  else if (space == SPACE_SHARED)
    place = locate_shared (thread->machine, address, size);
  else if (space == SPACE_LOCAL)
    place.bytes = locate_within (thread->local, thread->local_size, address, size);
  else if (!writes)
    place.bytes =
        locate_within (launch->parameters, launch->kernel->parameters_size, address, size);

  gboolean is_misaligned = (address & (size - 1)) != 0;

  if (G_UNLIKELY (place.bytes == NULL || is_misaligned))
    place.bytes = thread_fault (
        thread, self, is_misaligned ? CUDA_ERROR_MISALIGNED_ADDRESS : CUDA_ERROR_ILLEGAL_ADDRESS,
        "%s %s of %u bytes at the %s address 0x%" G_GINT64_MODIFIER "x",
        is_misaligned ? "misaligned" : "illegal", writes ? "write" : "read", size,
        space_names[space], address);
  return place;
}

/* Whether another thread made @earlier, with no barrier between it and now. */
static inline gboolean
is_concurrent (const Thread *thread, Access earlier)
{
  const Machine *machine = thread->machine;
  guint warp = thread->index / WARP_SIZE;

  return earlier.time >= machine->barrier_time && earlier.thread != thread->index
         && (earlier.thread / WARP_SIZE != warp
             || earlier.time >= machine->warp_barrier_times[warp]);
}

static gpointer
report_race (Thread *thread, const Instruction *at, const char *clash, Access earlier)
{
  return thread_fault (thread, at, CUDA_ERROR_LAUNCH_FAILED,
                       "race in shared memory: %s by thread %u, with no barrier between", clash,
                       earlier.thread);
}

/* Threads run in turn, so the earliest concurrent read is the one that a later write can meet. */
static const Instruction *
note_read (const Instruction *self, Thread *thread, History *history, guint size)
{
  Access now = { thread->machine->clock, thread->index };

  for (guint i = 0; i < size; i++)
    {
      if (is_concurrent (thread, history[i].write))
        return report_race (thread, self, "a read after a write", history[i].write);
      if (!is_concurrent (thread, history[i].read))
        history[i].read = now;
    }
  return self + 1;
}

/* A write that changes nothing is harmless, as when many threads raise one flag. */
static gboolean
note_write (const Instruction *self, Thread *thread, History *history, guint size, gboolean changes)
{
  Access now = { thread->machine->clock, thread->index };

  for (guint i = 0; i < size; i++)
    {
      if (changes && is_concurrent (thread, history[i].write))
        return report_race (thread, self, "a write after a write", history[i].write) != NULL;
      if (changes && is_concurrent (thread, history[i].read))
        return report_race (thread, self, "a write after a read", history[i].read) != NULL;
      history[i].write = now;
    }
  return TRUE;
}

static inline guint64
read_element (gconstpointer bytes, guint size)
{
  return size == 4   ? *(const guint32 *) bytes
         : size == 8 ? *(const guint64 *) bytes
         : size == 2 ? *(const guint16 *) bytes
                     : *(const guint8 *) bytes;
}

static inline void
write_element (gpointer bytes, guint size, guint64 value)
{
  if (size == 4)
    *(guint32 *) bytes = value;
  else if (size == 8)
    *(guint64 *) bytes = value;
  else if (size == 2)
    *(guint16 *) bytes = value;
  else
    *(guint8 *) bytes = value;
}

HANDLER (load)
{
  guint size = self->type.bits / 8;
  guint count = MAX (self->modifiers[GROUP_VECTOR], 1);
  Place place = locate (self, registers, thread, size * count, FALSE);

  if (place.bytes == NULL)
    return NULL;
  for (gsize i = 0; i < count; i++)
    registers[self->operands[i]] = extend (self->type, read_element (place.bytes + i * size, size));
  if (place.history != NULL && !self->modifiers[GROUP_ORDERED])
    return note_read (self, thread, place.history, size * count);
  return self + 1;
}

HANDLER (store)
{
  guint size = self->type.bits / 8;
  guint count = MAX (self->modifiers[GROUP_VECTOR], 1);
  Place place = locate (self, registers, thread, size * count, TRUE);

  if (place.bytes == NULL)
    return NULL;
  for (gsize i = 0; i < count; i++)
    {
      guint64 value = registers[self->operands[i]] & low_bits (self->type.bits);
      guint8 *bytes = place.bytes + i * size;

      if (place.history != NULL && !self->modifiers[GROUP_ORDERED]
          && !note_write (self, thread, place.history + i * size, size,
                          value != read_element (bytes, size)))
        return NULL;
      write_element (bytes, size, value);
    }
  return self + 1;
}

static guint64
add_values (const Instruction *self, guint64 a, guint64 b)
{
  if (self->type.kind == KIND_SINGLE)
    return write_single (read_single (self, a) + read_single (self, b));
  if (self->type.kind == KIND_DOUBLE)
    return write_double (read_double (self, a) + read_double (self, b));
  return a + b;
}

static guint64
get_updated (const Instruction *self, guint64 old, guint64 b, guint64 c)
{
  const guint64 results[] = {
    [ATOMIC_ADD] = add_values (self, old, b),
    [ATOMIC_MINIMUM] = is_less (self->type, old, b) ? old : b,
    [ATOMIC_MAXIMUM] = is_less (self->type, old, b) ? b : old,
    [ATOMIC_INCREMENT] = old >= b ? 0 : old + 1,
    [ATOMIC_DECREMENT] = old == 0 || old > b ? b : old - 1,
    [ATOMIC_AND] = old & b,
    [ATOMIC_OR] = old | b,
    [ATOMIC_XOR] = old ^ b,
    [ATOMIC_EXCHANGE] = b,
    [ATOMIC_COMPARE_AND_SWAP] = old == b ? c : old,
  };

  return results[self->modifiers[GROUP_ATOMIC]];
}

/* The variant says whether there is a result, and so where the sources start. Atomics never race
 * with each other, but they do with a plain write. */
HANDLER (update)
{
  static GMutex lock;
  guint size = self->type.bits / 8;
  Place place = locate (self, registers, thread, size, TRUE);

  if (place.bytes == NULL)
    return NULL;
  if (place.history != NULL && is_concurrent (thread, place.history->write))
    return report_race (thread, self, "an atomic after a write", place.history->write);

  guint64 b = read_integer (self, registers[self->operands[self->variant]]);
  guint64 c = registers[self->operands[self->variant + 1]];

  g_mutex_lock (&lock);
  guint64 old = read_integer (self, read_element (place.bytes, size));
  write_element (place.bytes, size, get_updated (self, old, b, c));
  g_mutex_unlock (&lock);

  if (self->variant)
    registers[self->operands[0]] = old;
  return self + 1;
}

static inline guint64
get_window (const Instruction *self)
{
  guint64 space = self->modifiers[GROUP_SPACE];

  return space == SPACE_GLOBAL ? 0 : space << WINDOW_SHIFT;
}

/* clang-format off */
COMPUTE (to_generic, read_integer, write_bits, a + get_window (self))
COMPUTE (from_generic, read_integer, write_bits, a - get_window (self))
COMPUTE (is_in_space, read_bits, write_bits, (a ^ get_window (self)) >> WINDOW_SHIFT == 0)
/* clang-format on */

#define ADDRESSED (WITH (SPACE) | WITH (ORDERED) | WITH (HINT))
#define KINDS_ATOMIC (KINDS_INTEGER | KINDS_REAL)

const Operation memory_operations[] = {
  { "ld", KINDS_DATA, 1, load, ADDRESSED | WITH (VECTOR) },
  { "ldu", KINDS_DATA, 1, load, ADDRESSED | WITH (VECTOR) },
  { "st", KINDS_DATA, 1, store, ADDRESSED | WITH (VECTOR) },
  { "atom", KINDS_ATOMIC, 2, update, ADDRESSED | WITH (ATOMIC), TRUE },
  { "red", KINDS_ATOMIC, 1, update, ADDRESSED | WITH (ATOMIC) },
  { "cvta", KIND_UNSIGNED, 2, to_generic, WITH (SPACE) },
  { "cvta.to", KIND_UNSIGNED, 2, from_generic, WITH (SPACE) },
  { "isspacep", KIND_NONE, 2, is_in_space, WITH (SPACE) },
  { NULL },
};
