#include "vast/device/backend-private.h"

static void
clear_declaration (gpointer declaration)
{
  g_free (((VastDeclaration *) declaration)->name);
  g_free (((VastDeclaration *) declaration)->type);
}

GArray *
vast_declarations_new (void)
{
  GArray *declarations = g_array_new (FALSE, TRUE, sizeof (VastDeclaration));

  g_array_set_clear_func (declarations, clear_declaration);
  return declarations;
}

void
vast_kernel_info_clear (VastKernelInfo *self)
{
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->declarations, g_array_unref);
}
