/* The layout that DLPack gives its structs. */

#pragma once

#include "vast/core/dtype-private.h"
#include "vast/exchange/dlpack.h"

#define VAST_DL_MAJOR 1
#define VAST_DL_READ_ONLY 1
#define VAST_DL_IS_COPIED 2

enum
{
  VAST_DL_CPU = 1,
  VAST_DL_CUDA = 2,
  VAST_DL_CUDA_HOST = 3,
  VAST_DL_OPENCL = 4,
  VAST_DL_CUDA_MANAGED = 13,
};

/* The type code of each kind of dtype. */
static const guint8 vast_dl_codes[] = {
  [VAST_KIND_SIGNED] = 0,  [VAST_KIND_UNSIGNED] = 1, [VAST_KIND_FLOAT] = 2,
  [VAST_KIND_COMPLEX] = 5, [VAST_KIND_BOOL] = 6,
};

typedef struct
{
  gpointer data; /* an address, or a cl_mem */
  gint32 device_type;
  gint32 device_id;
  gint32 rank;
  guint8 code;
  guint8 bits;
  guint16 lanes;
  gint64 *shape;
  gint64 *strides; /* in elements; NULL for row-major order */
  guint64 byte_offset;
} VastDlTensor;

typedef struct
{
  VastDlTensor tensor;
  gpointer context;
  GDestroyNotify deleter;
} VastDlLegacy;

typedef struct
{
  guint32 major;
  guint32 minor;
  gpointer context;
  GDestroyNotify deleter;
  guint64 flags;
  VastDlTensor tensor;
} VastDlVersioned;

/* The array behind a tensor that vast_array_to_dlpack () made on that array's device, else NULL. */
VastArray *vast_dlpack_find_own_array (gpointer tensor, VastDlpackFlags flags);
