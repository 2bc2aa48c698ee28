/* Array code as a straight list of primitive statements, which is what routines lower to.
 *
 * A trace keeps its first error. After that its functions do nothing and return one of their
 * arguments, so a routine can be written as a formula and leave the check to its caller. With unknown
 * extents a trace still gives dtypes and shapes, but cannot be planned. */

#pragma once

#include "vast/core/error-private.h"
#include "vast/core/layout-private.h"
#include "vast/core/primitive-private.h"
#include "vast/core/procedure-private.h"
#include "vast/core/reducer-private.h"
#include "vast/device/device-private.h"
#include "vast/memory/mem-ref.h"

/* All that a plan may assume of an input. The address of the input is not part of it. */
typedef struct
{
  VastDType dtype;
  const VastLayout *layout;
  gboolean read_only;

  /* Inputs whose ranges of bytes overlap form a group, named by the one that starts lowest. */
  gint group;
  gint64 origin; /* the bytes from the start of the group to this input's first element */
} VastSignature;

typedef enum
{
  VAST_STORAGE_INPUT,
  VAST_STORAGE_TEMPORARY,
  VAST_STORAGE_SCALAR,  /* has the same value at every offset */
  VAST_STORAGE_COUNTER, /* has the offset as its value */
  VAST_STORAGE_PAIR, /* complex numbers whose parts are two other storages; never in a statement */
} VastStorageKind;

#define VAST_NO_STATEMENT (-1)

/* A scalar argument of a call, whose value each launch fills in. If a routine looks at the value while it is
 * lowered, the plan serves only that value. */
typedef struct
{
  gint argument;   /* its position among the scalars of a launch */
  VastDType dtype; /* before any conversion */
  gboolean *is_looked_at;
} VastRunTimeScalar;

/* Statements know only real numbers. So the memory of a complex array is a storage of twice as many floats. */
typedef struct _VastStorage VastStorage;

struct _VastStorage
{
  VastStorageKind kind;
  VastDType dtype;
  gint number; /* inputs come first */
  gint group;  /* storages of different groups share no memory */
  gint64 origin;
  gint64 size;     /* of a temporary, in elements */
  gint definition; /* the statement that fills a temporary */
  gboolean is_output;
  VastScalar scalar;
  VastRunTimeScalar *run_time; /* set if the scalar is an argument, or an argument converted once */

  /* Of a pair. */
  VastStorage **parts[2];
  const VastLayout *shape;
};

/* Some elements of a storage. */
typedef struct
{
  VastStorage *storage;
  const VastLayout *layout;
  const VastLayout *reach; /* all that a gather or a complex argument may touch, and else NULL */
} VastOperand;

/* What a routine takes and gives. Views share a variable. Overwriting all of a temporary points the
 * variable at a new one, so that both can be fused. */
typedef struct
{
  VastStorage **variable;
  const VastLayout *layout;
  VastDType dtype;
  gboolean is_weak;
  gboolean read_only;
} VastValue;

typedef enum
{
  VAST_STATEMENT_APPLY,  /* defines a dense temporary from operands of its shape */
  VAST_STATEMENT_REDUCE, /* defines one from operands that have further axes at the end */
  VAST_STATEMENT_WRITE,  /* copies a temporary into a view of an existing storage */
  VAST_STATEMENT_INVOKE, /* becomes a step of its own, and has arguments in place of a result and operands */
  VAST_STATEMENT_NOTHING, /* what remains of a statement that the compiler has removed */
} VastStatementKind;

/* What a step of a plan is. runtime/steps.c has a row for each kind. */
typedef enum
{
  VAST_STEP_KERNEL,       /* fused statements */
  VAST_STEP_PROCEDURE,    /* a hand-written kernel, such as a pass of a sort */
  VAST_STEP_LIBRARY,      /* a call of a library that the back end has loaded */
  VAST_STEP_HOST_LIBRARY, /* a call of the host's library, on memory that the device hands over */
  VAST_STEP_USER_KERNEL,  /* an operation that only launches its kernel */
  VAST_STEP_OPERATION,    /* an operation that runs code on the host */
  VAST_STEP_CHECK,        /* the host reads statuses that kernels have computed */
} VastStepKind;

/* A check fails the run, before any later step, if a status lies outside these bounds. */
typedef struct
{
  gint64 lowest;
  gint64 highest;
  VastError code;
  gboolean shows_status; /* in place of {} in the message */
} VastCheck;

