#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

#define VAST_TYPE_TABLE_READER (vast_table_reader_get_type ())

VAST_API
G_DECLARE_FINAL_TYPE (VastTableReader, vast_table_reader, VAST, TABLE_READER, GObject)

VAST_API VastTableReader *vast_table_reader_new (void);
VAST_API gboolean vast_table_reader_set_marks (VastTableReader *self, const gchar *delimiter,
                                               const gchar *decimal, GError **error);
VAST_API void vast_table_reader_set_skipped_lines (VastTableReader *self, guint64 count);
VAST_API void vast_table_reader_add_column (VastTableReader *self, gint64 position);
VAST_API void vast_table_reader_add_named_column (VastTableReader *self, const gchar *name);
VAST_API VastArray *vast_table_reader_read (VastTableReader *self, GFile *file, VastDevice *device,
                                            VastDType dtype, GError **error);
VAST_API gchar **vast_table_reader_list_names (VastTableReader *self);

VAST_API gboolean vast_save_table (GFile *file, VastArray *array, const gchar *delimiter,
                                   const gchar *header, GError **error);

G_END_DECLS
