#include "vast/backends/host/host-private.h"

static const VastHostFunction *const functions[] = {
#define LIBRARY_CALL(id, type, name, fields) &vast_host_##name,
#include "vast/core/library-calls.def"
#undef LIBRARY_CALL
};

const gchar *
vast_host_find_library (gpointer device, VastLibraryFunction function, VastDType dtype)
{
  return functions[function]->load (dtype);
}

VastHostCall
vast_host_call_of (const VastCommand *command)
{
  VastHostCall self = { *command->library };

  for (guint i = 0; i < command->n_arguments; i++)
    {
      self.buffers[i] = command->arguments[i].buffer->host;
      self.offsets[i] = command->arguments[i].offset;
    }
  return self;
}

void
vast_host_call_run (const VastHostCall *self)
{
  guint8 *arrays[VAST_MAX_LIBRARY_ARRAYS] = { NULL };

  for (guint i = 0; i < VAST_MAX_LIBRARY_ARRAYS && self->buffers[i] != NULL; i++)
    arrays[i] = self->buffers[i] + self->offsets[i];
  functions[self->call.function]->run (&self->call, arrays);
}
