#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

#define VAST_TYPE_NPZ_FLAGS (vast_npz_flags_get_type ())

/**
 * VastNpzFlags:
 * @VAST_NPZ_NONE: replace the file, and store the members as they are
 * @VAST_NPZ_COMPRESS: compress the members
 * @VAST_NPZ_UPDATE: keep the other members of a file that exists
 *
 * How an .npz file is written.
 */
typedef enum
{
  VAST_NPZ_NONE = 0,
  VAST_NPZ_COMPRESS = 1 << 0,
  VAST_NPZ_UPDATE = 1 << 1,
} VastNpzFlags;

VAST_API GType vast_npz_flags_get_type (void);

VAST_API VastArray *vast_load_npy (GFile *file, VastDevice *device, GError **error);
VAST_API gboolean vast_save_npy (GFile *file, VastArray *array, GError **error);

VAST_API gchar **vast_list_npz (GFile *file, GError **error);
VAST_API VastArray *vast_load_npz (GFile *file, const gchar *member, VastDevice *device,
                                   GError **error);
VAST_API VastArray **vast_load_npz_all (GFile *file, VastDevice *device, gchar ***members,
                                        gsize *n_arrays, GError **error);
VAST_API gboolean vast_save_npz (GFile *file, const gchar *const *members, VastArray **arrays,
                                 gsize n_arrays, VastNpzFlags flags, GError **error);

VAST_API VastGraph *vast_graph_load (GFile *file, GError **error);
VAST_API gboolean vast_graph_save (VastGraph *self, GFile *file, GError **error);

VAST_API gboolean vast_profile_save (VastProfile *self, GFile *file, GError **error);

G_END_DECLS
