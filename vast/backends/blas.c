#include "vast/backends/blas-private.h"
#include "vast/core/debug-private.h"

#include <dlfcn.h>

#define GEMM(type)                                                                       \
  (gint order, gint transposes_a, gint transposes_b, gint m, gint n, gint k, type alpha, \
   gconstpointer a, gint a_pitch, gconstpointer b, gint b_pitch, type beta, gpointer c,  \
   gint c_pitch)

static void (*sgemm) GEMM (gfloat);
static void (*dgemm) GEMM (gdouble);

gpointer
vast_library_open (const gchar *const *names, const gchar *symbol)
{
  for (; *names != NULL && !vast_debug_is_on (VAST_DEBUG_NO_BLAS); names++)
    {
      gpointer library = dlopen (*names, RTLD_NOW | RTLD_LOCAL);

      if (library != NULL && dlsym (library, symbol) != NULL)
        return library;
    }
  return NULL;
}

/* The reference BLAS is slower than a generated kernel, so no name that may stand for it is tried. */
gboolean
vast_blas_load (void)
{
  static const gchar *const names[] = { "libopenblas.so.0", "libopenblasp.so.0",
                                        "libflexiblas.so.3", "libblis.so.4", NULL };
  static gsize has_tried;

  if (g_once_init_enter (&has_tried))
    {
      gpointer library = vast_library_open (names, "cblas_dgemm");

      if (library != NULL)
        {
          sgemm = dlsym (library, "cblas_sgemm");
          dgemm = dlsym (library, "cblas_dgemm");
        }
      g_once_init_leave (&has_tried, TRUE);
    }
  return sgemm != NULL;
}

VastHostProduct
vast_host_product_of (const VastCommand *command)
{
  VastHostProduct self = { *command->product };

  for (gint i = 0; i < 3; i++)
    {
      self.buffers[i] = command->arguments[i].buffer->host;
      self.offsets[i] = command->arguments[i].offset;
    }
  return self;
}

void
vast_blas_multiply (const VastHostProduct *self)
{
  const VastProduct *p = &self->product;
  gint first = VAST_BLAS_TRANSPOSITION (p->is_transposed[1]),
       second = VAST_BLAS_TRANSPOSITION (p->is_transposed[2]);
  gint m = (gint) p->n_rows, n = (gint) p->n_columns, k = (gint) p->n_terms;

  for (gint64 matrix = 0; matrix < p->n_matrices; matrix++)
    {
      guint8 *at[3];
      gint pitches[3];

      for (gint i = 0; i < 3; i++)
        {
          at[i] = self->buffers[i] + self->offsets[i]
                  + matrix * p->distances[i] * vast_dtype_get_size (p->dtype);
          pitches[i] = (gint) p->pitches[i];
        }
      if (p->dtype == VAST_DTYPE_FLOAT32)
        sgemm (VAST_BLAS_ROW_MAJOR, first, second, m, n, k, 1, at[1], pitches[1], at[2], pitches[2],
               0, at[0], pitches[0]);
      else
        dgemm (VAST_BLAS_ROW_MAJOR, first, second, m, n, k, 1, at[1], pitches[1], at[2], pitches[2],
               0, at[0], pitches[0]);
    }
}
