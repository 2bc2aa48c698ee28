/* The library calls that LAPACK serves; core/library-calls.def describes their arrays. */

#include "vast/backends/host/lapack-private.h"

#include <math.h>

/* Arguments that only the complex form of a function has, or only the real one. */
#define IF_COMPLEX(call, argument) (vast_dtype_is_complex ((call)->dtype) ? (argument) : NULL)
#define IF_REAL(call, argument) (vast_dtype_is_complex ((call)->dtype) ? NULL : (argument))
#define WORK(lapack) &(lapack).numbers.data, &(lapack).numbers.length

/* Runs its body for each matrix, until one fails. */
#define FOR_EACH_MATRIX(i, count, outcome)            \
  for (gint64 i = ((outcome) = VAST_OUTCOME_DONE, 0); \
       (i) < (count) && (outcome) == VAST_OUTCOME_DONE; (i)++)

static guint8 *
skip (const VastLibraryCall *call, guint8 *array, gint64 n_numbers)
{
  return array + n_numbers * vast_dtype_get_size (call->dtype);
}

static guint8 *
skip_reals (const VastLibraryCall *call, guint8 *array, gint64 n_reals)
{
  return array + n_reals * vast_dtype_get_size (vast_dtype_get_real (call->dtype));
}

static gdouble
read_real (const VastLibraryCall *call, gconstpointer array, gint64 index)
{
  return vast_dtype_get_real (call->dtype) == VAST_DTYPE_FLOAT32 ? ((const gfloat *) array)[index]
                                                                 : ((const gdouble *) array)[index];
}

static void
write_real (const VastLibraryCall *call, gpointer array, gint64 index, gdouble value)
{
  if (vast_dtype_get_real (call->dtype) == VAST_DTYPE_FLOAT32)
    ((gfloat *) array)[index] = (gfloat) value;
  else
    ((gdouble *) array)[index] = value;
}

/* On other numbers an iteration may never end, and LAPACK may print a message or stop the process. */
static gboolean
is_finite (const VastLibraryCall *call, gconstpointer array, gint64 n_numbers)
{
  gint64 n_reals = n_numbers * (1 + vast_dtype_is_complex (call->dtype));
  gboolean is_narrow = vast_dtype_get_real (call->dtype) == VAST_DTYPE_FLOAT32;

  for (gint64 i = 0; i < n_reals; i++)
    if (!isfinite (is_narrow ? ((const gfloat *) array)[i] : ((const gdouble *) array)[i]))
      return FALSE;
  return TRUE;
}

static void
eliminate (const VastLibraryCall *call, guint8 *const *arrays)
{
  VastLapack factor = vast_lapack_find (call->dtype, "getrf", "getrf");
  VastLapack substitute = vast_lapack_find (call->dtype, "getrs", "getrs");
  gint n = (gint) call->eliminate.side, n_columns = (gint) call->eliminate.n_columns;
  g_autofree gint *pivots = g_new0 (gint, n);
  gint32 *signs = (gint32 *) arrays[0];

  for (gint64 i = 0; i < call->eliminate.n_matrices; i++)
    {
      guint8 *matrix = skip (call, arrays[1], i * n * n);

      signs[i] = VAST_LAPACK_CALL (&factor, &n, &n, matrix, &n, pivots) == VAST_OUTCOME_DONE;
      for (gint k = 0; k < n; k++)
        signs[i] = pivots[k] == k + 1 ? signs[i] : -signs[i];
      if (signs[i] != 0 && n_columns > 0)
        VAST_LAPACK_CALL (&substitute, "N", &n, &n_columns, matrix, &n, pivots,
                          skip (call, arrays[2], i * n * n_columns), &n);
    }
}

static void
cholesky (const VastLibraryCall *call, guint8 *const *arrays)
{
  VastLapack lapack = vast_lapack_find (call->dtype, "potrf", "potrf");
  gint n = (gint) call->cholesky.side;
  gint32 *outcome = (gint32 *) arrays[0];

  FOR_EACH_MATRIX (i, call->cholesky.n_matrices, *outcome)
    *outcome = VAST_LAPACK_CALL (&lapack, "U", &n, skip (call, arrays[1], i * n * n), &n);
}

