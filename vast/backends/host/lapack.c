#include "vast/backends/host/lapack-private.h"

#include <dlfcn.h>
#include <float.h>

#define MAX_ARGUMENTS 18
#define FOUR(list, first) \
  (list)[first], (list)[(first) + 1], (list)[(first) + 2], (list)[(first) + 3]

/* OpenBLAS and FlexiBLAS contain LAPACK, and BLIS does not. */
static gpointer
open_lapack (gpointer unused)
{
  return vast_library_open ((const gchar *[]){ "liblapack.so.3", NULL }, "dgesdd_");
}

static gpointer
find_symbol (const gchar *symbol)
{
  static GOnce once = G_ONCE_INIT;
  gpointer found = vast_blas_find (symbol);

  if (found != NULL)
    return found;

  gpointer library = g_once (&once, open_lapack, NULL);

  return library != NULL ? dlsym (library, symbol) : NULL;
}

const gchar *
vast_lapack_load (VastDType dtype)
{
  return vast_dtype_is_inexact (dtype) && find_symbol ("dgesdd_") != NULL ? "LAPACK" : NULL;
}

VastLapack
vast_lapack_find (VastDType dtype, const gchar *real_name, const gchar *complex_name)
{
  gboolean is_complex = vast_dtype_is_complex (dtype);
  gboolean is_wide = vast_dtype_get_real (dtype) == VAST_DTYPE_FLOAT64;
  gchar symbol[16];

  g_snprintf (symbol, sizeof symbol, "%c%s_", "sdcz"[2 * is_complex + is_wide],
              is_complex ? complex_name : real_name);
  return (VastLapack){ find_symbol (symbol), dtype };
}

void
vast_lapack_clear (VastLapack *self)
{
  g_clear_pointer (&self->numbers.data, g_free);
  g_clear_pointer (&self->reals.data, g_free);
  g_clear_pointer (&self->integers.data, g_free);
}

/* The greatest length stands for all that LAPACK's integers cannot hold. */
void
vast_workspace_require (VastWorkspace *self, gdouble length)
{
  self->length = (gint) CLAMP (length, MAX (self->length, 1), G_MAXINT);
}

/* Fortran takes the length of each string after the other arguments. Here each is 1, and a function ignores the
 * arguments that it does not have. */
static gint
invoke (const VastLapack *self, const gconstpointer *arguments, guint n_arguments)
{
  typedef gconstpointer A;
  void (*function) (A, A, A, A, A, A, A, A, A, A, A, A, A, A, A, A, A, A) = self->function;
  gconstpointer list[MAX_ARGUMENTS];
  guint count = 0;
  gint info = 0;

  for (guint i = 0; i < n_arguments; i++)
    if (arguments[i] == &self->numbers.data || arguments[i] == &self->reals.data
        || arguments[i] == &self->integers.data)
      list[count++] = *(const gpointer *) arguments[i];
    else if (arguments[i] != NULL)
      list[count++] = arguments[i];
  list[count++] = &info;
  while (count < MAX_ARGUMENTS)
    list[count++] = GSIZE_TO_POINTER (1);
  function (FOUR (list, 0), FOUR (list, 4), FOUR (list, 8), FOUR (list, 12), list[16], list[17]);
  return info;
}

static gboolean
allocate_workspaces (VastLapack *self, const gconstpointer *arguments, guint n_arguments)
{
  VastWorkspace *spaces[] = { &self->numbers, &self->reals, &self->integers };
  VastDType dtypes[] = { self->dtype, vast_dtype_get_real (self->dtype), VAST_DTYPE_INT32 };
  union
  {
    gdouble wide[2];
    gfloat narrow;
    gint whole;
  } answers[3] = { 0 };
  gint least[3];
  gboolean has_all = TRUE;

  for (gint i = 0; i < 3; i++)
    {
      least[i] = spaces[i]->length;
      *spaces[i] = (VastWorkspace){ &answers[i], -1 };
    }
  invoke (self, arguments, n_arguments);
  for (gint i = 0; i < 3; i++)
    {
      /* A length may have been rounded down to a float32. A negative one has overflowed. */
      gdouble length = i == 2                            ? answers[i].whole
                       : dtypes[1] == VAST_DTYPE_FLOAT32 ? answers[i].narrow * (1.0 + FLT_EPSILON)
                                                         : answers[i].wide[0];

      *spaces[i] = (VastWorkspace){ NULL, least[i] };
      vast_workspace_require (spaces[i], length >= 0 ? length : G_MAXINT);
      if (spaces[i]->length < G_MAXINT)
        spaces[i]->data = g_try_malloc_n (spaces[i]->length, vast_dtype_get_size (dtypes[i]));
      has_all &= spaces[i]->data != NULL;
    }
  return has_all;
}

VastOutcome
vast_lapack_call (VastLapack *self, const gconstpointer *arguments, guint n_arguments)
{
  for (guint i = 0; i < n_arguments && self->numbers.data == NULL; i++)
    if (arguments[i] == &self->numbers.data && !allocate_workspaces (self, arguments, n_arguments))
      return VAST_OUTCOME_NO_MEMORY;
  return invoke (self, arguments, n_arguments) == 0 ? VAST_OUTCOME_DONE : VAST_OUTCOME_FAILED;
}
