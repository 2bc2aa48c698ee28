/* Matrix products by CBLAS. */

#include "vast/backends/host/host-private.h"

#define GEMM(type)                                                                       \
  (gint order, gint transposes_a, gint transposes_b, gint m, gint n, gint k, type alpha, \
   gconstpointer a, gint a_pitch, gconstpointer b, gint b_pitch, type beta, gpointer c,  \
   gint c_pitch)

static const gchar *
load (VastDType dtype)
{
  return vast_dtype_is_float (dtype) && vast_blas_find ("cblas_dgemm") != NULL ? "BLAS" : NULL;
}

static void
multiply (const VastLibraryCall *call, guint8 *const *arrays)
{
  void (*sgemm) GEMM (gfloat) = vast_blas_find ("cblas_sgemm");
  void (*dgemm) GEMM (gdouble) = vast_blas_find ("cblas_dgemm");
  const VastMatmul *p = &call->matmul;
  gint first = VAST_BLAS_TRANSPOSITION (p->is_transposed[1]),
       second = VAST_BLAS_TRANSPOSITION (p->is_transposed[2]);
  gint m = (gint) p->n_rows, n = (gint) p->n_columns, k = (gint) p->n_terms;

  for (gint64 matrix = 0; matrix < p->n_matrices; matrix++)
    {
      guint8 *at[3];
      gint pitches[3];

      for (gint i = 0; i < 3; i++)
        {
          at[i] = arrays[i] + matrix * p->matrix_strides[i] * vast_dtype_get_size (call->dtype);
          pitches[i] = (gint) p->pitches[i];
        }
      if (call->dtype == VAST_DTYPE_FLOAT32)
        sgemm (VAST_BLAS_ROW_MAJOR, first, second, m, n, k, 1, at[1], pitches[1], at[2], pitches[2],
               0, at[0], pitches[0]);
      else
        dgemm (VAST_BLAS_ROW_MAJOR, first, second, m, n, k, 1, at[1], pitches[1], at[2], pitches[2],
               0, at[0], pitches[0]);
    }
}

const VastHostFunction vast_host_matmul = { load, multiply };
