/* The kernels and the memory for one trace on one device. A plan holds no arrays and never changes,
 * so any number of runs and threads can share it. */

#pragma once

#include "vast/array/trace-private.h"
#include "vast/device/program-private.h"
#include "vast/kernel/printer-private.h"

typedef struct
{
  VastKernel *kernel;
  GPtrArray *accesses;
  GArray *arguments; /* the buffers that the kernel takes */
  GBytes *parameters;
  gint64 n_items;
  VastProgram *program;
} VastStep;

#define VAST_NO_SLOT (-1)

/* A storage of the trace, or the partial results of a split reduction. */
typedef struct
{
  gint64 size; /* in bytes */
  gint slot;
  gboolean is_output;
} VastPlanBuffer;

/* A piece of memory in a run. The inputs come first, and each of the rest is allocated. */
typedef struct
{
  gint64 size;
  gboolean is_used;
  gboolean is_written;
} VastSlot;

typedef struct
{
  gint buffer;
  VastDType dtype;
  VastLayout layout;
  gboolean read_only;
} VastPlanOutput;

typedef struct
{
  VastDevice *device;
  guint n_inputs;
  GArray *steps;
  GArray *buffers;
  GArray *slots;
  GArray *outputs;
} VastPlan;

/* Gives the error of the trace, if it has one. Compiles nothing. */
VastPlan *vast_plan_new (const VastTrace *trace, VastDevice *device, GError **error);
VastPlan *vast_plan_ref (VastPlan *self);
void vast_plan_unref (VastPlan *self);

/* Lets buffers share a slot when no kernel needs both. */
void vast_plan_assign_slots (VastPlan *self);

typedef struct
{
  VastQueue *queue;
  VastArray *const *inputs;
  VastArray *const *originals; /* what an output that is a view of an input is a view of */
  GCancellable *cancellable;

  VastArray **outputs; /* receives them */
  VastEvent *event;    /* receives that of the last kernel, if there is one */
} VastLaunch;

/* Compiles what is missing, allocates, and enqueues the kernels. */
gboolean vast_plan_launch (const VastPlan *self, VastLaunch *launch, GError **error);

static inline VastStep *
vast_plan_get_step (const VastPlan *self, guint index)
{
  return &g_array_index (self->steps, VastStep, index);
}

static inline VastPlanBuffer *
vast_plan_get_buffer (const VastPlan *self, gint index)
{
  return &g_array_index (self->buffers, VastPlanBuffer, index);
}

static inline VastSlot *
vast_plan_get_slot (const VastPlan *self, gint index)
{
  return &g_array_index (self->slots, VastSlot, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VastPlan, vast_plan_unref)
