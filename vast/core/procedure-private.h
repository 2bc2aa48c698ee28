/* Work that no fused kernel can do: calls of procedures and of libraries. */

#pragma once

#include "vast/core/dtype-private.h"

#define VAST_MAX_PROCEDURES 32
#define VAST_MAX_PROCEDURE_NUMBERS 6
#define VAST_MAX_LIBRARY_ARRAYS 6

/* A procedure is a hand-written kernel in cl/procedures.cl. */
typedef struct
{
  const gchar *name;
  gint procedure; /* its position in that file */
  VastDType dtype;
  gint64 n_items;
  gint64 n_numbers;
  gint64 numbers[VAST_MAX_PROCEDURE_NUMBERS];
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
