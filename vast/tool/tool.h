/* The `vast` command, which uses only the public API. */

#pragma once

#include <vast/vast.h>

#define tool_fail(error, domain, code, ...) (g_set_error (error, domain, code, __VA_ARGS__), FALSE)
#define tool_fail_usage(error, ...) \
  tool_fail (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__)

typedef enum
{
  TOOL_FORMAT_NPY,
  TOOL_FORMAT_NPZ,
  TOOL_FORMAT_IMAGE,
  TOOL_FORMAT_TABLE,
} ToolFormat;

/* One NAME=FILE argument. */
typedef struct
{
  gchar *name;
  gchar *path;
  gchar *member; /* of an .npz file, or the columns of a table, if any are named */
  GFile *file;
  ToolFormat format;
} ToolBinding;

/* Gives a list of ToolBinding. */
GPtrArray *tool_parse_bindings (gchar **arguments, gboolean are_outputs, GError **error);

/* What the command line says of tables. */
typedef struct
{
  gchar *delimiter;
  gchar *decimal;
  gchar *comments;
  gchar *empty_rows;
  gint n_skipped;
  gint n_header_rows; /* or -1 */
} ToolTableOptions;

/* Reads a table as a matrix. The second function gives it the dtype and the rank of @declared. */
VastArray *tool_read_table (const ToolBinding *binding, const ToolTableOptions *options,
                            VastDevice *device, VastDType dtype, GError **error);
VastArray *tool_load_table (const ToolBinding *binding, const ToolTableOptions *options,
                            VastDevice *device, VastArray *declared, GError **error);
gboolean tool_save_table (const ToolBinding *binding, VastArray *array, GError **error);

/* Reads any other array. The second function converts it to @dtype, if that loses no more than the precision
 * of a float. */
VastArray *tool_binding_read (const ToolBinding *self, VastDevice *device, GError **error);
VastArray *tool_binding_load (const ToolBinding *self, VastDevice *device, VastDType dtype,
                              GError **error);

/* How pictures are written, as vast_save_image_with_levels () takes it. */
typedef struct
{
  gint bits;
  gdouble black;
  gdouble white;
} ToolLevels;

/* Writes an array for each binding. */
gboolean tool_save (const GPtrArray *bindings, const GPtrArray *arrays, const ToolLevels *levels,
                    GError **error);

/* The options that several commands share. */
typedef struct
{
  gchar *operand;     /* the one argument that is no option */
  GPtrArray *inputs;  /* of ToolBinding */
  VastDevice *device; /* or NULL */
  ToolTableOptions tables;
  ToolLevels levels;
} ToolOptions;

typedef struct
{
  const gchar *summary;
  const gchar *operand; /* its name in the help */
  const gchar *noun;    /* and in an error */
  gboolean writes_files;
  const GOptionEntry *entries; /* the command's own */
} ToolSyntax;

gboolean tool_options_parse (ToolOptions *self, gchar ***arguments, const ToolSyntax *syntax,
                             GError **error);
void tool_options_clear (ToolOptions *self);

/* A graph with its inputs read and bound. */
typedef struct
{
  VastGraph *graph;
  VastGraphExecutor *executor;
  GHashTable *inputs; /* from a name to its array */
  ToolOptions options;
} ToolJob;

/* Parses the command line, and loads the graph. */
gboolean tool_job_init (ToolJob *self, gchar ***arguments, const gchar *summary,
                        const GOptionEntry *entries, gboolean writes_files, GError **error);
void tool_job_clear (ToolJob *self);

gboolean tool_devices (gchar ***arguments, GError **error);
gboolean tool_eval (gchar ***arguments, GError **error);
gboolean tool_explain (gchar ***arguments, GError **error);
gboolean tool_run (gchar ***arguments, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ToolJob, tool_job_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ToolOptions, tool_options_clear)
