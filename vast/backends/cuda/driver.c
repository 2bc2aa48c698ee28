/* Loads the driver and NVRTC. */

#include "vast/backends/cuda/driver-private.h"
#include "vast/core/error-private.h"

#include <dlfcn.h>

#define DRIVER "libcuda.so.1"

VastCudaApi vast_cuda;

typedef struct
{
  const gchar *name;
  gpointer *place;
} Symbol;

#define SYMBOL(name, version, ...) { #name version, (gpointer *) &vast_cuda.name },

static gboolean
resolve (gpointer library, const gchar *title, const Symbol *symbols, gsize n_symbols,
         GError **error)
{
  for (gsize i = 0; i < n_symbols; i++)
    if ((*symbols[i].place = dlsym (library, symbols[i].name)) == NULL)
      return vast_fail (error, VAST_ERROR_NO_DEVICE, "%s is too old: it lacks %s", title,
                        symbols[i].name);
  return TRUE;
}

gboolean
vast_cuda_load_driver (GError **error)
{
  static const Symbol symbols[] = { VAST_CUDA_FUNCTIONS (SYMBOL) };
  gpointer library = dlopen (DRIVER, RTLD_NOW | RTLD_LOCAL);

  if (library == NULL)
    return vast_fail (error, VAST_ERROR_NO_DEVICE, "the NVIDIA driver is not installed (%s)",
                      dlerror ());
  return resolve (library, "the NVIDIA driver", symbols, G_N_ELEMENTS (symbols), error);
}

/* NVRTC opens a second library by name, which the loader only finds there if it is open already. */
static void
open_builtins (const gchar *folder)
{
  g_autofree gchar *path = g_build_filename (folder, "libnvrtc-builtins.so", NULL);

  dlopen (path, RTLD_NOW | RTLD_LOCAL);
}

/* Looks where the loader does, then in the toolkit. */
static gpointer
open_by_name (const gchar *name)
{
  const gchar *toolkit =
      g_getenv ("CUDA_PATH") != NULL ? g_getenv ("CUDA_PATH") : g_getenv ("CUDA_HOME");
  const gchar *const subfolders[] = { "lib64", "lib" };
  gpointer library = dlopen (name, RTLD_NOW | RTLD_LOCAL);

  for (guint i = 0; library == NULL && i < G_N_ELEMENTS (subfolders); i++)
    {
      g_autofree gchar *folder =
          g_build_filename (toolkit != NULL ? toolkit : "/usr/local/cuda", subfolders[i], NULL);
      g_autofree gchar *path = g_build_filename (folder, name, NULL);

      if ((library = dlopen (path, RTLD_NOW | RTLD_LOCAL)) != NULL)
        open_builtins (folder);
    }
  return library;
}

static gint
get_major_version (void)
{
  gint version = 0;

  vast_cuda.cuDriverGetVersion (&version);
  return version / 1000;
}

/* A driver serves libraries of its own major version and of earlier ones. */
gpointer
vast_cuda_open_library (const gchar *stem, const gchar *suffix_of_11)
{
  gpointer library = NULL;

  for (gint major = get_major_version (); library == NULL && major >= 11; major--)
    {
      g_autofree gchar *name =
          g_strdup_printf ("%s.so.%d%s", stem, major, major == 11 ? suffix_of_11 : "");

      library = open_by_name (name);
    }
  return library;
}

gboolean
vast_cuda_load_compiler (GError **error)
{
  static const Symbol symbols[] = { VAST_NVRTC_FUNCTIONS (SYMBOL)
                                        SYMBOL (nvrtcGetErrorString, "") };
  gpointer library = vast_cuda_open_library ("libnvrtc", ".2");

  if (library == NULL)
    return vast_fail (
        error, VAST_ERROR_NO_DEVICE,
        "NVRTC, the compiler of the CUDA toolkit, is not installed: this driver takes "
        "libnvrtc.so.%d or an earlier one, in LD_LIBRARY_PATH or below CUDA_PATH",
        get_major_version ());
  return resolve (library, "NVRTC", symbols, G_N_ELEMENTS (symbols), error);
}

gboolean
vast_cuda_check (gint status, const gchar *action, GError **error)
{
  const gchar *name = NULL, *text = NULL;

  if (status == 0)
    return TRUE;
  vast_cuda.cuGetErrorName (status, &name);
  vast_cuda.cuGetErrorString (status, &text);
  return vast_fail (error,
                    status == VAST_CUDA_OUT_OF_MEMORY ? VAST_ERROR_NO_MEMORY : VAST_ERROR_DEVICE,
                    "CUDA failed to %s: %s (%s)", action, text != NULL ? text : "an unknown error",
                    name != NULL ? name : "with no name");
}
