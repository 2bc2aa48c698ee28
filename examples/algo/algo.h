#pragma once

#include <vast/vast.h>

G_BEGIN_DECLS

#define ALGO_TYPE_ALGO (algo_algo_get_type ())
G_DECLARE_FINAL_TYPE (AlgoAlgo, algo_algo, ALGO, ALGO, GObject)

AlgoAlgo *algo_algo_new (VastDevice *device, gsize length, GError **error);
const gchar *algo_algo_whoami (AlgoAlgo *self);
VastMemRef *algo_algo_get_input_memory (AlgoAlgo *self);
VastMemRef *algo_algo_get_output_memory (AlgoAlgo *self);
gboolean algo_algo_compute (AlgoAlgo *self, VastArray *input, VastArray *output, GError **error);

G_END_DECLS
