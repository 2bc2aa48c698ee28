/* Tensors that are filled in by hand, against the layout in DLPack's specification. */

#include <vast/vast.h>

typedef struct
{
  gpointer data;
  gint32 device[2];
  gint32 ndim;
  guint8 code;
  guint8 bits;
  guint16 lanes;
  gint64 *shape;
  gint64 *strides;
  guint64 byte_offset;
} Tensor;

typedef struct Managed
{
  guint32 version[2];
  gpointer manager_ctx;
  void (*deleter) (struct Managed *self);
  guint64 flags;
  Tensor dl_tensor;
} Managed;

static void
count_deletion (Managed *self)
{
  g_atomic_int_inc ((gint *) self->manager_ctx);
}

static void
assert_prints (VastArray *array, const gchar *expected)
{
  g_autofree gchar *text = vast_array_to_string (array, NULL);

  g_assert_cmpstr (text, ==, expected);
}

static void
test_a_tensor_without_strides_is_row_major_and_deleted_once (void)
{
  gint16 elements[] = { 0, 1, 2, 3, 4 };
  gint n_deletions = 0;
  Managed managed = { { 2, 0 },
                      &n_deletions,
                      count_deletion,
                      1,
                      { elements, { 1, 0 }, 2, 0, 16, 1, (gint64[]){ 2, 2 }, NULL, 2 } };
  g_autoptr (GError) error = NULL;

  g_assert_null (vast_array_new_from_dlpack (&managed, VAST_DLPACK_NONE, &error));
  g_assert_error (error, VAST_ERROR, VAST_ERROR_NOT_SUPPORTED);
  managed.version[0] = 1;

  VastArray *array = vast_array_new_from_dlpack (&managed, VAST_DLPACK_NONE, NULL);

  assert_prints (array, "[[1 2]\n [3 4]]");
  g_assert_true (vast_array_is_read_only (array));
  g_assert_cmpint (n_deletions, ==, 0);
  g_object_unref (array);
  g_assert_cmpint (n_deletions, ==, 1);
}

static void
test_an_opencl_tensor_holds_the_buffer_and_an_offset (void)
{
  VastDevice *device = vast_device_open ("opencl", NULL);

  if (device == NULL)
    {
      g_test_skip ("there is no OpenCL device");
      return;
    }

  g_autoptr (VastArray) whole = vast_array_new_from_data (device, VAST_DTYPE_INT32, (gint64[]){ 4 },
                                                          1, (gint32[]){ 5, 6, 7, 8 }, 16, NULL);
  g_autoptr (VastArray) backwards = vast_array_index (whole, "::-2", NULL);
  Managed *ours = vast_array_to_dlpack (backwards, VAST_DLPACK_NONE, NULL);
  gint n_deletions = 0;
  Managed theirs = { { 1, 1 }, &n_deletions, count_deletion, 0, ours->dl_tensor };

  g_assert_cmpint (ours->dl_tensor.device[0], ==, 4);
  g_assert_cmpuint (ours->dl_tensor.byte_offset, ==, 12);
  g_assert_cmpint (ours->dl_tensor.strides[0], ==, -2);

  VastArray *array = vast_array_new_from_dlpack (&theirs, VAST_DLPACK_NONE, NULL);

  g_assert_true (vast_array_get_device (array) == device);
  assert_prints (array, "[8 6]");
  g_object_unref (array);
  g_assert_true (vast_device_synchronize (device, NULL));
  g_assert_cmpint (n_deletions, ==, 1);
  ours->deleter (ours);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/dlpack/a-tensor-without-strides-is-row-major-and-deleted-once",
                   test_a_tensor_without_strides_is_row_major_and_deleted_once);
  g_test_add_func ("/dlpack/an-opencl-tensor-holds-the-buffer-and-an-offset",
                   test_an_opencl_tensor_holds_the_buffer_and_an_offset);
  return g_test_run ();
}
