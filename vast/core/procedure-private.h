/* Work that no fused kernel can do: calls of procedures and of libraries. */

#pragma once

#include "vast/core/dtype-private.h"

#define VAST_MAX_PROCEDURE_NUMBERS 10
#define VAST_MAX_LIBRARY_ARRAYS 6

/* A procedure is a hand-written kernel in one of the files of procedures that cl/meson.build lists. */
typedef struct
{
  const gchar *name;
  gint procedure; /* its position in those files */
  VastDType dtype;
  gint64 n_items;
  gint64 n_numbers;
  gint64 numbers[VAST_MAX_PROCEDURE_NUMBERS];

  /* The items of a procedure of cl/groups.cl are work-groups, and for any other this is NULL. */
  const gchar *local_arrays; /* as its kernel declares them */
  const gchar *local_names;  /* as its first arguments */
} VastProcedureCall;

typedef enum
{
#define LIBRARY_CALL(id, type, name, fields) VAST_LIBRARY_##id,
#include "vast/core/library-calls.def"
#undef LIBRARY_CALL
  VAST_N_LIBRARY_FUNCTIONS
} VastLibraryFunction;

#define LIBRARY_CALL(id, type, name, fields) \
  typedef struct                             \
  {                                          \
    fields                                   \
  } Vast##type;
#include "vast/core/library-calls.def"
#undef LIBRARY_CALL

typedef struct
{
  VastLibraryFunction function;
  VastDType dtype;
  gdouble cost; /* roughly, in additions */
  union
  {
#define LIBRARY_CALL(id, type, name, fields) Vast##type name;
#include "vast/core/library-calls.def"
#undef LIBRARY_CALL
  };
} VastLibraryCall;

/* How a factorisation ended. The least of several is the one to report. */
typedef enum
{
  VAST_OUTCOME_NOT_FINITE = -2,
  VAST_OUTCOME_NO_MEMORY,
  VAST_OUTCOME_FAILED,
  VAST_OUTCOME_DONE,
} VastOutcome;

/* A device that lacks a library of its own computes these faster than it could move their arrays. */
static inline gboolean
vast_library_function_may_pass_through_host (VastLibraryFunction function)
{
  return function != VAST_LIBRARY_MATMUL && function != VAST_LIBRARY_MATVEC
         && function != VAST_LIBRARY_FOURIER;
}

static inline const gchar *
vast_library_function_get_name (VastLibraryFunction function)
{
  static const gchar *const names[] = {
#define LIBRARY_CALL(id, type, name, fields) #name,
#include "vast/core/library-calls.def"
#undef LIBRARY_CALL
  };

  return names[function];
}
