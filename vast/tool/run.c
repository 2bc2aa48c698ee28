#include "vast/tool/tool.h"

#include <unistd.h>

/* A run that is over sooner shows no progress. In microseconds, as is the next. */
#define QUIET_TIME 500000
#define REDRAW_TIME 100000
#define CLEAR_LINE "\r\033[K"

/* A name that is no output may be an input, which the graph may have changed. */
static gboolean
names_input (const ToolJob *job, const gchar *name)
{
  g_autoptr (VastArray) output = vast_graph_get_output (job->graph, name, NULL);

  return output == NULL && g_hash_table_contains (job->inputs, name);
}

/* Refuses before the run what can be foreseen, so that no file is written if another cannot be. */
static gboolean
check_output (const ToolJob *job, const ToolBinding *binding, const gchar *trace, GError **error)
{
  g_autoptr (GFile) trace_file = trace != NULL ? g_file_new_for_path (trace) : NULL;
  g_autoptr (GFile) folder = g_file_get_parent (binding->file);
  g_autoptr (VastArray) declared =
      (names_input (job, binding->name) ? vast_graph_get_input
                                        : vast_graph_get_output) (job->graph, binding->name, error);

  if (declared == NULL)
    return FALSE;

  gint rank = vast_array_get_rank (declared);

  if (trace_file != NULL && g_file_equal (trace_file, binding->file))
    return tool_fail_usage (error, "%s is given both to --out and to --profile", trace);
  if (binding->format == TOOL_FORMAT_IMAGE && rank != 2 && rank != 3)
    return tool_fail (error, VAST_ERROR, VAST_ERROR_VALUE,
                      "'%s' has rank %d, and an image needs 2 or 3", binding->name, rank);
  if (binding->format == TOOL_FORMAT_TABLE && rank > 2)
    return tool_fail (error, VAST_ERROR, VAST_ERROR_VALUE,
                      "'%s' has rank %d, and a table has at most 2", binding->name, rank);
  if (g_file_query_file_type (folder, G_FILE_QUERY_INFO_NONE, NULL) != G_FILE_TYPE_DIRECTORY)
    return tool_fail (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                      "cannot write %s: its folder does not exist", binding->path);
  return TRUE;
}

typedef struct
{
  gint64 start;
  guint n_done;
  guint n_steps;
  GAsyncResult *result;
} Progress;

static void
note_progress (VastGraphExecutor *executor, guint n_done, guint n_steps, Progress *progress)
{
  progress->n_done = n_done;
  progress->n_steps = n_steps;
}

static void
note_result (GObject *executor, GAsyncResult *result, gpointer progress)
{
  ((Progress *) progress)->result = g_object_ref (result);
}

static gboolean
draw_progress (gpointer data)
{
  const Progress *progress = data;
  gint64 elapsed = g_get_monotonic_time () - progress->start;

  if (elapsed >= QUIET_TIME && progress->n_done == 0)
    g_printerr (CLEAR_LINE "%.0f s: compiling, or in the first step",
                (gdouble) elapsed / G_USEC_PER_SEC);
  else if (elapsed >= QUIET_TIME)
    g_printerr (CLEAR_LINE "%.0f s: %u of %u steps", (gdouble) elapsed / G_USEC_PER_SEC,
                progress->n_done, progress->n_steps);
  return G_SOURCE_CONTINUE;
}

