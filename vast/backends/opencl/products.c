/* Library calls. A CPU device runs the host's libraries as native kernels, in the order of its queue. Any
 * other device has only CLBlast's matrix product. */

#include "vast/backends/host/host-private.h"
#include "vast/backends/opencl/opencl-private.h"

#include <dlfcn.h>

#define STACK(name) cl_mem name, gsize name##_offset, gsize name##_pitch, gsize name##_stride
#define MATRIX(name) cl_mem name, gsize name##_offset, gsize name##_pitch
#define GEMM(type, OPERAND, ...)                                                            \
  (gint order, gint transposes_a, gint transposes_b, gsize m, gsize n, gsize k, type alpha, \
   OPERAND (a), OPERAND (b), type beta, OPERAND (c), __VA_ARGS__, cl_event * event)

static cl_int (*sgemm) GEMM (gfloat, MATRIX, cl_command_queue *queue);
static cl_int (*dgemm) GEMM (gdouble, MATRIX, cl_command_queue *queue);
static cl_int (*sgemm_stack) GEMM (gfloat, STACK, gsize n_matrices, cl_command_queue *queue);
static cl_int (*dgemm_stack) GEMM (gdouble, STACK, gsize n_matrices, cl_command_queue *queue);

/* Linking it can hide a platform, so it is loaded after discovery. */
static gboolean
load_clblast (void)
{
  static gsize has_tried;

  if (g_once_init_enter (&has_tried))
    {
      gpointer library = vast_library_open ((const gchar *[]){ "libclblast.so.1", NULL },
                                            "CLBlastDgemmStridedBatched");

      if (library != NULL)
        {
          sgemm = dlsym (library, "CLBlastSgemm");
          dgemm = dlsym (library, "CLBlastDgemm");
          sgemm_stack = dlsym (library, "CLBlastSgemmStridedBatched");
          dgemm_stack = dlsym (library, "CLBlastDgemmStridedBatched");
        }
      g_once_init_leave (&has_tried, TRUE);
    }
  return sgemm != NULL;
}

static gboolean
is_the_host (const VastClDevice *device)
{
  return !device->info.is_gpu && device->info.shares_host_memory;
}

const gchar *
vast_cl_find_library (gpointer native, VastLibraryFunction function, VastDType dtype)
{
  const VastClDevice *device = native;

  if (is_the_host (device))
    return device->runs_native_kernels ? vast_host_find_library (NULL, function, dtype) : NULL;
  return function == VAST_LIBRARY_MATMUL && vast_dtype_is_float (dtype) && load_clblast ()
             ? "CLBlast"
             : NULL;
}

typedef struct
{
  VastHostCall *call; /* a reference */
  gint index;
  gpointer buffer; /* the driver replaces the handle by its address */
} NativeStep;

static void CL_CALLBACK
run_natively (gpointer data)
{
  const NativeStep *step = data;

  step->call->buffers[step->index] = step->buffer;
  if (step->index == 0)
    vast_host_call_run (step->call);
  g_atomic_rc_box_release (step->call);
}

/* PoCL 3 mixes up the buffers of a native kernel that has several, so each gets its own. The last makes the call. */
static cl_int
enqueue_native (cl_command_queue queue, const VastCommand *command, cl_uint n_after,
                const cl_event *after, cl_event *event)
{
  VastHostCall described = vast_host_call_of (command);
  VastHostCall *call = g_atomic_rc_box_dup (sizeof described, &described);
  cl_int status = CL_SUCCESS;

  for (gint i = (gint) command->n_arguments - 1; i >= 0 && status == CL_SUCCESS; i--)
    {
      const VastBuffer *buffer = command->arguments[i].buffer;
      cl_mem handle = (buffer->whole != NULL ? buffer->whole : buffer)->handle;
      NativeStep step = { g_atomic_rc_box_acquire (call), i, handle };

      call->offsets[i] += buffer->origin;
      status = vast_cl.clEnqueueNativeKernel (queue, run_natively, &step, sizeof step, 1, &handle,
                                              (gconstpointer[]){ &step.buffer }, n_after, after,
                                              i == 0 ? event : NULL);
      if (status != CL_SUCCESS)
        g_atomic_rc_box_release (call);
    }
  g_atomic_rc_box_release (call);
  return status;
}

#define ONE(i) at[i], offsets[i], p->pitches[i]
#define EACH(i) ONE (i), p->matrix_strides[i]
#define MULTIPLY(function, OPERAND, ...)                                                           \
  function (VAST_BLAS_ROW_MAJOR, VAST_BLAS_TRANSPOSITION (p->is_transposed[1]),                    \
            VAST_BLAS_TRANSPOSITION (p->is_transposed[2]), p->n_rows, p->n_columns, p->n_terms, 1, \
            OPERAND (1), OPERAND (2), 0, OPERAND (0), __VA_ARGS__, NULL)

static cl_int
enqueue_product (cl_command_queue queue, const VastCommand *command)
{
  const VastMatmul *p = &command->library->matmul;
  VastDType dtype = command->library->dtype;
  cl_mem at[3];
  gsize offsets[3];

  for (gint i = 0; i < 3; i++)
    {
      at[i] = command->arguments[i].buffer->handle;
      offsets[i] = command->arguments[i].offset / vast_dtype_get_size (dtype);
    }
  if (p->n_matrices == 1)
    return dtype == VAST_DTYPE_FLOAT32 ? MULTIPLY (sgemm, ONE, &queue)
                                       : MULTIPLY (dgemm, ONE, &queue);
  return dtype == VAST_DTYPE_FLOAT32 ? MULTIPLY (sgemm_stack, EACH, p->n_matrices, &queue)
                                     : MULTIPLY (dgemm_stack, EACH, p->n_matrices, &queue);
}

cl_int
vast_cl_call_library (const VastClDevice *device, cl_command_queue queue,
                      const VastCommand *command, cl_uint n_after, const cl_event *after,
                      cl_event *event)
{
  if (is_the_host (device))
    return enqueue_native (queue, command, n_after, after, event);

  cl_int status =
      n_after > 0 ? vast_cl.clEnqueueBarrierWithWaitList (queue, n_after, after, NULL) : CL_SUCCESS;
  VastSignalHandlers handlers;

  vast_signal_handlers_save (&handlers);
  if (status == CL_SUCCESS)
    status = enqueue_product (queue, command);
  vast_signal_handlers_restore (&handlers);
  return status == CL_SUCCESS && event != NULL
             ? vast_cl.clEnqueueMarkerWithWaitList (queue, 0, NULL, event)
             : status;
}
