#pragma once

#include "vast/backends/backends-private.h"

/* team.c */

typedef void (*VastItemFunc) (gpointer data, gint64 item);

/* How many threads share work, the caller among them. */
gint vast_team_get_size (void);

/* Returns when every item is done. The caller takes items too, so it never waits for a thread to start. Work
 * that @is_long repays waking the team. */
void vast_team_run (VastItemFunc func, gpointer data, gint64 n_items, gboolean is_long);

/* Sends the helpers to sleep now, since other threads are about to need the cores. */
void vast_team_rest (void);

/* job.c: a command that owns what it needs, with its addresses resolved. */

typedef struct _VastCpuJob VastCpuJob;

VastCpuJob *vast_cpu_job_new (const VastCommand *command);
void vast_cpu_job_free (VastCpuJob *self);
void vast_cpu_job_run (VastCpuJob *self);

void vast_cpu_run_translation (gconstpointer translation, guint8 *const *addresses,
                               gconstpointer parameters);

/* In additions. */
gdouble vast_cpu_command_get_cost (const VastCommand *command);

/* queue.c */

gpointer vast_cpu_queue_new (gpointer device, GError **error);
void vast_cpu_queue_flush (gpointer queue);
void vast_cpu_queue_finish (gpointer queue);
void vast_cpu_queue_free (gpointer queue);
gboolean vast_cpu_enqueue (gpointer device, gpointer queue, const VastCommand *command,
                           const gpointer *after, guint n_after, gpointer *event, GError **error);
gboolean vast_cpu_event_wait (gpointer event, GError **error);
gboolean vast_cpu_event_has_ended (gpointer event, GTimeSpan patience);
gboolean vast_cpu_event_is_complete (gpointer event);
void vast_cpu_event_free (gpointer event);