static gboolean
run_with_progress (VastGraphExecutor *executor, GError **error)
{
  Progress progress = { g_get_monotonic_time () };
  gulong handler = g_signal_connect (executor, "progress", G_CALLBACK (note_progress), &progress);
  guint timer = g_timeout_add (REDRAW_TIME / 1000, draw_progress, &progress);

  vast_graph_executor_run_async (executor, NULL, note_result, &progress);
  while (progress.result == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (timer);
  g_signal_handler_disconnect (executor, handler);
  if (g_get_monotonic_time () - progress.start >= QUIET_TIME)
    g_printerr (CLEAR_LINE);

  g_autoptr (GAsyncResult) result = progress.result;

  return vast_graph_executor_run_finish (executor, result, error);
}

static gboolean
run_and_report (const ToolJob *job, gboolean shows_progress, GError **error)
{
  VastDevice *device = vast_graph_executor_get_device (job->executor);
  g_autoptr (VastStats) before = vast_device_get_stats (device);
  gint64 start = g_get_monotonic_time ();

  if (!(shows_progress ? run_with_progress (job->executor, error)
                       : vast_graph_executor_run (job->executor, NULL, error)))
    return FALSE;

  gint64 elapsed = g_get_monotonic_time () - start;
  g_autoptr (VastStats) after = vast_device_get_stats (device);
  guint64 n_compiled = after->kernels_compiled - before->kernels_compiled;

  g_print ("device: %s (%s)\n", vast_device_get_spec (device), vast_device_get_name (device));
  g_print ("kernels: %" G_GUINT64_FORMAT "\n", after->launches - before->launches);
  g_print ("time: %.1f ms", (gdouble) elapsed / 1000);
  if (n_compiled > 0)
    g_print (", with compiling %" G_GUINT64_FORMAT " of the kernels, which are now cached",
             n_compiled);
  g_print ("\n");
  return TRUE;
}

static gboolean
run_profiled (const ToolJob *job, const gchar *path, GError **error)
{
  g_autoptr (VastProfile) profile = vast_profile_new ();
  g_autoptr (GFile) file = g_file_new_for_path (path);

  vast_profile_begin (profile, NULL);

  gboolean succeeded = run_and_report (job, FALSE, error);

  vast_profile_end (profile, NULL);
  if (!succeeded || !vast_profile_save (profile, file, error))
    return FALSE;

  g_autofree gchar *table = vast_profile_to_string (profile);

  g_print ("%s\nwrote: %s\n", table, path);
  return TRUE;
}

static gboolean
save_outputs (const ToolJob *job, const GPtrArray *bindings, GError **error)
{
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < bindings->len; i++)
    {
      const gchar *name = ((const ToolBinding *) bindings->pdata[i])->name;

      g_ptr_array_add (arrays, names_input (job, name)
                                   ? g_object_ref (g_hash_table_lookup (job->inputs, name))
                                   : vast_graph_executor_get_output (job->executor, name, NULL));
    }
  if (!tool_save (bindings, arrays, &job->options.levels, error))
    return FALSE;
  for (guint i = 0; i < bindings->len; i++)
    g_print ("wrote: %s\n", ((const ToolBinding *) bindings->pdata[i])->path);
  return TRUE;
}

static gboolean
print_outputs (const ToolJob *job, GError **error)
{
  g_auto (GStrv) names = vast_graph_list_outputs (job->graph);

  for (gchar **name = names; *name != NULL; name++)
    {
      g_autoptr (VastArray) array = vast_graph_executor_get_output (job->executor, *name, error);
      g_autofree gchar *text = vast_array_to_string (array, error);

      if (text == NULL)
        return FALSE;
      g_print ("%s:\n%s\n", *name, text);
    }
  return TRUE;
}

gboolean
tool_run (gchar ***arguments, GError **error)
{
  g_auto (ToolJob) job = { NULL };
  g_auto (GStrv) outputs = NULL;
  g_autofree gchar *trace = NULL;
  const GOptionEntry entries[] = {
    { "out", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &outputs,
      "Write an output to a.npy, a.npz:member, a.csv, a.png, a.jpg or a.tif", "NAME=FILE" },
    { "profile", 0, 0, G_OPTION_ARG_FILENAME, &trace,
      "Print the time of each kernel, and write a trace for Perfetto", "FILE" },
    { NULL },
  };

  if (!tool_job_init (&job, arguments, "Runs a graph. Without --out, it prints the outputs.",
                      entries, TRUE, error))
    return FALSE;

  g_autoptr (GPtrArray) bindings = tool_parse_bindings (outputs, TRUE, error);

  for (guint i = 0; bindings != NULL && i < bindings->len; i++)
    if (!check_output (&job, bindings->pdata[i], trace, error))
      return FALSE;
  if (bindings == NULL
      || !(trace != NULL ? run_profiled (&job, trace, error)
                         : run_and_report (&job, isatty (STDERR_FILENO), error)))
    return FALSE;
  return bindings->len > 0 ? save_outputs (&job, bindings, error) : print_outputs (&job, error);
}
