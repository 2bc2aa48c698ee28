#include "vast/core/error-private.h"
#include "vast/core/imports-private.h"

#include <dlfcn.h>

/* Gives NULL, or what went wrong. */
static gchar *
resolve (const VastImports *self)
{
  gboolean is_global = self->prefers_global && dlsym (RTLD_DEFAULT, self->imports->name) != NULL;
  gpointer library = dlopen (is_global ? NULL : self->file, RTLD_NOW | RTLD_LOCAL);

  if (library == NULL)
    return g_strdup_printf ("%s is not installed (%s)", self->file, dlerror ());
  for (const VastImport *import = self->imports; import->name != NULL; import++)
    if ((*import->place = dlsym (library, import->name)) == NULL)
      return g_strdup_printf ("%s is too old: it lacks %s", self->file, import->name);
  return NULL;
}

gboolean
vast_imports_load (VastImports *self, VastError code, GError **error)
{
  if (g_once_init_enter (&self->has_tried))
    {
      self->failure = resolve (self);
      g_once_init_leave (&self->has_tried, TRUE);
    }
  return self->failure == NULL || vast_fail (error, code, "%s", self->failure);
}
