/* A plan as text for people. The wording is no interface. */

#include "vast/compiler/description-private.h"
#include "vast/compiler/tiers-private.h"
#include "vast/runtime/executor-private.h"
#include "vast/runtime/launch-private.h"

/* What an unknown extent of an unbound input is taken to be. */
#define ASSUMED_EXTENT 1024
#define ASSUMED_EXTENT_AT_HIGH_RANK 4

typedef struct
{
  VastGraphExecutor *executor;
  VastPlan *plan;
  GString *text;
  GPtrArray *names; /* of the buffers that are in memory */
} Report;

static void
report_clear (Report *report)
{
  g_clear_pointer (&report->plan, vast_plan_unref);
  g_clear_pointer (&report->names, g_ptr_array_unref);
  g_string_free (report->text, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Report, report_clear)

/* In ASCII and in no locale, unlike g_format_size (). */
static gchar *
format_size (guint64 bytes)
{
  static const gchar *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
  guint unit = (g_bit_storage (bytes) - 1) / 10;
  g_autofree gchar *number = vast_format_double (
      (gdouble) bytes / (gdouble) (G_GUINT64_CONSTANT (1) << 10 * unit), unit > 0, 'f');

  return g_strdup_printf ("%s %s", number, units[unit]);
}

static void
assume_layout (VastLayout *layout, const VastLayout *declared)
{
  *layout = *declared;
  for (gint axis = 0; axis < layout->rank; axis++)
    if (layout->shape[axis] == VAST_UNKNOWN)
      layout->shape[axis] = layout->rank <= 2 ? ASSUMED_EXTENT : ASSUMED_EXTENT_AT_HIGH_RANK;
  if (!vast_shape_check (layout->shape, layout->rank, FALSE, NULL))
    for (gint axis = 0; axis < layout->rank; axis++)
      layout->shape[axis] = ABS (declared->shape[axis]);
  vast_layout_init (layout, layout->shape, layout->rank);
}

/* Plans for the bound inputs, and for dense arrays in place of the others. Lists them in @inputs. */
static VastPlan *
plan_for_inputs (VastGraphExecutor *self, GString *inputs, GError **error)
{
  g_autoptr (GPtrArray) bound = g_ptr_array_new_with_free_func (g_object_unref);
  gboolean all_bound = vast_graph_executor_collect (self, bound, NULL);
  g_autofree VastSignature *signatures = all_bound ? vast_signatures_new (bound, self->writes)
                                                   : g_new (VastSignature, self->sources->len);
  g_autofree VastLayout *layouts = g_new (VastLayout, self->sources->len);

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < self->sources->len; i++)
    {
      const VastNode *node = self->sources->pdata[i];

      if (self->arrays[i] != NULL)
        layouts[i] = self->arrays[i]->layout;
      else
        assume_layout (&layouts[i], node->layout);
      if (!all_bound)
        signatures[i] =
            (VastSignature){ .dtype = node->dtype, .layout = &layouts[i], .group = (gint) i };
      if (node->kind == VAST_NODE_INPUT)
        g_string_append_printf (inputs, "input %s: %s %s%s\n", node->name,
                                vast_dtype_get_name (node->dtype), VAST_SHAPE_TEXT (&layouts[i]),
                                self->arrays[i] == NULL
                                        && vast_layout_get_size (node->layout) == VAST_UNKNOWN
                                    ? ", assumed"
                                    : "");
    }
  g_mutex_unlock (&self->lock);
  return vast_graph_executor_plan (self, signatures, error);
}

static void
name_buffers (Report *report)
{
  VastGraphExecutor *self = report->executor;
  const VastPlan *plan = report->plan;
  GPtrArray *names = report->names = g_ptr_array_new_with_free_func (g_free);
  guint n_temporaries = 0;

  g_ptr_array_set_size (names, (gint) plan->buffers->len);
  for (guint i = 0; i < plan->n_inputs; i++)
    {
      const gchar *name = ((const VastNode *) self->sources->pdata[i])->name;

      names->pdata[i] = name != NULL
                            ? g_strdup (name)
                            : g_strdup_printf ("captured%u", i + 1 - self->inputs.names->len);
    }
  for (guint i = 0; i < plan->outputs->len; i++)
    {
      gint buffer = g_array_index (plan->outputs, VastPlanView, i).buffer;

      if (names->pdata[buffer] == NULL)
        names->pdata[buffer] = g_strdup (self->outputs.names->pdata[i]);
    }
  for (guint i = 0; i < names->len; i++)
    if (names->pdata[i] == NULL && vast_plan_get_buffer (plan, (gint) i)->slot != VAST_NO_SLOT)
      names->pdata[i] = g_strdup_printf ("temporary%u", ++n_temporaries);
}

