/* The steps and the memory for one trace on one device. A plan holds no arrays and never changes, so
 * any number of runs and threads can share it. */

#pragma once

#include "vast/device/program-private.h"
#include "vast/ir/trace-private.h"
#include "vast/kernel/printer-private.h"

#define VAST_NO_STEP (-1)
#define VAST_NO_SLOT (-1)

/* An array that a run makes: an output, or an argument of an operation. */
typedef struct
{
  gint buffer; /* VAST_NO_BUFFER for a weak scalar */
  VastDType dtype;
  VastLayout layout;
  gboolean read_only;
  VastScalar scalar;
  VastLayout reach; /* of an argument, in the items of its buffer */
} VastPlanView;

/* A step's use of a buffer. A fused kernel has an access for it, and any other step a layout. */
typedef struct
{
  gint buffer;
  gboolean writes;
  const VastAccess *access;
  const VastLayout *layout;
} VastBufferUse;

#define VAST_FOR_EACH_USE(use, step)                                                            \
  for (const VastBufferUse *(use) = (const VastBufferUse *) (step)->uses->data;                 \
       (use) != NULL && (use) < (const VastBufferUse *) (step)->uses->data + (step)->uses->len; \
       (use)++)

typedef struct _VastTiers VastTiers;

typedef struct
{
  VastStepKind kind;
  GArray *uses;
  GArray *follows; /* the earlier steps that this step must wait for */
  guint stream;
  gint preceded_by
      [VAST_STREAMS]; /* on each stream, the last step that is sure to have ended before it */

  /* Of a fused kernel, or of a procedure. */
  VastKernel *kernel;
  GPtrArray *accesses;
  GArray *arguments; /* the buffers that the kernel takes */
  GBytes *parameters;
  GArray *patches; /* of VastScalarPatch, or NULL */
  gint64 n_items;
  gint group_size;
  VastProgram *program;
  gpointer translation; /* in place of the program, on `cpu` and on a device with two tiers */
  VastTiers *tiers; /* on a device with two tiers; the only part that changes, under its own lock */

  /* Of any step but a fused kernel. The executor's graph owns an operation. */
  VastInvocation invocation;
  GArray *views;
} VastStep;

/* A storage of the trace, or the partial results of a split reduction. */
typedef struct
{
  gint64 size; /* in bytes */
  gint64 item_size;
  gint group;
  gint64 origin;
  gint slot;
  gboolean is_output;
  gboolean holds_parts;
} VastPlanBuffer;

/* A piece of memory in a run. The inputs come first, and each of the rest is allocated. */
typedef struct
{
  gint64 size;
  gboolean is_written;
  gint last_steps[VAST_STREAMS]; /* on each stream, the last step that uses the slot */
} VastSlot;

typedef struct
{
  VastDevice *device;
  VastTarget target; /* the device's, perhaps with smaller work-groups */
  guint n_inputs;
  gboolean takes_any_scalars; /* it serves every value of its run-time scalars */
  gboolean has_check; /* so a launch waits for the device, and can fail because of a value */
  GArray *steps;
  GArray *buffers;
  GArray *slots;
  GArray *outputs;
} VastPlan;

/* Gives the error of the trace, if it has one. Rewrites its statements. It compiles only for a device that
 * limits groups. */
VastPlan *vast_plan_new (VastTrace *trace, VastDevice *device, GError **error);
VastPlan *vast_plan_ref (VastPlan *self);
void vast_plan_unref (VastPlan *self);

/* A GPU has no first tier to wait on, so the kernels of a plan compile side by side. */
void vast_plan_start_compiles (const VastPlan *self);

/* Fills in what each step follows, and its stream. */
void vast_plan_order_steps (VastPlan *self);

/* Lets buffers share a slot where that orders no steps which could otherwise overlap. */
void vast_plan_assign_slots (VastPlan *self);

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

static inline gint
vast_plan_get_output_slot (const VastPlan *self, guint output)
{
  return vast_plan_get_buffer (self, g_array_index (self->outputs, VastPlanView, output).buffer)
      ->slot;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VastPlan, vast_plan_unref)
