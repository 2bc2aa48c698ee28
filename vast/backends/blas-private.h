/* Matrix products in the host's memory, by CBLAS. */

#pragma once

#include "vast/device/backend-private.h"

/* The values of CBLAS, which CLBlast shares. */
#define VAST_BLAS_ROW_MAJOR 101
#define VAST_BLAS_TRANSPOSITION(is_transposed) ((is_transposed) ? 112 : 111)

typedef struct
{
  VastProduct product;
  guint8 *buffers[3];
  gsize offsets[3];
} VastHostProduct;

/* The first of @names, which end in NULL, that can be opened and has @symbol. */
gpointer vast_library_open (const gchar *const *names, const gchar *symbol);

gboolean vast_blas_load (void);
VastHostProduct vast_host_product_of (const VastCommand *command);
void vast_blas_multiply (const VastHostProduct *self);
