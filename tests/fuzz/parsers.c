/* For libFuzzer. FUZZ_TARGET names the parser; see ./dev fuzz. */

#include "vast/backends/cuda/dialect-private.h"
#include "vast/operations/includes-private.h"

#include <sys/mman.h>
#include <unistd.h>
#include <vast/vast.h>

#define MEMORY_LIMIT (64 << 20)

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static VastDevice *device;

static void
print (VastArray *array)
{
  if (array == NULL)
    return;
  g_free (vast_array_to_string (array, NULL));
  g_object_unref (array);
}

static void
read_npy (GFile *file, const gchar *text)
{
  print (vast_load_npy (file, device, NULL));
}

static void
read_npz (GFile *file, const gchar *text)
{
  print (vast_load_npz (file, "x", device, NULL));
}

static void
read_table (GFile *file, const gchar *text)
{
  g_autoptr (VastTableReader) reader = vast_table_reader_new ();

  print (vast_table_reader_read (reader, file, device, VAST_DTYPE_FLOAT32, NULL));
  vast_table_reader_set_skipped_lines (reader, strlen (text) % 3);
  vast_table_reader_set_marks (reader, NULL, ",", NULL);
  vast_table_reader_add_column (reader, -1);
  print (vast_table_reader_read (reader, file, device, VAST_DTYPE_INT64, NULL));
  vast_table_reader_set_header_rows (reader, (gint) (strlen (text) % 4) - 1);
  vast_table_reader_set_comment_sign (reader, strlen (text) % 5 == 0 ? "%" : NULL, NULL);
  vast_table_reader_set_empty_rows (reader, VAST_EMPTY_ROWS_KEEP);
  vast_table_reader_add_named_column (reader, "x");
  print (vast_table_reader_read (reader, file, device, VAST_DTYPE_UINT8, NULL));
}

static void
read_graph (GFile *file, const gchar *text)
{
  g_autoptr (VastGraph) graph = vast_graph_load (file, NULL);
  g_autoptr (VastGraphExecutor) executor =
      graph != NULL ? vast_graph_executor_new (graph, device, NULL) : NULL;

  if (executor != NULL)
    g_free (vast_graph_executor_explain_dot (executor, NULL));
}

static void
read_index (GFile *file, const gchar *text)
{
  g_autoptr (VastArray) x = vast_zeros (device, VAST_DTYPE_INT8, (gint64[]){ 3, 4, 5 }, 3, NULL);

  print (vast_array_index (x, text, NULL));
}

static void
read_formula (GFile *file, const gchar *text)
{
  g_autoptr (VastArray) a = vast_ones (device, VAST_DTYPE_FLOAT32, (gint64[]){ 3, 4 }, 2, NULL);
  g_autoptr (VastArray) n = vast_ones (device, VAST_DTYPE_INT8, (gint64[]){ 4 }, 1, NULL);
  gdouble k = 0.5;

  g_autoptr (VastGraph) graph = vast_graph_new ();

  /* A short formula can ask for any amount of work, so it is recorded and not run. */
  vast_graph_begin (graph, NULL);

  g_autoptr (VastArray) result =
      vast_evaluate (text, VAST_NAMED_ARRAYS (a, n), VAST_NAMED_NUMBERS (k), NULL);

  vast_graph_end (graph, NULL);
}

static void
read_image (GFile *file, const gchar *text)
{
  print (vast_load_image_stack (file, device, NULL));
}

/* No file is included, so that none of the machine's is read. */
static void
read_kernel (GFile *file, const gchar *text)
{
  VastExpansion expansion = { NULL };

  if (strstr (text, "include") == NULL && vast_expansion_init (&expansion, text, NULL, NULL, NULL))
    g_free (vast_cuda_translate (&(VastProgramSource){ expansion.text }, "", NULL));
  vast_expansion_clear (&expansion);
}

static const struct
{
  const gchar *name;
  void (*read) (GFile *file, const gchar *text);
} targets[] = {
  { "npy", read_npy },         { "npz", read_npz },     { "table", read_table },
  { "graph", read_graph },     { "index", read_index }, { "kernel", read_kernel },
  { "formula", read_formula }, { "image", read_image },
};

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  gint descriptor = memfd_create ("input", 0);
  g_autofree gchar *path = g_strdup_printf ("/proc/self/fd/%d", descriptor);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree gchar *text = g_utf8_make_valid (size > 0 ? (const gchar *) data : "", (gssize) size);
  guint target = 0;

  while (g_strcmp0 (g_getenv ("FUZZ_TARGET"), targets[target].name) != 0)
    if (++target == G_N_ELEMENTS (targets))
      g_error ("FUZZ_TARGET names no parser");
  device = vast_device_open ("cpu", NULL);
  vast_device_set_memory_limit (device, MEMORY_LIMIT);
  if (write (descriptor, data, size) == (gssize) size)
    targets[target].read (file, text);
  close (descriptor);
  return 0;
}
