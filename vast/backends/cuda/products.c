/* Matrix products by cuBLAS. Its matrices are column-major, so it is asked for the transpose of the product. */

#include "vast/backends/cuda/cuda-private.h"
#include "vast/core/debug-private.h"

#include <dlfcn.h>

#define OUT_OF_MEMORY 3

typedef gint (*Gemm) (gpointer handle, gint transposes_a, gint transposes_b, gint m, gint n, gint k,
                      gconstpointer alpha, VastCudaAddress a, gint a_pitch, gint64 a_distance,
                      VastCudaAddress b, gint b_pitch, gint64 b_distance, gconstpointer beta,
                      VastCudaAddress c, gint c_pitch, gint64 c_distance, gint count);

static gint (*create) (gpointer *handle);
static gint (*destroy) (gpointer handle);
static gint (*set_stream) (gpointer handle, gpointer stream);
static Gemm sgemm, dgemm;

static gboolean
load (void)
{
  static gsize has_tried;

  if (g_once_init_enter (&has_tried))
    {
      gpointer library = vast_debug_is_on (VAST_DEBUG_NO_BLAS)
                             ? NULL
                             : vast_cuda_open_library ("libcublas", "", NULL, NULL);

      if (library != NULL)
        {
          create = dlsym (library, "cublasCreate_v2");
          destroy = dlsym (library, "cublasDestroy_v2");
          set_stream = dlsym (library, "cublasSetStream_v2");
          sgemm = dlsym (library, "cublasSgemmStridedBatched");
          dgemm = dlsym (library, "cublasDgemmStridedBatched");
        }
      g_once_init_leave (&has_tried, TRUE);
    }
  return create != NULL && destroy != NULL && set_stream != NULL && sgemm != NULL && dgemm != NULL;
}

const gchar *
vast_cuda_find_library (gpointer native, VastLibraryFunction function, VastDType dtype)
{
  return function == VAST_LIBRARY_MATMUL && vast_dtype_is_float (dtype) && load () ? "cuBLAS"
                                                                                   : NULL;
}

void
vast_cuda_release_libraries (VastCudaObject *stream)
{
  if (stream->blas != NULL)
    destroy (g_steal_pointer (&stream->blas));
}

/* Streams that shared a handle would share its workspace, and wait for each other. */
static gint
prepare (VastCudaObject *stream)
{
  gpointer handle = NULL;
  gint status = stream->blas != NULL ? 0 : create (&handle);

  if (status != 0 || stream->blas != NULL)
    return status;
  stream->blas = handle;
  if ((status = set_stream (handle, stream->handle)) != 0)
    vast_cuda_release_libraries (stream);
  return status;
}

gboolean
vast_cuda_call_library (VastCudaObject *stream, const VastCommand *command, GError **error)
{
  static const gfloat singles[] = { 1, 0 };
  static const gdouble doubles[] = { 1, 0 };
  const VastMatmul *p = &command->library->matmul;
  gboolean is_single = command->library->dtype == VAST_DTYPE_FLOAT32;
  gint status = prepare (stream);
  VastCudaAddress at[3];

  for (gint i = 0; i < 3; i++)
    at[i] = vast_cuda_locate (command->arguments[i].buffer, command->arguments[i].offset);
  if (status == 0)
    status = (is_single ? sgemm : dgemm) (
        stream->blas, (gint) p->is_transposed[2], (gint) p->is_transposed[1], (gint) p->n_columns,
        (gint) p->n_rows, (gint) p->n_terms, is_single ? (gconstpointer) singles : doubles, at[2],
        (gint) p->pitches[2], p->matrix_strides[2], at[1], (gint) p->pitches[1],
        p->matrix_strides[1], is_single ? (gconstpointer) (singles + 1) : doubles + 1, at[0],
        (gint) p->pitches[0], p->matrix_strides[0], (gint) p->n_matrices);
  return status == 0
         || vast_fail (error, status == OUT_OF_MEMORY ? VAST_ERROR_NO_MEMORY : VAST_ERROR_DEVICE,
                       "cuBLAS failed to multiply matrices: status %d", status);
}
