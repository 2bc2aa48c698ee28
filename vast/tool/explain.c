#include "vast/tool/tool.h"

gboolean
tool_explain (gchar ***arguments, GError **error)
{
  g_auto (ToolJob) job = { NULL };
  gboolean as_dot = FALSE, with_source = FALSE;
  const GOptionEntry entries[] = {
    { "dot", 0, 0, G_OPTION_ARG_NONE, &as_dot, "Draw the kernels for Graphviz", NULL },
    { "source", 0, 0, G_OPTION_ARG_NONE, &with_source, "Add the source of each kernel", NULL },
    { NULL },
  };

  if (!tool_job_init (&job, arguments,
                      "Shows the kernels of a graph, their dependencies and their memory.", entries,
                      FALSE, error))
    return FALSE;

  g_autofree gchar *plan = (as_dot ? vast_graph_executor_explain_dot
                                   : vast_graph_executor_explain) (job.executor, error);
  g_autofree gchar *source =
      with_source ? vast_graph_executor_explain_source (job.executor, error) : NULL;

  if (plan == NULL || (with_source && source == NULL))
    return FALSE;
  g_print ("%s", plan);
  if (with_source)
    g_print ("\n%s", source);
  return TRUE;
}
