#include "vast/backends/opencl/opencl-private.h"

#include <dlfcn.h>

/* LLVM takes 15 signals at once. */
#define MIN_BULK 10

void
vast_signal_handlers_save (VastSignalHandlers *self)
{
  for (gint number = 1; number < (gint) G_N_ELEMENTS (self->actions); number++)
    sigaction (number, NULL, &self->actions[number]);
}

/* The library or program that has the handler, or NULL. */
static gpointer
find_owner (const struct sigaction *action)
{
  Dl_info library;

  return dladdr ((gpointer) action->sa_handler, &library) != 0 ? library.dli_fbase : NULL;
}

/* Another thread may have installed a handler of its own meanwhile, and PoCL needs its one for divisions by zero. So
 * only those go that came in bulk from one library. If they were there before, another thread is compiling, and puts
 * the application's back. */
void
vast_signal_handlers_restore (const VastSignalHandlers *self)
{
  VastSignalHandlers current;
  gpointer owners[G_N_ELEMENTS (self->actions)] = { NULL };

  vast_signal_handlers_save (&current);
  for (gsize number = 1; number < G_N_ELEMENTS (owners); number++)
    if (current.actions[number].sa_handler != self->actions[number].sa_handler)
      owners[number] = find_owner (&current.actions[number]);
  for (gsize number = 1; number < G_N_ELEMENTS (owners); number++)
    {
      gint n_taken = 0;

      for (gsize other = 1; owners[number] != NULL && other < G_N_ELEMENTS (owners); other++)
        n_taken += owners[other] == owners[number];
      if (n_taken >= MIN_BULK)
        sigaction ((gint) number, &self->actions[number], NULL);
    }
}
