/* Library calls on the host's memory, for cpu, for OpenCL devices that compute on the host, and for calls that
 * pass through the host. */

#pragma once

#include "vast/device/backend-private.h"

/* The values of CBLAS, which CLBlast shares. */
#define VAST_BLAS_ROW_MAJOR 101
#define VAST_BLAS_TRANSPOSITION(is_transposed) ((is_transposed) ? 112 : 111)

typedef struct
{
  /* The name of the library that has the function for that dtype, or NULL. */
  const gchar *(*load) (VastDType dtype);
  void (*run) (const VastLibraryCall *call, guint8 *const *arrays);
} VastHostFunction;

#define LIBRARY_CALL(id, type, name, fields) extern const VastHostFunction vast_host_##name;
#include "vast/core/library-calls.def"
#undef LIBRARY_CALL

/* A copy of a command, which may run after the command is gone. */
typedef struct
{
  VastLibraryCall call;
  guint8 *buffers[VAST_MAX_LIBRARY_ARRAYS];
  gsize offsets[VAST_MAX_LIBRARY_ARRAYS];
} VastHostCall;

/* It ignores @device, and so can stand in a VastBackend. */
const gchar *vast_host_find_library (gpointer device, VastLibraryFunction function,
                                     VastDType dtype);
VastHostCall vast_host_call_of (const VastCommand *command);
void vast_host_call_run (const VastHostCall *self);

/* The first of @names, which end in NULL, that can be opened and has @symbol. */
gpointer vast_library_open (const gchar *const *names, const gchar *symbol);

/* A function of the BLAS library, or NULL. The first call loads the library. */
gpointer vast_blas_find (const gchar *symbol);
