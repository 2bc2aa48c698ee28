#include "vast/backends/opencl/opencl-private.h"
#include "vast/core/debug-private.h"

#define MAX_PLATFORMS 16
#define MAX_DEVICES 64

/* Warnings would go to the application's stderr. */
#define BUILD_OPTIONS "-w -cl-std=CL1.2"
#define EXACT_ARITHMETIC (CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)

static gchar *
query_text (cl_device_id id, cl_device_info what)
{
  gchar text[1024] = "";

  vast_cl.clGetDeviceInfo (id, what, sizeof text - 1, text, NULL);
  return g_utf8_make_valid (g_strstrip (text), -1);
}

/* Narrower answers fill the low bytes, since the host is little-endian. */
static guint64
query_number (cl_device_id id, cl_device_info what)
{
  guint64 number = 0;

  vast_cl.clGetDeviceInfo (id, what, sizeof number, &number, NULL);
  return number;
}

static gboolean
is_usable (cl_device_id id)
{
  g_autofree gchar *version = query_text (id, CL_DEVICE_VERSION);

  return query_number (id, CL_DEVICE_AVAILABLE) && query_number (id, CL_DEVICE_COMPILER_AVAILABLE)
         && query_number (id, CL_DEVICE_ENDIAN_LITTLE) && strcmp (version, "OpenCL 1.2") >= 0;
}

static VastTarget
describe_target (cl_device_id id, gboolean is_gpu)
{
  const gchar *schedule = g_getenv ("VAST_SCHEDULE");
  gboolean is_grid =
      g_strcmp0 (schedule, "grid") == 0 || (is_gpu && g_strcmp0 (schedule, "vector") != 0);
  gint n_units = (gint) MAX (query_number (id, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
  guint64 largest_group =
      CLAMP (query_number (id, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1, VAST_GRID_GROUP_SIZE);

  return (VastTarget){
    .vector_bytes =
        (gint) (query_number (id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) * sizeof (cl_float)),
    .n_workers = n_units * (is_grid ? VAST_ITEMS_PER_UNIT : 1),
    .group_size = is_grid ? 1 << (g_bit_storage (largest_group) - 1) : 1,
    .max_parameters = query_number (id, CL_DEVICE_MAX_PARAMETER_SIZE),
    .has_float64 = query_number (id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
    .is_grid = is_grid,
  };
}

VastClDevice *
vast_cl_device_new (cl_device_id id)
{
  VastClDevice *device = g_new0 (VastClDevice, 1);
  gboolean is_gpu = (query_number (id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) == 0;
  g_autofree gchar *version = query_text (id, CL_DEVICE_VERSION);
  g_autofree gchar *driver = query_text (id, CL_DRIVER_VERSION);

  device->id = id;
  device->is_pocl = !is_gpu && strstr (version, "PoCL") != NULL;
  device->runs_native_kernels =
      (query_number (id, CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL) != 0;
  device->build_options =
      query_number (id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
          ? BUILD_OPTIONS " -cl-fp32-correctly-rounded-divide-sqrt"
          : BUILD_OPTIONS;
  device->info = (VastDeviceInfo){
    .name = query_text (id, CL_DEVICE_NAME),
    .driver = g_strjoin (" ", version, driver, device->build_options, NULL),
    .is_gpu = is_gpu,
    .limits_groups = is_gpu,
    .shares_host_memory =
        query_number (id, CL_DEVICE_HOST_UNIFIED_MEMORY) && !vast_debug_is_on (VAST_DEBUG_DISCRETE),
    .memory_size = query_number (id, CL_DEVICE_GLOBAL_MEM_SIZE),
    .max_allocation = query_number (id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
    .local_memory_size = query_number (id, CL_DEVICE_LOCAL_MEM_SIZE),
    .alignment = MAX (query_number (id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 1),
    .target = describe_target (id, is_gpu),
    .rounds_as_host =
        (query_number (id, CL_DEVICE_SINGLE_FP_CONFIG) & EXACT_ARITHMETIC) == EXACT_ARITHMETIC,
  };
  device->info.has_two_tiers =
      !is_gpu && device->info.shares_host_memory && !device->info.target.is_grid;
  return device;
}

static guint
report_devices (cl_platform_id platform, VastFoundDeviceFunc found, gpointer data)
{
  cl_device_id ids[MAX_DEVICES];
  cl_uint n_ids = 0;
  guint n_found = 0;

  if (vast_cl.clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &n_ids) != CL_SUCCESS)
    return 0;
  for (guint i = 0; i < MIN (n_ids, MAX_DEVICES); i++)
    if (is_usable (ids[i]))
      {
        VastClDevice *device = vast_cl_device_new (ids[i]);

        found (device, &device->info, data);
        n_found++;
      }
  return n_found;
}

static gboolean
explain_absence (const cl_platform_id *platforms, guint n_platforms, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  if (n_platforms == 0)
    return vast_fail (error, VAST_ERROR_NO_DEVICE,
                      "no OpenCL driver is installed; pocl-opencl-icd is one that runs on any CPU");

  for (guint i = 0; i < n_platforms; i++)
    {
      gchar name[256] = "";

      vast_cl.clGetPlatformInfo (platforms[i], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
      g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", name);
    }
  return vast_fail (error, VAST_ERROR_NO_DEVICE,
                    "no OpenCL driver (%s) has a device for OpenCL 1.2%s", names->str,
                    strstr (names->str, "Portable Computing Language") != NULL
                        ? "; PoCL needs a folder that it can write, which POCL_CACHE_DIR sets"
                        : "");
}

gboolean
vast_cl_discover (VastFoundDeviceFunc found, gpointer data, GError **error)
{
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint n_platforms = 0;
  guint n_devices = 0;
  VastSignalHandlers handlers;

  if (!vast_cl_load_driver (error))
    return FALSE;
  vast_signal_handlers_save (&handlers);
  if (vast_cl.clGetPlatformIDs (MAX_PLATFORMS, platforms, &n_platforms) != CL_SUCCESS)
    n_platforms = 0;
  n_platforms = MIN (n_platforms, MAX_PLATFORMS);
  for (guint i = 0; i < n_platforms; i++)
    n_devices += report_devices (platforms[i], found, data);
  vast_signal_handlers_restore (&handlers);

  return n_devices > 0 || explain_absence (platforms, n_platforms, error);
}

cl_context
vast_cl_get_context (VastClDevice *device, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->context_lock);

  if (device->context == NULL)
    {
      VastSignalHandlers handlers;
      cl_int status;

      vast_signal_handlers_save (&handlers);
      device->context = vast_cl.clCreateContext (NULL, 1, &device->id, NULL, NULL, &status);
      vast_signal_handlers_restore (&handlers);
      vast_cl_check (status, "create a context", error);
    }
  return device->context;
}
