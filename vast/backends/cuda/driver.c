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

static GMutex folders_lock;
static GPtrArray *added_folders;

void
vast_cuda_add_folder (const gchar *folder)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&folders_lock);

  if (added_folders == NULL)
    added_folders = g_ptr_array_new ();
  g_ptr_array_add (added_folders, g_strdup (folder));
}

/* The first is empty, and stands for the loader's own search. */
static GPtrArray *
list_folders (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&folders_lock);
  const gchar *toolkit =
      g_getenv ("CUDA_PATH") != NULL ? g_getenv ("CUDA_PATH") : g_getenv ("CUDA_HOME");
  const gchar *prefixes[] = { g_getenv ("CONDA_PREFIX"),
                              toolkit != NULL ? toolkit : "/usr/local/cuda" };
  GPtrArray *folders = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (folders, g_strdup (""));
  for (guint i = 0; added_folders != NULL && i < added_folders->len; i++)
    g_ptr_array_add (folders, g_strdup (added_folders->pdata[i]));
  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (prefixes[i] != NULL && *prefixes[i] != '\0')
      {
        g_ptr_array_add (folders, g_build_filename (prefixes[i], "lib64", NULL));
        g_ptr_array_add (folders, g_build_filename (prefixes[i], "lib", NULL));
      }
  return folders;
}

/* NVRTC opens a second library by name, which the loader only finds in such a folder if it is open already. */
static void
open_builtins (const gchar *folder)
{
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);

  for (const gchar *name; files != NULL && (name = g_dir_read_name (files)) != NULL;)
    if (g_str_has_prefix (name, "libnvrtc-builtins.so."))
      {
        g_autofree gchar *path = g_build_filename (folder, name, NULL);

        dlopen (path, RTLD_NOW | RTLD_LOCAL);
      }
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
vast_cuda_open_library (const gchar *stem, const gchar *suffix_of_11, VastCudaSuitsFunc suits,
                        gconstpointer data)
{
  g_autoptr (GPtrArray) folders = list_folders ();

  for (gint major = get_major_version (); major >= 11; major--)
    for (guint i = 0; i < folders->len; i++)
      {
        g_autofree gchar *name =
            g_strdup_printf ("%s.so.%d%s", stem, major, major == 11 ? suffix_of_11 : "");
        g_autofree gchar *path = g_build_filename (folders->pdata[i], name, NULL);
        gpointer library = dlopen (path, RTLD_NOW | RTLD_LOCAL);

        if (library == NULL || (suits != NULL && !suits (library, data)))
          continue;
        if (suits != NULL && i > 0)
          open_builtins (folders->pdata[i]);
        return library;
      }
  return NULL;
}

gint
vast_cuda_choose_architecture (gint own)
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

/* Leaves the functions of this NVRTC in place. */
static gboolean
compiles_for (gpointer library, gconstpointer architecture)
{
  static const Symbol symbols[] = { VAST_NVRTC_FUNCTIONS (SYMBOL)
                                        SYMBOL (nvrtcGetErrorString, "") };

  return resolve (library, "NVRTC", symbols, G_N_ELEMENTS (symbols), NULL)
         && (architecture == NULL
             || vast_cuda_choose_architecture (*(const gint *) architecture) > 0);
}

gboolean
vast_cuda_load_compiler (gint oldest, GError **error)
{
  return vast_cuda_open_library ("libnvrtc", ".2", compiles_for, &oldest) != NULL
         || vast_cuda_open_library ("libnvrtc", ".2", compiles_for, NULL) != NULL
         || vast_fail (
             error, VAST_ERROR_NO_DEVICE,
             "NVRTC, the compiler of the CUDA toolkit, is not installed: this driver takes "
             "libnvrtc.so.%d or an earlier one, from the toolkit, pip or conda",
             get_major_version ());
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
