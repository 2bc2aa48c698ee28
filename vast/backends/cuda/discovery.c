#include "vast/backends/cuda/cuda-private.h"
#include "vast/backends/cuda/dialect-private.h"

#define MAX_PARAMETER_BYTES 4096
/* That of the widest access, which is all that a kernel can ask of a pointer. */
#define ALIGNMENT 16

static gint
query (gint id, gint attribute)
{
  gint value = 0;

  vast_cuda.cuDeviceGetAttribute (&value, attribute, id);
  return value;
}

static gint
query_architecture (gint ordinal)
{
  gint id = 0;

  vast_cuda.cuDeviceGet (&id, ordinal);
  return 10 * query (id, VAST_CUDA_DEVICE_MAJOR) + query (id, VAST_CUDA_DEVICE_MINOR);
}

static gchar *
explain_problem (const VastCudaDevice *device, gint own)
{
  gint major = 0, minor = 0;

  vast_cuda.nvrtcVersion (&major, &minor);
  if (CHAR_MIN == 0)
    return g_strdup ("NVRTC gives char no sign on this kind of host, and Vast's kernels need one");
  if (device->architecture > 0)
    return NULL;
  return g_strdup_printf ("NVRTC %d.%d cannot compile for compute capability %d.%d; install an "
                          "earlier NVRTC",
                          major, minor, own / 10, own % 10);
}

static VastDeviceInfo
describe (const VastCudaDevice *device)
{
  g_autofree gchar *dialect = vast_cuda_identify_dialect ();
  gchar name[256] = "";
  gint major = 0, minor = 0;
  gsize memory_size = 0;

  vast_cuda.cuDeviceGetName (name, sizeof name - 1, device->id);
  vast_cuda.cuDeviceTotalMem (&memory_size, device->id);
  vast_cuda.nvrtcVersion (&major, &minor);
  return (VastDeviceInfo){
    .name = g_utf8_make_valid (name, -1),
    .driver =
        g_strdup_printf ("NVRTC %d.%d for %d, %s", major, minor, device->architecture, dialect),
    .is_gpu = TRUE,
    .memory_size = memory_size,
    .max_allocation = memory_size,
    .local_memory_size = query (device->id, VAST_CUDA_DEVICE_SHARED_MEMORY),
    .alignment = ALIGNMENT,
    .target = { .n_workers = MAX (query (device->id, VAST_CUDA_DEVICE_MULTIPROCESSORS), 1)
                             * VAST_ITEMS_PER_UNIT,
                .group_size = VAST_GRID_GROUP_SIZE,
                .max_parameters = MAX_PARAMETER_BYTES,
                .has_float64 = TRUE,
                .is_grid = TRUE },
  };
}

static gboolean
count_devices (gint *count, GError **error)
{
  if (!vast_cuda_load_driver (error))
    return FALSE;

  gint status = vast_cuda.cuInit (0);

  if (status == 0)
    status = vast_cuda.cuDeviceGetCount (count);
  if (status == VAST_CUDA_NO_DEVICE || (status == 0 && *count == 0))
    return vast_fail (error, VAST_ERROR_NO_DEVICE, "the NVIDIA driver sees no GPU");
  return vast_cuda_check (status, "start the driver", error);
}

/* A card that cannot compile keeps its number, and says why when it is given a kernel. */
gboolean
vast_cuda_discover (VastFoundDeviceFunc found, gpointer data, GError **error)
{
  gint count = 0, oldest = G_MAXINT;

  if (!count_devices (&count, error))
    return FALSE;
  for (gint ordinal = 0; ordinal < count; ordinal++)
    oldest = MIN (oldest, query_architecture (ordinal));
  if (!vast_cuda_load_compiler (oldest, error))
    return FALSE;
  for (gint ordinal = 0; ordinal < count; ordinal++)
    {
      VastCudaDevice *device = g_new0 (VastCudaDevice, 1);
      gint own = query_architecture (ordinal);

      vast_cuda.cuDeviceGet (&device->id, ordinal);
      device->architecture = vast_cuda_choose_architecture (own);
      device->takes_ptx = device->architecture != own;

      VastDeviceInfo info = describe (device);

      device->problem = info.problem = explain_problem (device, own);
      found (device, &info, data);
    }
  return TRUE;
}

/* The context is retained on first use, since it takes memory on the card. */
VastCudaScope *
vast_cuda_enter (VastCudaDevice *device, GError **error)
{
  if (g_atomic_pointer_get (&device->context) == NULL)
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->context_lock);
      gpointer context = device->context;
      gint status = context == NULL ? vast_cuda.cuDevicePrimaryCtxRetain (&context, device->id) : 0;

      if (!vast_cuda_check (status, "create a context", error))
        {
          /* No allocator can make room for it, so none must take this for a lack of its own memory. */
          if (error != NULL && *error != NULL)
            (*error)->code = VAST_ERROR_DEVICE;
          return NULL;
        }
      g_atomic_pointer_set (&device->context, context);
    }
  return vast_cuda_check (vast_cuda.cuCtxPushCurrent (device->context), "enter its context", error)
             ? device
             : NULL;
}

void
vast_cuda_leave (VastCudaScope *scope)
{
  gpointer context;

  vast_cuda.cuCtxPopCurrent (&context);
}