static gboolean
start_report (Report *report, GString *inputs, GError **error)
{
  if (!vast_graph_executor_check (report->executor, error))
    return FALSE;
  report->plan = plan_for_inputs (report->executor, inputs, error);
  if (report->plan != NULL)
    name_buffers (report);
  return report->plan != NULL;
}

/* Whether a use is the step's first of that buffer in that way. */
static gboolean
is_first_of_its_kind (const VastStep *step, const VastBufferUse *use)
{
  VAST_FOR_EACH_USE (other, step)
    if (other->buffer == use->buffer && other->writes == use->writes)
      return other == use;
  return FALSE;
}

static void
append_title (GString *text, const VastPlan *plan, guint index)
{
  g_string_append_printf (text, "%s %u",
                          vast_step_runs_on_host (vast_plan_get_step (plan, index)) ? "operation"
                                                                                    : "kernel",
                          index + 1);
}

static void
append_buffers (Report *report, const VastStep *step, gboolean writes)
{
  const gchar *joint = writes ? "\n  writes    " : "\n  reads     ";

  VAST_FOR_EACH_USE (use, step)
    if (use->writes == writes && is_first_of_its_kind (step, use))
      {
        g_autofree gchar *size =
            format_size (vast_plan_get_buffer (report->plan, use->buffer)->size);

        g_string_append_printf (report->text, writes ? "%s%s (%s)" : "%s%s", joint,
                                (const gchar *) report->names->pdata[use->buffer], size);
        joint = ", ";
      }
}

static void
append_step (Report *report, guint index)
{
  const VastStep *step = vast_plan_get_step (report->plan, index);

  append_title (g_string_append_c (report->text, '\n'), report->plan, index);
  if (step->kernel != NULL)
    {
      vast_describe_loops (g_string_append (report->text, "\n  loops     "), step->kernel);
      vast_describe_work (g_string_append (report->text, "\n  computes  "), step->kernel);
    }
  else
    vast_step_get_class (step)->describe (g_string_append (report->text, "\n  invokes   "), step,
                                          report->plan->device);
  append_buffers (report, step, FALSE);
  append_buffers (report, step, TRUE);
  for (guint i = 0; i < step->follows->len; i++)
    append_title (g_string_append (report->text, i == 0 ? "\n  follows   " : ", "), report->plan,
                  g_array_index (step->follows, gint, i));
  g_string_append_printf (report->text, "\n  stream    %u\n", step->stream + 1);
}

static void
append_totals (Report *report)
{
  const VastPlan *plan = report->plan;
  guint64 total = 0, kept = 0;
  guint n_kernels = 0;

  for (guint i = 0; i < plan->steps->len; i++)
    n_kernels += !vast_step_runs_on_host (vast_plan_get_step (plan, i));
  for (guint i = plan->n_inputs; i < plan->slots->len; i++)
    total += vast_plan_get_slot (plan, (gint) i)->size;
  for (guint i = plan->n_inputs; i < plan->buffers->len; i++)
    kept += vast_plan_get_buffer (plan, (gint) i)->is_output
                ? vast_plan_get_buffer (plan, (gint) i)->size
                : 0;

  g_autofree gchar *outputs = format_size (kept);
  g_autofree gchar *temporaries = format_size (total - kept);

  g_string_append_printf (report->text,
                          "\nkernels: %u\nmemory: %s for outputs, %s more for temporaries\n",
                          n_kernels, outputs, temporaries);
}

/**
 * vast_graph_executor_explain:
 * @self: an executor
 * @error: return location for an error
 *
 * Describes the kernels that a run would launch, what each must follow, and the memory they take. For
 * an input that is not bound, it assumes a size. It compiles only users' kernels.
 *
 * Returns: (transfer full): text for people, whose wording may change
 */
