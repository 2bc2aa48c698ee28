/* Matrix products by CBLAS. */

#include "vast/backends/host/host-private.h"

#define GEMM(type)                                                                       \
  (gint order, gint transposes_a, gint transposes_b, gint m, gint n, gint k, type alpha, \
   gconstpointer a, gint a_pitch, gconstpointer b, gint b_pitch, type beta, gpointer c,  \
   gint c_pitch)

#define SYRK(type)                                                                          \
  (gint order, gint triangle, gint transposes, gint n, gint k, type alpha, gconstpointer a, \
   gint a_pitch, type beta, gpointer c, gint c_pitch)

#define UPPER_TRIANGLE 121

/* A smaller symmetric product saves less than the mirroring costs. */
#define MIN_SYMMETRIC_SIDE 64
#define TILE 32

static const gchar *
load (VastDType dtype)
{
  return vast_dtype_is_float (dtype) && vast_blas_find ("cblas_dgemm") != NULL ? "BLAS" : NULL;
}

static void
mirror_upper_triangle (guint8 *matrix, gint64 side, gint64 pitch, gboolean is_wide)
{
  for (gint64 first = 0; first < side; first += TILE)
    for (gint64 row = first + 1; row < side; row++)
      for (gint64 column = first; column < MIN (first + TILE, row); column++)
        if (is_wide)
          ((gdouble *) matrix)[row * pitch + column] = ((gdouble *) matrix)[column * pitch + row];
        else
          ((gfloat *) matrix)[row * pitch + column] = ((gfloat *) matrix)[column * pitch + row];
}

/* A matrix times its own transpose is symmetric, so half of the work is enough. */
static gboolean
multiply_by_transpose (const VastLibraryCall *call, guint8 *const *at)
{
  const VastMatmul *p = &call->matmul;
  gboolean is_wide = call->dtype == VAST_DTYPE_FLOAT64;

  if (at[1] != at[2] || p->pitches[1] != p->pitches[2] || p->is_transposed[1] == p->is_transposed[2]
      || p->n_rows != p->n_columns || MIN (p->n_rows, p->n_terms) < MIN_SYMMETRIC_SIDE)
    return FALSE;

  gpointer syrk = vast_blas_find (is_wide ? "cblas_dsyrk" : "cblas_ssyrk");
  gint transposes = VAST_BLAS_TRANSPOSITION (p->is_transposed[1]);
  gint n = (gint) p->n_rows, k = (gint) p->n_terms;

  if (is_wide)
    ((void (*) SYRK (gdouble)) syrk) (VAST_BLAS_ROW_MAJOR, UPPER_TRIANGLE, transposes, n, k, 1,
                                      at[1], (gint) p->pitches[1], 0, at[0], (gint) p->pitches[0]);
  else
    ((void (*) SYRK (gfloat)) syrk) (VAST_BLAS_ROW_MAJOR, UPPER_TRIANGLE, transposes, n, k, 1,
                                     at[1], (gint) p->pitches[1], 0, at[0], (gint) p->pitches[0]);
  mirror_upper_triangle (at[0], n, p->pitches[0], is_wide);
  return TRUE;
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
      if (multiply_by_transpose (call, at))
        continue;
      if (call->dtype == VAST_DTYPE_FLOAT32)
        sgemm (VAST_BLAS_ROW_MAJOR, first, second, m, n, k, 1, at[1], pitches[1], at[2], pitches[2],
               0, at[0], pitches[0]);
      else
        dgemm (VAST_BLAS_ROW_MAJOR, first, second, m, n, k, 1, at[1], pitches[1], at[2], pitches[2],
               0, at[0], pitches[0]);
    }
}

const VastHostFunction vast_host_matmul = { load, multiply };
