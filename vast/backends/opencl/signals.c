#include "vast/backends/opencl/opencl-private.h"

#include <dlfcn.h>

void
vast_signal_handlers_save (VastSignalHandlers *self)
{
  for (gint number = 1; number < (gint) G_N_ELEMENTS (self->actions); number++)
    sigaction (number, NULL, &self->actions[number]);
}

/* Whether the handler belongs to a library whose file name contains @name. */
static gboolean
is_installed_by (const struct sigaction *action, const gchar *name)
{
  Dl_info library;

  return dladdr ((gpointer) action->sa_handler, &library) != 0 && library.dli_fname != NULL
         && strstr (library.dli_fname, name) != NULL;
}

/* Only LLVM's handlers go, since another thread may have installed one of its own meanwhile. If LLVM's
 * was there before, another thread is compiling, and puts the application's back. */
void
vast_signal_handlers_restore (const VastSignalHandlers *self)
{
  for (gint number = 1; number < (gint) G_N_ELEMENTS (self->actions); number++)
    {
      struct sigaction current;

      if (sigaction (number, NULL, &current) == 0 && is_installed_by (&current, "LLVM")
          && !is_installed_by (&self->actions[number], "LLVM"))
        sigaction (number, &self->actions[number], NULL);
    }
}
