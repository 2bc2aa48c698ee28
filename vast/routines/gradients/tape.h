#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

#define VAST_TYPE_TAPE (vast_tape_get_type ())
VAST_API
G_DECLARE_FINAL_TYPE (VastTape, vast_tape, VAST, TAPE, GObject)

VAST_API VastTape *vast_tape_new (void);
VAST_API gboolean vast_tape_begin (VastTape *self, GError **error);
VAST_API gboolean vast_tape_is_recording (void);
VAST_API VastArray *vast_tape_watch (VastTape *self, VastArray *array, GError **error);
VAST_API gboolean vast_tape_add_output (VastTape *self, VastArray *array, GError **error);
VAST_API gboolean vast_tape_end (VastTape *self, GError **error);
VAST_API gboolean vast_tape_has_written (VastTape *self, guint variable);
VAST_API VastArray **vast_tape_differentiate (VastTape *self, gboolean with_value, gsize *n_results,
                                              GError **error);
VAST_API VastArray **vast_tape_pull_back (VastTape *self, VastArray **cotangents,
                                          gsize n_cotangents, gsize *n_gradients, GError **error);
VAST_API VastArray **vast_tape_compute_jacobians (VastTape *self, guint output, gsize *n_jacobians,
                                                  GError **error);

VAST_API gboolean vast_array_is_differentiated (VastArray *self);
VAST_API gboolean vast_checkpoint_begin (GError **error);
VAST_API gboolean vast_checkpoint_end (GError **error);

VAST_API VastGraph *vast_graph_differentiate (VastGraph *self, const gchar *output,
                                              const gchar *const *inputs, GError **error);

G_END_DECLS
