#pragma once

#include "vast/compiler/plan-private.h"
#include "vast/runtime/profile.h"

/* All the runs of one kernel at one size. */
typedef struct
{
  gchar *title;
  VastDevice *device;
  guint n_runs;
  gint64 duration;
  gdouble bytes;
} VastProfileRow;

/* Times are in microseconds. */
typedef struct
{
  const VastProfileRow *row;
  gint64 start;
  gint64 duration;
} VastProfileSpan;

struct _VastProfile
{
  GObject parent_instance;

  GHashTable *rows; /* by device and title */
  GArray *spans;
  gint is_active;
};

/* The one that this thread has begun, or NULL. */
VastProfile *vast_profile_get_current (void);

/* Notes that a step has run since @start. Without one, that time went into preparing a run. */
void vast_profile_add (VastProfile *self, const VastPlan *plan, const VastStep *step, gint64 start);
