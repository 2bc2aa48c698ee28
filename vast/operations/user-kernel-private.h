/* A kernel that a user wrote: its text, and what it is on each device. Any thread may use it. */

#pragma once

#include "vast/device/program-private.h"
#include "vast/operations/includes-private.h"
#include "vast/operations/parameter.h"

/* The room for axes that cl/vast.h has unless it is told otherwise. */
#define VAST_USUAL_LAYOUT_AXES 4

typedef struct
{
  gchar *source;
  GFile *file;
  gchar *name; /* NULL for the only kernel */
  gchar *options;
  gboolean is_cuda; /* its language is CUDA C++, not OpenCL C */

  GMutex programs_lock; /* is taken last */
  GHashTable *programs; /* the set of those that it has built, which it keeps alive */

  GMutex lock; /* guards the rest */
  VastExpansion expansion;
  GHashTable *interfaces; /* by device */
} VastUserKernel;

typedef struct
{
  VastParameter parameter;
  gint lanes;           /* of the vectors that a pointer points to */
  gboolean takes_bools; /* beside its dtype */
} VastKernelParameter;

/* An array of cl/vast.h is two of the compiler's parameters, and one of these. */
typedef struct
{
  const gchar *name;
  GArray *parameters;
  guint n_arguments; /* the parameters that are not local memory */
  gboolean has_views;
  gboolean has_pointers;
  gpointer programs[2][VAST_MAX_RANK + 1]; /* by whether all is contiguous, and by axes; atomic */
} VastKernelInterface;

VastUserKernel *vast_user_kernel_new (void);
VastUserKernel *vast_user_kernel_ref (VastUserKernel *self);
void vast_user_kernel_unref (VastUserKernel *self);

/* The source with its includes, which are read once, on first use. */
gchar *vast_user_kernel_dup_portable_text (VastUserKernel *self, GError **error);

/* Both compile unless that has been done. */
VastKernelInterface *vast_user_kernel_get_interface (VastUserKernel *self, VastDevice *device,
                                                     GError **error);
gpointer vast_user_kernel_get_program (VastUserKernel *self, VastDevice *device,
                                       gboolean all_contiguous, gint n_axes, GError **error);

/* Reads what the compiler tells of the kernel. @resolve gives the dtype behind a user's typedef. */
typedef VastDType (*VastResolveFunc) (const gchar *type, gpointer data);
VastKernelInterface *vast_kernel_interface_new (const VastKernelInfo *info, VastResolveFunc resolve,
                                                gpointer data, GError **error);
void vast_kernel_interface_free (VastKernelInterface *self);

static inline const VastKernelParameter *
vast_kernel_interface_get (const VastKernelInterface *self, guint index)
{
  return &g_array_index (self->parameters, VastKernelParameter, index);
}

/* The parameter that takes argument @index, or NULL. */
const VastKernelParameter *vast_kernel_interface_find (const VastKernelInterface *self,
                                                       guint index);
