#pragma once

/* The state of a running launch. */

#include "ptx/values.h"

#define N_RECENT_ALLOCATIONS 64

typedef enum
{
  THREAD_RUNNING,
  THREAD_AT_BARRIER,
  THREAD_AT_WARP_OPERATION,
  THREAD_EXITED,
  THREAD_FAULTED,
} ThreadState;

typedef struct
{
  guint32 time;
  guint32 thread;
} Access;

typedef struct
{
  Access write;
  Access read;
} History;

typedef struct Frame Frame;

struct Frame
{
  Frame *caller;
  const Function *function;
  const Instruction *call;
  guint64 *registers;
  guint depth;
  guint64 storage[];
};

/* Runs the blocks of a launch, one after another. */
typedef struct
{
  const Launch *launch;
  CUresult fault;
  guint64 fixed_registers[N_FIXED_REGISTERS];
  guint32 random;

  guint n_threads;
  guint n_live;
  Thread *threads[MAX_BLOCK_THREADS]; /* NULL unless started and not yet exited */
  Thread *spare_threads;

  guint8 *shared;
  History *history; /* of each shared byte */
  guint32 clock;
  guint32 barrier_time;
  guint32 warp_barrier_times[MAX_BLOCK_THREADS / WARP_SIZE];

  GPtrArray *allocations; /* all that the launch has touched, which it keeps alive */
  Allocation *recent[N_RECENT_ALLOCATIONS];
} Machine;

struct Thread
{
  Machine *machine;
  Frame *frame;
  const Instruction *next; /* while it waits, the instruction at which it does */
  ThreadState state;
  guint index;
  guint carry;
  guint8 *local;
  guint32 local_size;
  guint32 local_capacity;
  Thread *next_spare;
};

Frame *frame_new (const Function *function);
void thread_resize_local (Thread *self, guint32 size);

/* Returns NULL, which stops the thread when a handler passes it on. */
gpointer thread_fault (Thread *self, const Instruction *at, CUresult fault, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* With every live thread waiting, lets some go on or else faults. */
void machine_release_threads (Machine *self);

static inline const Instruction *
thread_stop (Thread *self, const Instruction *next, ThreadState state)
{
  self->next = next;
  self->state = state;
  return NULL;
}
