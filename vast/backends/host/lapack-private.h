/* Calls of LAPACK's Fortran interface, in which every argument is an address. */

#pragma once

#include "vast/backends/host/host-private.h"

typedef struct
{
  gpointer data;
  gint length; /* the least that the function needs, until the first call has asked it */
} VastWorkspace;

/* One function, to be called for each matrix of a stack. */
typedef struct
{
  gpointer function;
  VastDType dtype;
  VastWorkspace numbers, reals, integers;
} VastLapack;

/* Gives "LAPACK" if that library is there and has the dtype, and else NULL. */
const gchar *vast_lapack_load (VastDType dtype);

/* The names lack the letter of the dtype. */
VastLapack vast_lapack_find (VastDType dtype, const gchar *real_name, const gchar *complex_name);
void vast_lapack_clear (VastLapack *self);

/* Leaves out the arguments that are NULL, and adds the last one, INFO. The address of a workspace's `data` stands for
 * that data. The first call with `numbers` asks the function for the lengths, and allocates. */
VastOutcome vast_lapack_call (VastLapack *self, const gconstpointer *arguments, guint n_arguments);

#define VAST_LAPACK_CALL(self, ...)                         \
  vast_lapack_call (self, (gconstpointer[]){ __VA_ARGS__ }, \
                    sizeof ((gconstpointer[]){ __VA_ARGS__ }) / sizeof (gconstpointer))

/* Sets the least length of a workspace that the function does not report. */
void vast_workspace_require (VastWorkspace *self, gdouble length);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastLapack, vast_lapack_clear)
