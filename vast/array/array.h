#pragma once

#include <vast/core/dtype.h>
#include <vast/memory/mem-ref.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_array_new (VastDevice *device, VastDType dtype, const gint64 *shape,
                                    gsize rank, GError **error);
VAST_API VastArray *vast_array_new_from_data (VastDevice *device, VastDType dtype,
                                              const gint64 *shape, gsize rank, gconstpointer data,
                                              gsize size, GError **error);
VAST_API VastArray *vast_array_new_for_mem_ref (VastMemRef *mem_ref, VastDType dtype,
                                                const gint64 *shape, gsize rank, GError **error);
VAST_API VastArray *vast_array_new_strided (VastMemRef *mem_ref, VastDType dtype,
                                            const gint64 *shape, gsize rank, const gint64 *strides,
                                            gsize n_strides, gsize offset, GError **error);
VAST_API VastArray *vast_array_new_for_bytes (GBytes *bytes, VastDType dtype, const gint64 *shape,
                                              gsize rank, GError **error);
VAST_API VastArray *vast_array_new_for_address (guint64 address, VastDType dtype,
                                                const gint64 *shape, gsize rank,
                                                const gint64 *strides, gsize n_strides,
                                                gboolean read_only, GObject *owner, GError **error);

VAST_API VastArray *vast_array_new_boolean (gboolean value);
VAST_API VastArray *vast_array_new_int (gint64 value);
VAST_API VastArray *vast_array_new_uint (guint64 value);
VAST_API VastArray *vast_array_new_double (gdouble value);
VAST_API VastArray *vast_array_new_complex (gdouble real, gdouble imaginary);

VAST_API VastDType vast_array_get_dtype (VastArray *self);
VAST_API gint vast_array_get_rank (VastArray *self);
VAST_API const gint64 *vast_array_get_shape (VastArray *self, gsize *rank);
VAST_API gint64 vast_array_get_size (VastArray *self);
VAST_API gint64 *vast_array_get_strides (VastArray *self, gsize *rank);
VAST_API gint64 vast_array_get_offset (VastArray *self);
VAST_API VastMemRef *vast_array_get_mem_ref (VastArray *self);
VAST_API VastDevice *vast_array_get_device (VastArray *self);
VAST_API gboolean vast_array_is_contiguous (VastArray *self);
VAST_API gboolean vast_array_is_read_only (VastArray *self);
VAST_API gboolean vast_array_is_scalar (VastArray *self);
VAST_API gboolean vast_array_is_symbolic (VastArray *self);

VAST_API GBytes *vast_array_map (VastArray *self, VastMapFlags flags, GError **error);
VAST_API GBytes *vast_array_to_bytes (VastArray *self, GError **error);
VAST_API gboolean vast_array_to_double (VastArray *self, gdouble *value, GError **error);
VAST_API gboolean vast_array_to_complex (VastArray *self, gdouble *real, gdouble *imaginary,
                                         GError **error);
VAST_API gboolean vast_array_to_int (VastArray *self, gint64 *value, GError **error);
VAST_API gchar *vast_array_to_string (VastArray *self, GError **error);
VAST_API gchar *vast_array_describe (VastArray *self, GError **error);

G_END_DECLS