gchar *
vast_graph_executor_explain (VastGraphExecutor *self, GError **error)
{
  g_autoptr (GString) inputs = g_string_new (NULL);
  g_auto (Report) report = { .executor = self, .text = g_string_new (NULL) };

  if (!start_report (&report, inputs, error))
    return NULL;
  g_string_printf (report.text, "device: %s (%s)\n%s", self->device->spec, self->device->info.name,
                   inputs->str);
  for (guint i = 0; i < report.plan->steps->len; i++)
    append_step (&report, i);
  append_totals (&report);
  return g_strdup (report.text->str);
}

/* An input and an output are drawn as the ends of the plan, and other memory only as edges. */
static void
append_dot_end (Report *report, guint index, const VastBufferUse *use)
{
  g_autoptr (GString) label = g_string_new (report->names->pdata[use->buffer]);
  gboolean is_input = use->buffer < (gint) report->plan->n_inputs;
  const gchar *end = use->writes ? "out" : "in";

  if (!is_input && !(use->writes && vast_plan_get_buffer (report->plan, use->buffer)->is_output))
    return;
  g_string_replace (label, "\\", "\\\\", 0);
  g_string_replace (label, "\"", "\\\"", 0);
  g_string_append_printf (report->text, "  %s%d [label=\"%s\"];\n", end, use->buffer, label->str);
  if (use->writes)
    g_string_append_printf (report->text, "  step%u -> out%d;\n", index + 1, use->buffer);
  else
    g_string_append_printf (report->text, "  in%d -> step%u;\n", use->buffer, index + 1);
}

static void
append_dot_step (Report *report, guint index)
{
  const VastStep *step = vast_plan_get_step (report->plan, index);

  g_string_append_printf (report->text, "  step%u [shape=box, label=\"", index + 1);
  append_title (report->text, report->plan, index);
  g_string_append (report->text, "\\n");
  if (step->kernel != NULL)
    vast_describe_loops (report->text, step->kernel);
  else
    vast_step_get_class (step)->describe (report->text, step, report->plan->device);
  g_string_append (report->text, "\"];\n");

  for (guint i = 0; i < step->follows->len; i++)
    g_string_append_printf (report->text, "  step%d -> step%u;\n",
                            g_array_index (step->follows, gint, i) + 1, index + 1);
  VAST_FOR_EACH_USE (use, step)
    if (is_first_of_its_kind (step, use))
      append_dot_end (report, index, use);
}

/**
 * vast_graph_executor_explain_dot:
 * @self: an executor
 * @error: return location for an error
 *
 * Draws the steps of [method@Vast.GraphExecutor.explain], with an edge to each from those it follows.
 *
 * Returns: (transfer full): a graph in the language of Graphviz
 */
gchar *
vast_graph_executor_explain_dot (VastGraphExecutor *self, GError **error)
{
  g_autoptr (GString) inputs = g_string_new (NULL);
  g_auto (Report) report = { .executor = self, .text = g_string_new ("digraph plan {\n") };

  if (!start_report (&report, inputs, error))
    return NULL;
  for (guint i = 0; i < report.plan->steps->len; i++)
    append_dot_step (&report, i);
  return g_strconcat (report.text->str, "}\n", NULL);
}

/**
 * vast_graph_executor_explain_source:
 * @self: an executor
 * @error: return location for an error
 *
 * Gives the source of the fused kernels of [method@Vast.GraphExecutor.explain].
 *
 * Returns: (transfer full): the sources, one after another
 */
gchar *
vast_graph_executor_explain_source (VastGraphExecutor *self, GError **error)
{
  g_autoptr (GString) inputs = g_string_new (NULL);
  g_auto (Report) report = { .executor = self, .text = g_string_new (NULL) };

  if (!start_report (&report, inputs, error))
    return NULL;
  for (guint i = 0; i < report.plan->steps->len; i++)
    {
      const VastStep *step = vast_plan_get_step (report.plan, i);

      if (step->parameters != NULL)
        g_string_append_printf (report.text, "%s/* kernel %u */\n\n%s",
                                report.text->len > 0 ? "\n" : "", i + 1,
                                vast_step_get_program (step) != NULL
                                    ? vast_program_get_source (vast_step_get_program (step))
                                    : "/* It has no source: cpu runs precompiled loops. */\n");
    }
  return g_strdup (report.text->str);
}