/* Any step but a fused kernel. */
typedef struct
{
  VastStepKind kind;
  union
  {
    VastProcedureCall procedure;
    VastLibraryCall library;
    VastOperation *operation; /* not owned */
    VastCheck check;
  };
  gchar *message; /* of a check */
} VastInvocation;

typedef struct
{
  VastOperand operand;
  VastDType dtype;
  gboolean is_weak;
  gboolean writes;
} VastTraceArgument;

typedef struct
{
  VastStatementKind kind;
  VastPrimitive primitive; /* a reduction costs what an addition does */
  VastReducer reducer;
  VastOperand result;
  gint n_operands;
  VastOperand operands[VAST_MAX_ARITY];

  const VastInvocation *invocation;
  guint n_arguments;
  VastTraceArgument *arguments;
} VastStatement;

typedef struct _VastJournal VastJournal;

typedef struct
{
  GPtrArray *storages;
  GArray *statements; /* none has an empty result */
  GPtrArray *outputs; /* values */
  guint n_inputs;
  VastDevice
      *device;       /* NULL while recording, when extents may be unknown and strides are guesses */
  gboolean is_eager; /* the trace holds one call, so nothing will be fused with its result */
  gboolean looks_at_scalars; /* a routine has read the value of a run-time scalar */
  gboolean has_check;        /* a run waits for the device, and may fail because of a value */
  const gchar *routine_name; /* for the messages of checks, if no caller will add it to the error */
  VastJournal *journal;      /* set if a gradient may be taken of the statements that are added */
  GError *error;

  GHashTable *layouts;

  /* The arena, which is filled from the end of its first chunk. */
  GSList *chunks;
  gsize chunk_size;
  gsize n_free_bytes;
} VastTrace;

VastTrace *vast_trace_new (VastDevice *device);
void vast_trace_free (VastTrace *self);

/* Where to report an error: nowhere, if there is one already. */
static inline GError **
vast_trace_get_error (VastTrace *self)
{
  return self->error == NULL ? &self->error : NULL;
}

#define vast_trace_fail(self, code, ...) \
  g_set_error (vast_trace_get_error (self), VAST_ERROR, code, __VA_ARGS__)

/* Memory, and a copy, that last as long as the trace. */
gpointer vast_trace_reserve (VastTrace *self, gsize size);
gpointer vast_trace_keep (VastTrace *self, gconstpointer data, gsize size);

/* Sources of values. Inputs are added before all others. A scalar is weak. */
const VastValue *vast_trace_add_input (VastTrace *self, const VastSignature *signature);
const VastValue *vast_trace_scalar (VastTrace *self, VastScalar scalar);
const VastValue *vast_trace_run_time_scalar (VastTrace *self, VastScalar scalar, gint argument);
const VastValue *vast_trace_counter (VastTrace *self, VastDType dtype, const VastLayout *layout);
const VastValue *vast_trace_allocate (VastTrace *self, VastDType dtype, const VastLayout *shape);

/* The same elements in a storage that has memory. */
const VastValue *vast_trace_materialize (VastTrace *self, const VastValue *value);
void vast_trace_add_output (VastTrace *self, const VastValue *value);

const VastValue *vast_trace_view (VastTrace *self, const VastValue *value,
                                  const VastLayout *layout);
const VastValue *vast_trace_broadcast (VastTrace *self, const VastValue *value,
                                       const VastLayout *shape);

/* A copy is always a new temporary, whereas a cast may be the value itself. */
const VastValue *vast_trace_copy (VastTrace *self, const VastValue *value, VastDType dtype);
const VastValue *vast_trace_cast (VastTrace *self, const VastValue *value, VastDType dtype);
const VastValue *vast_trace_fill (VastTrace *self, const VastValue *value, VastDType dtype,
                                  const VastLayout *shape);

/* Promotes and broadcasts its operands. Those that the primitive does not take are NULL. */
const VastValue *vast_trace_apply (VastTrace *self, VastPrimitive primitive, const VastValue *a,
                                   const VastValue *b, const VastValue *c);

#define VAST_UNARY(self, id, a) vast_trace_apply (self, VAST_PRIMITIVE_##id, a, NULL, NULL)
#define VAST_BINARY(self, id, a, b) vast_trace_apply (self, VAST_PRIMITIVE_##id, a, b, NULL)
#define VAST_WHERE(self, a, b, c) vast_trace_apply (self, VAST_PRIMITIVE_WHERE, a, b, c)

