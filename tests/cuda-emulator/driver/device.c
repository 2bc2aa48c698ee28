/* Initialisation, and the properties of the devices. */

#include "driver/driver.h"
#include "ptx/program.h"

static const guint architectures[N_DEVICES] = { 75, 90 };

static const struct
{
  CUdevice_attribute attribute;
  int values[N_DEVICES];
} attributes[] = {
  { CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, { 7, 9 } },
  { CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, { 5, 0 } },
  { CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, { 4, 4 } },
  { CU_DEVICE_ATTRIBUTE_WARP_SIZE, { WARP_SIZE, WARP_SIZE } },
  { CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, { MAX_BLOCK_THREADS, MAX_BLOCK_THREADS } },
  { CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, { 1024, 2048 } },
  { CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, { 16, 32 } },
  { CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, { 1024, 1024 } },
  { CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, { 1024, 1024 } },
  { CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, { 64, 64 } },
  { CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, { G_MAXINT32, G_MAXINT32 } },
  { CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, { 65535, 65535 } },
  { CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, { 65535, 65535 } },
  { CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, { MAX_SHARED_SIZE, MAX_SHARED_SIZE } },
  { CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, { MAX_SHARED_SIZE, MAX_SHARED_SIZE } },
  { CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, { 65536, 233472 } },
  { CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, { 65536, 65536 } },
  { CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, { 65536, 65536 } },
  { CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, { 65536, 65536 } },
  { CU_DEVICE_ATTRIBUTE_MAX_PITCH, { G_MAXINT32, G_MAXINT32 } },
  { CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, { 512, 512 } },
  { CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, { 4 << 20, 50 << 20 } },
  { CU_DEVICE_ATTRIBUTE_CLOCK_RATE, { 1000000, 1000000 } },
  { CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, { 1000000, 1000000 } },
  { CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, { 256, 256 } },
  { CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, { 32, 2 } },
  { CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, { 1, 2 } },
  { CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, { 2, 2 } },
  { CU_DEVICE_ATTRIBUTE_GPU_OVERLAP, { TRUE, TRUE } },
  { CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS, { TRUE, TRUE } },
  { CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, { TRUE, TRUE } },
  { CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, { TRUE, TRUE } },
};

/* The model behind each ordinal. */
static guint models[N_DEVICES];
static int n_visible;

/* The list ends at the first entry that names no further device. */
static void
find_visible_devices (void)
{
  const char *list = g_getenv ("CUDA_VISIBLE_DEVICES");
  g_auto (GStrv) entries = g_strsplit (list != NULL ? list : "0,1", ",", -1);
  guint64 model = 0;

  while (n_visible < N_DEVICES && entries[n_visible] != NULL
         && g_ascii_string_to_unsigned (entries[n_visible], 10, 0, N_DEVICES - 1, &model, NULL)
         && (n_visible == 0 || model != models[0]))
    models[n_visible++] = model;
}

gboolean
device_check (Call *call, CUdevice device)
{
  if (device >= 0 && device < n_visible)
    return TRUE;
  call_refuse (call, CUDA_ERROR_INVALID_DEVICE, "there is no device %d", device);
  return FALSE;
}

guint
device_get_architecture (CUdevice device)
{
  return architectures[models[device]];
}

CUresult
cuInit (unsigned int flags)
{
  BEGIN_CALL (NEEDS_NOTHING);

  if (flags != 0)
    return call_refuse (&call, CUDA_ERROR_INVALID_VALUE, "the flags are not 0");
  if (n_visible == 0)
    find_visible_devices ();
  if (n_visible == 0)
    return CUDA_ERROR_NO_DEVICE;
  driver_set_initialized ();
  return CUDA_SUCCESS;
}

CUresult
cuDriverGetVersion (int *version)
{
  BEGIN_CALL (NEEDS_NOTHING);

  if (version == NULL)
    return call_refuse_null (&call);
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetCount (int *count)
{
  BEGIN_CALL (NEEDS_DRIVER);

  if (count == NULL)
    return call_refuse_null (&call);
  *count = n_visible;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGet (CUdevice *device, int ordinal)
{
  BEGIN_CALL (NEEDS_DRIVER);

  if (device == NULL)
    return call_refuse_null (&call);
  if (device_check (&call, ordinal))
    *device = ordinal;
  return call.result;
}

CUresult
cuDeviceGetName (char *name, int length, CUdevice device)
{
  BEGIN_CALL (NEEDS_DRIVER);

  if (name == NULL || length <= 0)
    return call_refuse (&call, CUDA_ERROR_INVALID_VALUE, "there is no room for the name");
  if (device_check (&call, device))
    g_snprintf (name, length, "emulated sm_%u GPU", device_get_architecture (device));
  return call.result;
}

/* Any other feature reads as absent. */
CUresult
cuDeviceGetAttribute (int *value, CUdevice_attribute attribute, CUdevice device)
{
  BEGIN_CALL (NEEDS_DRIVER);

  if (value == NULL)
    return call_refuse_null (&call);
  if (attribute < 1 || attribute >= CU_DEVICE_ATTRIBUTE_MAX)
    return call_refuse (&call, CUDA_ERROR_INVALID_VALUE, "there is no attribute %d", attribute);
  if (!device_check (&call, device))
    return call.result;

  *value = 0;
  for (guint i = 0; i < G_N_ELEMENTS (attributes); i++)
    if (attributes[i].attribute == attribute)
      *value = attributes[i].values[models[device]];
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR && g_getenv ("CUDA_EMULATOR_VOLTA"))
    *value = 0;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceTotalMem (size_t *size, CUdevice device)
{
  BEGIN_CALL (NEEDS_DRIVER);

  if (size == NULL)
    return call_refuse_null (&call);
  if (device_check (&call, device))
    *size = DEVICE_MEMORY_SIZE;
  return call.result;
}
