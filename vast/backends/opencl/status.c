#include "vast/backends/opencl/opencl-private.h"

#define STATUS(name, code)         \
  {                                \
#name, name, VAST_ERROR_##code \
  }

static const struct
{
  const gchar *name;
  cl_int status;
  VastError code;
} statuses[] = {
  STATUS (CL_MEM_OBJECT_ALLOCATION_FAILURE, NO_MEMORY),
  STATUS (CL_OUT_OF_HOST_MEMORY, NO_MEMORY),
  STATUS (CL_INVALID_BUFFER_SIZE, NO_MEMORY),
  STATUS (CL_BUILD_PROGRAM_FAILURE, BUILD),
  STATUS (CL_COMPILER_NOT_AVAILABLE, BUILD),
  STATUS (CL_INVALID_BUILD_OPTIONS, BUILD),
  STATUS (CL_DEVICE_NOT_AVAILABLE, DEVICE),
  STATUS (CL_OUT_OF_RESOURCES, DEVICE),
  STATUS (CL_MAP_FAILURE, DEVICE),
  STATUS (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, DEVICE),
  STATUS (CL_INVALID_VALUE, DEVICE),
  STATUS (CL_INVALID_OPERATION, DEVICE),
  STATUS (CL_INVALID_ARG_SIZE, DEVICE),
  STATUS (CL_INVALID_WORK_GROUP_SIZE, DEVICE),
};

gboolean
vast_cl_check (cl_int status, const gchar *action, GError **error)
{
  if (status == CL_SUCCESS)
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (statuses); i++)
    if (statuses[i].status == status)
      return vast_fail (error, statuses[i].code, "OpenCL failed to %s: %s", action,
                        statuses[i].name);
  return vast_fail (error, VAST_ERROR_DEVICE, "OpenCL failed to %s: error %d", action, status);
}