static void
qr (const VastLibraryCall *call, guint8 *const *arrays)
{
  g_auto (VastLapack) factor = vast_lapack_find (call->dtype, "geqrf", "geqrf");
  g_auto (VastLapack) expand = vast_lapack_find (call->dtype, "orgqr", "ungqr");
  gint m = (gint) call->qr.n_rows, n = (gint) call->qr.n_columns, k = MIN (m, n);
  gint width = (gint) call->qr.n_q_columns;
  gsize item_size = vast_dtype_get_size (call->dtype);
  g_autofree guint8 *scales = g_malloc_n (k, item_size);
  gint32 *outcome = (gint32 *) arrays[0];

  FOR_EACH_MATRIX (i, call->qr.n_matrices, *outcome)
    {
      guint8 *matrix = skip (call, arrays[1], i * m * n);

      *outcome = VAST_LAPACK_CALL (&factor, &m, &n, matrix, &m, scales, WORK (factor));
      if (*outcome != VAST_OUTCOME_DONE || width == 0)
        continue;

      guint8 *q = memcpy (skip (call, arrays[2], i * m * width), matrix, item_size * m * k);

      *outcome = VAST_LAPACK_CALL (&expand, &m, &width, &k, q, &m, scales, WORK (expand));
    }
}

static void
eigh (const VastLibraryCall *call, guint8 *const *arrays)
{
  g_auto (VastLapack) lapack = vast_lapack_find (call->dtype, "syevd", "heevd");
  gint n = (gint) call->eigh.side;
  gint32 *outcome = (gint32 *) arrays[0];

  if (call->eigh.has_vectors)
    vast_workspace_require (vast_dtype_is_complex (call->dtype) ? &lapack.reals : &lapack.numbers,
                            2.0 * n * n);
  FOR_EACH_MATRIX (i, call->eigh.n_matrices, *outcome)
    {
      guint8 *matrix = skip (call, arrays[1], i * n * n);

      *outcome = !is_finite (call, matrix, (gint64) n * n)
                     ? VAST_OUTCOME_NOT_FINITE
                     : VAST_LAPACK_CALL (&lapack, call->eigh.has_vectors ? "V" : "N", "L", &n,
                                         matrix, &n, skip_reals (call, arrays[2], i * n),
                                         WORK (lapack), IF_COMPLEX (call, &lapack.reals.data),
                                         IF_COMPLEX (call, &lapack.reals.length),
                                         &lapack.integers.data, &lapack.integers.length);
    }
}

/* For a real matrix, LAPACK gives the real parts of the eigenvalues and then the imaginary ones. A conjugate pair of
 * vectors takes two real columns, with the parts of the first vector. */
static void
make_complex (const VastLibraryCall *call, guint8 *values, guint8 *vectors, const guint8 *parts,
              const guint8 *columns)
{
  gint64 n = call->eig.side;

  for (gint64 j = 0; j < n; j++)
    {
      gdouble imaginary = read_real (call, parts, n + j);
      gint64 first = (j - (imaginary < 0)) * n;

      write_real (call, values, 2 * j, read_real (call, parts, j));
      write_real (call, values, 2 * j + 1, imaginary);
      for (gint64 k = 0; vectors != NULL && k < n; k++)
        {
          gdouble second = imaginary != 0 ? read_real (call, columns, first + n + k) : 0;

          write_real (call, vectors, 2 * (j * n + k), read_real (call, columns, first + k));
          write_real (call, vectors, 2 * (j * n + k) + 1, imaginary < 0 ? -second : second);
        }
    }
}

static void
eig (const VastLibraryCall *call, guint8 *const *arrays)
{
  g_auto (VastLapack) lapack = vast_lapack_find (call->dtype, "geev", "geev");
  gboolean is_real = !vast_dtype_is_complex (call->dtype), has_vectors = call->eig.has_vectors != 0;
  gint n = (gint) call->eig.side;
  gint64 size = (gint64) n * n;
  g_autofree guint8 *parts = g_malloc0_n (n, 2 * sizeof (gdouble));
  gint32 *outcome = (gint32 *) arrays[0];

  vast_workspace_require (&lapack.reals, 2.0 * n);
  FOR_EACH_MATRIX (i, call->eig.n_matrices, *outcome)
    {
      guint8 *matrix = skip (call, arrays[1], i * size);
      guint8 *values = skip_reals (call, arrays[2], 2 * i * n);
      guint8 *vectors = has_vectors ? skip_reals (call, arrays[3], 2 * i * size) : NULL;

      *outcome = !is_finite (call, matrix, size)
                     ? VAST_OUTCOME_NOT_FINITE
                     : VAST_LAPACK_CALL (&lapack, "N", has_vectors ? "V" : "N", &n, matrix, &n,
                                         is_real ? parts : values,
                                         IF_REAL (call, skip_reals (call, parts, n)), matrix, &n,
                                         has_vectors ? vectors : matrix, &n, WORK (lapack),
                                         IF_COMPLEX (call, &lapack.reals.data));
      if (*outcome != VAST_OUTCOME_DONE || !is_real)
        continue;
      if (has_vectors)
        memcpy (matrix, vectors, size * vast_dtype_get_size (call->dtype));
      make_complex (call, values, vectors, parts, matrix);
    }
}

