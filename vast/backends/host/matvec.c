/* Products of a matrix and a vector by CBLAS. */

#include "vast/backends/host/host-private.h"

#define GEMV(type)                                                                       \
  (gint order, gint transposes, gint m, gint n, type alpha, gconstpointer a, gint pitch, \
   gconstpointer x, gint x_step, type beta, gpointer y, gint y_step)

static const gchar *
load (VastDType dtype)
{
  return vast_dtype_is_float (dtype) && vast_blas_find ("cblas_dgemv") != NULL ? "BLAS" : NULL;
}

static void
multiply (const VastLibraryCall *call, guint8 *const *arrays)
{
  const VastMatvec *p = &call->matvec;
  gint transposes = VAST_BLAS_TRANSPOSITION (p->is_transposed);
  gint m = (gint) p->n_rows, n = (gint) p->n_columns, pitch = (gint) p->pitch,
       step = (gint) p->step;

  /* The library adds to the result. Asked to scale the result by 0 first, some versions keep a NaN. */
  memset (arrays[0], 0, (p->is_transposed ? n : m) * vast_dtype_get_size (call->dtype));
  if (call->dtype == VAST_DTYPE_FLOAT32)
    ((void (*) GEMV (gfloat)) vast_blas_find ("cblas_sgemv")) (VAST_BLAS_ROW_MAJOR, transposes, m,
                                                               n, 1, arrays[1], pitch, arrays[2],
                                                               step, 1, arrays[0], 1);
  else
    ((void (*) GEMV (gdouble)) vast_blas_find ("cblas_dgemv")) (VAST_BLAS_ROW_MAJOR, transposes, m,
                                                                n, 1, arrays[1], pitch, arrays[2],
                                                                step, 1, arrays[0], 1);
}

const VastHostFunction vast_host_matvec = { load, multiply };
