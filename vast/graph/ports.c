#include "vast/graph/graph-private.h"

void
vast_ports_init (VastPorts *self)
{
  self->names = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->nodes = g_hash_table_new (g_str_hash, g_str_equal);
  self->positions = g_hash_table_new (g_str_hash, g_str_equal);
}

void
vast_ports_clear (VastPorts *self)
{
  g_hash_table_unref (self->nodes);
  g_hash_table_unref (self->positions);
  g_ptr_array_unref (self->names);
}

void
vast_ports_add (VastPorts *self, const gchar *name, VastNode *node)
{
  gchar *own = g_strdup (name);

  g_hash_table_insert (self->positions, own, GUINT_TO_POINTER (self->names->len));
  g_ptr_array_add (self->names, own);
  g_hash_table_insert (self->nodes, own, node);
}

VastNode *
vast_ports_lookup (const VastPorts *self, const gchar *role, const gchar *name, GError **error)
{
  VastNode *node = g_hash_table_lookup (self->nodes, name);

  if (node != NULL)
    return node;

  g_autofree gchar *names = g_strjoinv (", ", (gchar **) self->names->pdata);

  return vast_fail_null (error, VAST_ERROR_VALUE, "the graph has no %s '%s'; it has %s", role, name,
                         *names != '\0' ? names : "none");
}
