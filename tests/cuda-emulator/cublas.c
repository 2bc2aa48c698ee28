/* A libcublas that multiplies on the host, in the order of its stream and through the emulated driver. */

#pragma GCC visibility push(default)
#include <cublas_v2.h>
#include <cuda.h>
#pragma GCC visibility pop

#include <glib.h>

struct cublasContext
{
  CUcontext context;
  CUstream stream;
};

/* A stack of column-major matrices, as it is stored. */
typedef struct
{
  CUdeviceptr address;
  int n_rows;
  int n_columns;
  int pitch;
  long long distance;
  gboolean is_transposed;
} Matrix;

cublasStatus_t
cublasCreate (cublasHandle_t *handle)
{
  CUcontext context = NULL;

  if (cuCtxGetCurrent (&context) != CUDA_SUCCESS || context == NULL)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = g_new0 (struct cublasContext, 1);
  (*handle)->context = context;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t
cublasDestroy (cublasHandle_t handle)
{
  g_free (handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t
cublasSetStream (cublasHandle_t handle, cudaStream_t stream)
{
  /* The real one allows that, but the streams then share a workspace. */
  if (handle->stream != NULL && handle->stream != stream)
    return CUBLAS_STATUS_INVALID_VALUE;
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

static Matrix
describe (gconstpointer address, cublasOperation_t operation, int n_rows, int n_columns, int pitch,
          long long distance)
{
  gboolean is_transposed = operation != CUBLAS_OP_N;

  return (Matrix){ (guintptr) address,
                   is_transposed ? n_columns : n_rows,
                   is_transposed ? n_rows : n_columns,
                   pitch,
                   distance,
                   is_transposed };
}

static gsize
measure (const Matrix *self, gsize item_size)
{
  return ((gsize) (self->n_columns - 1) * self->pitch + self->n_rows) * item_size;
}

static gdouble
read_element (const Matrix *self, gconstpointer data, gsize item_size, int row, int column)
{
  gsize index =
      self->is_transposed ? column + (gsize) row * self->pitch : row + (gsize) column * self->pitch;

  return item_size == sizeof (gfloat) ? ((const gfloat *) data)[index]
                                      : ((const gdouble *) data)[index];
}

static gboolean
multiply_one (CUstream stream, const Matrix *matrices, int index, gsize item_size, int n_terms)
{
  g_autoptr (GPtrArray) copies = g_ptr_array_new_with_free_func (g_free);
  CUdeviceptr address = 0;

  for (const Matrix *own = matrices; own < matrices + 3; own++)
    {
      address = own->address + index * own->distance * item_size;
      g_ptr_array_add (copies, g_malloc (measure (own, item_size)));
      if (own->pitch < own->n_rows
          || cuMemcpyDtoHAsync (copies->pdata[own - matrices], address, measure (own, item_size),
                                stream)
                 != CUDA_SUCCESS)
        return FALSE;
    }
  for (int i = 0; i < matrices[2].n_rows * matrices[2].n_columns; i++)
    {
      int row = i % matrices[2].n_rows, column = i / matrices[2].n_rows;
      gdouble sum = 0;

      for (int term = 0; term < n_terms; term++)
        sum += read_element (matrices, copies->pdata[0], item_size, row, term)
               * read_element (matrices + 1, copies->pdata[1], item_size, term, column);
      if (item_size == sizeof (gfloat))
        ((gfloat *) copies->pdata[2])[row + column * matrices[2].pitch] = (gfloat) sum;
      else
        ((gdouble *) copies->pdata[2])[row + column * matrices[2].pitch] = sum;
    }
  return cuMemcpyHtoDAsync (address, copies->pdata[2], measure (matrices + 2, item_size), stream)
         == CUDA_SUCCESS;
}

static cublasStatus_t
multiply (cublasHandle_t handle, const Matrix *matrices, int count, gsize item_size, int n_terms,
          gboolean is_plain)
{
  CUcontext context = NULL;

  if (!is_plain)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  if (cuCtxGetCurrent (&context) != CUDA_SUCCESS || context != handle->context)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  for (int i = 0; i < count; i++)
    if (!multiply_one (handle->stream, matrices, i, item_size, n_terms))
      return CUBLAS_STATUS_INVALID_VALUE;
  return CUBLAS_STATUS_SUCCESS;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type. */
#define DEFINE_GEMM(name, type)                                                                   \
  cublasStatus_t name (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, \
                       int m, int n, int k, const type *alpha, const type *A, int lda,            \
                       long long strideA, const type *B, int ldb, long long strideB,              \
                       const type *beta, type *C, int ldc, long long strideC, int batchCount)     \
  {                                                                                               \
    const Matrix matrices[] = { describe (A, transa, m, k, lda, strideA),                         \
                                describe (B, transb, k, n, ldb, strideB),                         \
                                describe (C, CUBLAS_OP_N, m, n, ldc, strideC) };                  \
    return multiply (handle, matrices, batchCount, sizeof (type), k, *alpha == 1 && *beta == 0);  \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_GEMM (cublasSgemmStridedBatched, float)
DEFINE_GEMM (cublasDgemmStridedBatched, double)
