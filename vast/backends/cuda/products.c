/* Matrix products by cuBLAS. Its matrices are column-major, so it is asked for the transpose of the product. */

#include "vast/backends/cuda/cuda-private.h"
#include "vast/core/debug-private.h"

#include <dlfcn.h>

typedef gint (*Gemm) (gpointer handle, gint transposes_a, gint transposes_b, gint m, gint n, gint k,
                      gconstpointer alpha, VastCudaAddress a, gint a_pitch, gint64 a_distance,
                      VastCudaAddress b, gint b_pitch, gint64 b_distance, gconstpointer beta,
                      VastCudaAddress c, gint c_pitch, gint64 c_distance, gint count);

static gint (*create) (gpointer *handle);
static gint (*set_stream) (gpointer handle, gpointer stream);
static Gemm sgemm, dgemm;

static gboolean
load (void)
{
  static gsize has_tried;

  if (g_once_init_enter (&has_tried))
    {
      gpointer library =
          vast_debug_is_on (VAST_DEBUG_NO_BLAS) ? NULL : vast_cuda_open_library ("libcublas", "");

      if (library != NULL)
        {
          create = dlsym (library, "cublasCreate_v2");
          set_stream = dlsym (library, "cublasSetStream_v2");
          sgemm = dlsym (library, "cublasSgemmStridedBatched");
          dgemm = dlsym (library, "cublasDgemmStridedBatched");
        }
      g_once_init_leave (&has_tried, TRUE);
    }
  return create != NULL && set_stream != NULL && sgemm != NULL && dgemm != NULL;
}

const gchar *
vast_cuda_find_library (gpointer native, VastLibraryFunction function, VastDType dtype)
{
  if (function != VAST_LIBRARY_MATMUL || !vast_dtype_is_float (dtype))
    return NULL;

  VastCudaDevice *device = native;
  g_autoptr (VastCudaScope) scope = load () ? vast_cuda_enter (device, NULL) : NULL;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->context_lock);

  if (scope != NULL && device->blas == NULL && create (&device->blas) != 0)
    device->blas = NULL;
  return device->blas != NULL ? "cuBLAS" : NULL;
}

gboolean
vast_cuda_call_library (const VastCudaDevice *device, gpointer stream, const VastCommand *command,
                        GError **error)
{
  static const gfloat singles[] = { 1, 0 };
  static const gdouble doubles[] = { 1, 0 };
  const VastMatmul *p = &command->library->matmul;
  gboolean is_single = command->library->dtype == VAST_DTYPE_FLOAT32;
  gint status = set_stream (device->blas, stream);
  VastCudaAddress at[3];

  for (gint i = 0; i < 3; i++)
    at[i] = vast_cuda_locate (command->arguments[i].buffer, command->arguments[i].offset);
  if (status == 0)
    status = (is_single ? sgemm : dgemm) (
        device->blas, p->is_transposed[2], p->is_transposed[1], (gint) p->n_columns,
        (gint) p->n_rows, (gint) p->n_terms, is_single ? (gconstpointer) singles : doubles, at[2],
        (gint) p->pitches[2], p->matrix_strides[2], at[1], (gint) p->pitches[1],
        p->matrix_strides[1], is_single ? (gconstpointer) (singles + 1) : doubles + 1, at[0],
        (gint) p->pitches[0], p->matrix_strides[0], (gint) p->n_matrices);
  return status == 0
         || vast_fail (error, VAST_ERROR_DEVICE, "cuBLAS failed to multiply matrices: status %d",
                       status);
}