static void
svd (const VastLibraryCall *call, guint8 *const *arrays)
{
  g_auto (VastLapack) lapack = vast_lapack_find (call->dtype, "gesdd", "gesdd");
  const VastSvd *p = &call->svd;
  gint m = (gint) p->n_rows, n = (gint) p->n_columns, k = MIN (m, n);
  gint n_left = p->is_full ? m : k, n_right = p->is_full ? n : k;
  const gchar *job = !p->has_vectors ? "N" : p->is_full ? "A" : "S";
  gint32 *outcome = (gint32 *) arrays[0];

  /* The least lengths are those of LAPACK's manual. */
  vast_workspace_require (&lapack.integers, 8.0 * k);
  if (vast_dtype_is_complex (call->dtype))
    vast_workspace_require (
        &lapack.reals,
        k * (p->has_vectors ? MAX (5.0 * k + 7, 2.0 * MAX (m, n) + 2.0 * k + 1) : 7));
  else if (p->has_vectors)
    vast_workspace_require (&lapack.numbers, 4.0 * k * k);
  FOR_EACH_MATRIX (i, p->n_matrices, *outcome)
    {
      guint8 *matrix = skip (call, arrays[1], i * m * n);
      guint8 *left = p->has_vectors ? skip (call, arrays[3], i * m * n_left) : matrix;
      guint8 *right = p->has_vectors ? skip (call, arrays[4], i * n_right * n) : matrix;

      *outcome = !is_finite (call, matrix, (gint64) m * n)
                     ? VAST_OUTCOME_NOT_FINITE
                     : VAST_LAPACK_CALL (
                         &lapack, job, &m, &n, matrix, &m, skip_reals (call, arrays[2], i * k),
                         left, &m, right, &n_right, WORK (lapack),
                         IF_COMPLEX (call, &lapack.reals.data), &lapack.integers.data);
    }
}

static void
lstsq (const VastLibraryCall *call, guint8 *const *arrays)
{
  g_auto (VastLapack) lapack = vast_lapack_find (call->dtype, "gelsd", "gelsd");
  gint m = (gint) call->lstsq.n_rows, n = (gint) call->lstsq.n_columns, height = MAX (m, n);
  gint width = (gint) call->lstsq.n_right_sides;
  gint32 *outcome = (gint32 *) arrays[0], *ranks = (gint32 *) arrays[4];
  gdouble tolerance;

  write_real (call, &tolerance, 0, call->lstsq.tolerance);
  FOR_EACH_MATRIX (i, call->lstsq.n_matrices, *outcome)
    {
      guint8 *matrix = skip (call, arrays[1], i * m * n);
      guint8 *right = skip (call, arrays[2], i * height * width);

      *outcome =
          !is_finite (call, matrix, (gint64) m * n)
              ? VAST_OUTCOME_NOT_FINITE
              : VAST_LAPACK_CALL (&lapack, &m, &n, &width, matrix, &m, right, &height,
                                  skip_reals (call, arrays[3], i * MIN (m, n)), &tolerance,
                                  &ranks[i], WORK (lapack), IF_COMPLEX (call, &lapack.reals.data),
                                  &lapack.integers.data);
    }
}

const VastHostFunction vast_host_eliminate = { vast_lapack_load, eliminate };
const VastHostFunction vast_host_cholesky = { vast_lapack_load, cholesky };
const VastHostFunction vast_host_qr = { vast_lapack_load, qr };
const VastHostFunction vast_host_eigh = { vast_lapack_load, eigh };
const VastHostFunction vast_host_eig = { vast_lapack_load, eig };
const VastHostFunction vast_host_svd = { vast_lapack_load, svd };
const VastHostFunction vast_host_lstsq = { vast_lapack_load, lstsq };
