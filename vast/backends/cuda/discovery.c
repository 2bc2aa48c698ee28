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

/* The latest that NVRTC knows and that is no later than @own, or 0. */
static gint
choose_architecture (gint own)
{
  gint count = 0, best = 0;

  vast_cuda.nvrtcGetNumSupportedArchs (&count);

  g_autofree gint *known = g_new0 (gint, count + 1);

  vast_cuda.nvrtcGetSupportedArchs (known);
  for (gint i = 0; i < count; i++)
    if (known[i] <= own)
      best = MAX (best, known[i]);
  return best;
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

/* A card that is too old for NVRTC keeps its number, and says so when it is given a kernel. */
gboolean
vast_cuda_discover (VastFoundDeviceFunc found, gpointer data, GError **error)
{
  gint count = 0;

  if (!count_devices (&count, error) || !vast_cuda_load_compiler (error))
    return FALSE;
  for (gint ordinal = 0; ordinal < count; ordinal++)
    {
      VastCudaDevice *device = g_new0 (VastCudaDevice, 1);

      vast_cuda.cuDeviceGet (&device->id, ordinal);

      gint own = 10 * query (device->id, VAST_CUDA_DEVICE_MAJOR)
                 + query (device->id, VAST_CUDA_DEVICE_MINOR);

      device->architecture = choose_architecture (own);
      device->takes_ptx = device->architecture != own;

      VastDeviceInfo info = describe (device);

      info.is_gpu = device->architecture > 0;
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