/* Reduces the axes whose bits are set, which stay with an extent of 1. A position is an int32 or an int64. */
const VastValue *vast_trace_reduce (VastTrace *self, VastReducer reducer, const VastValue *value,
                                    guint64 axes);

/* Behaves as if all of @value were read first. */
void vast_trace_write (VastTrace *self, const VastValue *target, const VastValue *value);

/* A write that refuses a value of a wider kind, as NumPy does for `out`. */
void vast_trace_write_result (VastTrace *self, const VastValue *target, const VastValue *value);

/* @access has the flags for each value. One that is read-only is never written. */
void vast_trace_invoke (VastTrace *self, VastInvocation invocation, const VastValue *const *values,
                        const VastMapFlags *access, guint n_values);

/* Bit i of @written is set if the call writes to value i. Routines call a procedure through its function in
 * the generated ir/procedures-private.h, and its buffers are dense. */
void vast_trace_call_procedure (VastTrace *self, const VastProcedureCall *call,
                                const VastValue *const *values, guint n_values, guint written);
void vast_trace_call_library (VastTrace *self, const VastLibraryCall *call,
                              const VastValue *const *values, guint n_values, guint written);

/* Whether the device itself has a library for the function. If only the host has one, a call passes through the
 * host, and waits as a check does. A routine may lower to primitives and procedures instead. */
static inline gboolean
vast_trace_has_library (const VastTrace *self, VastLibraryFunction function, VastDType dtype)
{
  return self->device->backend->find_library (self->device->native, function, dtype) != NULL;
}

/* Each status is one integer or bool. The message gets the routine's name, if the trace has one. */
void vast_trace_check (VastTrace *self, VastCheck check, const VastValue *const *statuses,
                       guint n_statuses, const gchar *format, ...) G_GNUC_PRINTF (5, 6);

/* A check that each element of @condition is true. */
void vast_trace_require (VastTrace *self, const VastValue *condition, VastError code,
                         const gchar *message);

/* Loads from @source, which is real and in memory, at each place of @base plus its item of @offsets. */
const VastValue *vast_trace_gather (VastTrace *self, const VastValue *source,
                                    const VastLayout *base, const VastValue *offsets);

/* The dtype in which two values combine, or that of @a if @b is NULL. */
VastDType vast_value_promote (const VastValue *a, const VastValue *b);

/* Whether both are integers that no integer dtype holds: uint64, and one with a sign. */
static inline gboolean
vast_values_mix_signs (const VastValue *a, const VastValue *b)
{
  return vast_dtype_is_integer (a->dtype) && vast_dtype_is_integer (b->dtype)
         && !vast_dtype_is_integer (vast_value_promote (a, b));
}

static inline VastScalar
vast_value_get_scalar (const VastValue *value)
{
  if ((*value->variable)->run_time != NULL)
    *(*value->variable)->run_time->is_looked_at = TRUE;
  return (*value->variable)->scalar;
}

static inline VastRegion
vast_operand_get_region (const VastOperand *operand)
{
  return (VastRegion){ operand->reach != NULL ? operand->reach : operand->layout,
                       operand->storage->origin,
                       (gint64) vast_dtype_get_size (operand->storage->dtype) };
}

/* Whether a step has no effect but to fill the arguments that it writes. */
static inline gboolean
vast_invocation_is_pure (const VastInvocation *self)
{
  return self->kind == VAST_STEP_PROCEDURE || self->kind == VAST_STEP_LIBRARY
         || self->kind == VAST_STEP_HOST_LIBRARY;
}

/* Lists what a statement reads or changes, apart from the temporary that it defines. Gives NULL after the last. */
static inline VastOperand *
vast_statement_get_use (VastStatement *self, guint index, gboolean *writes)
{
  if (index < self->n_arguments)
    {
      *writes = self->arguments[index].writes;
      return &self->arguments[index].operand;
    }
  *writes = self->kind == VAST_STATEMENT_WRITE && index == 1;
  return *writes ? &self->result : (gint) index < self->n_operands ? &self->operands[index] : NULL;
}

static inline VastStatement *
vast_trace_get_statement (const VastTrace *self, gint index)
{
  return &g_array_index (self->statements, VastStatement, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VastTrace, vast_trace_free)
