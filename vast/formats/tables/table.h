#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

#define VAST_TYPE_EMPTY_ROWS (vast_empty_rows_get_type ())

/**
 * VastEmptyRows:
 * @VAST_EMPTY_ROWS_AUTO: skip them, but fail if one may be missing values between rows of data
 * @VAST_EMPTY_ROWS_SKIP: skip them
 * @VAST_EMPTY_ROWS_KEEP: read them as rows of NaN
 *
 * What becomes of rows that have a cell for each column of a table, and nothing in the cells.
 */
typedef enum
{
  VAST_EMPTY_ROWS_AUTO,
  VAST_EMPTY_ROWS_SKIP,
  VAST_EMPTY_ROWS_KEEP,
} VastEmptyRows;

VAST_API GType vast_empty_rows_get_type (void);

#define VAST_TYPE_TABLE_READER (vast_table_reader_get_type ())

VAST_API
G_DECLARE_FINAL_TYPE (VastTableReader, vast_table_reader, VAST, TABLE_READER, GObject)

VAST_API VastTableReader *vast_table_reader_new (void);
VAST_API gboolean vast_table_reader_set_marks (VastTableReader *self, const gchar *delimiter,
                                               const gchar *decimal, GError **error);
VAST_API void vast_table_reader_set_skipped_lines (VastTableReader *self, guint64 count);
VAST_API void vast_table_reader_set_header_rows (VastTableReader *self, gint count);
VAST_API gboolean vast_table_reader_set_comment_sign (VastTableReader *self, const gchar *sign,
                                                      GError **error);
VAST_API void vast_table_reader_set_empty_rows (VastTableReader *self, VastEmptyRows empty_rows);
VAST_API void vast_table_reader_add_column (VastTableReader *self, gint64 position);
VAST_API void vast_table_reader_add_named_column (VastTableReader *self, const gchar *name);
VAST_API VastArray *vast_table_reader_read (VastTableReader *self, GFile *file, VastDevice *device,
                                            VastDType dtype, GError **error);
VAST_API gchar **vast_table_reader_list_names (VastTableReader *self);

VAST_API gboolean vast_save_table (GFile *file, VastArray *array, const gchar *delimiter,
                                   const gchar *header, GError **error);

G_END_DECLS
