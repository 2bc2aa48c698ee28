#include "algo.h"

/**
 * AlgoAlgo:
 *
 * Doubles float32 numbers, with code of its own for each kind of device.
 */
struct _AlgoAlgo
{
  GObject parent_instance;

  const gchar *name;
  VastMemRef *input;
  VastMemRef *output;
  VastOperation *kernel; /* NULL on `cpu` */
};

G_DEFINE_FINAL_TYPE (AlgoAlgo, algo_algo, G_TYPE_OBJECT)

static void
finalize (GObject *object)
{
  AlgoAlgo *self = ALGO_ALGO (object);

  g_clear_object (&self->input);
  g_clear_object (&self->output);
  g_clear_object (&self->kernel);
  G_OBJECT_CLASS (algo_algo_parent_class)->finalize (object);
}

static void
algo_algo_class_init (AlgoAlgoClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
algo_algo_init (AlgoAlgo *self)
{
  self->name = "a C loop";
}

/**
 * algo_algo_new:
 * @device: where to compute
 * @length: how many numbers each of its buffers holds
 * @error: return location for an error
 *
 * Returns: (transfer full): the object
 */
AlgoAlgo *
algo_algo_new (VastDevice *device, gsize length, GError **error)
{
  g_autoptr (AlgoAlgo) self = g_object_new (ALGO_TYPE_ALGO, NULL);
  g_autoptr (GFile) opencl = g_file_new_for_uri ("resource:///algo/twice.cl");
  g_autoptr (GFile) cuda = g_file_new_for_uri ("resource:///algo/twice.cu");

  if (g_str_has_prefix (vast_device_get_spec (device), "opencl"))
    {
      self->name = "an OpenCL kernel";
      self->kernel = VAST_OPERATION (vast_cl_operation_new_from_file (device, opencl, NULL));
    }
  else if (g_str_has_prefix (vast_device_get_spec (device), "cuda"))
    {
      self->name = "a CUDA kernel";
      self->kernel = VAST_OPERATION (vast_cuda_operation_new_from_file (device, cuda, NULL));
    }

  self->input = vast_mem_ref_new (device, length * sizeof (gfloat), error);
  self->output =
      self->input != NULL ? vast_mem_ref_new (device, length * sizeof (gfloat), error) : NULL;
  return self->output != NULL ? g_steal_pointer (&self) : NULL;
}

/**
 * algo_algo_whoami:
 * @self: the object
 *
 * Returns: what it computes with
 */
const gchar *
algo_algo_whoami (AlgoAlgo *self)
{
  return self->name;
}

/**
 * algo_algo_get_input_memory:
 * @self: the object
 *
 * Returns: (transfer none): its buffer for the input
 */
VastMemRef *
algo_algo_get_input_memory (AlgoAlgo *self)
{
  return self->input;
}

/**
 * algo_algo_get_output_memory:
 * @self: the object
 *
 * Returns: (transfer none): its buffer for the output
 */
VastMemRef *
algo_algo_get_output_memory (AlgoAlgo *self)
{
  return self->output;
}

static gboolean
is_vector (VastArray *array)
{
  return vast_array_get_dtype (array) == VAST_DTYPE_FLOAT32 && vast_array_get_rank (array) == 1;
}

static gboolean
compute_on_host (VastArray *input, VastArray *output, GError **error)
{
  g_autoptr (GBytes) numbers = vast_array_to_bytes (input, error);
  g_autoptr (GBytes) mapping = vast_array_map (output, VAST_MAP_WRITE, error);

  if (mapping == NULL)
    return FALSE;

  g_autofree gint64 *strides = vast_array_get_strides (output, &(gsize){ 0 });
  const gfloat *from = g_bytes_get_data (numbers, NULL);
  guint8 *to = (guint8 *) g_bytes_get_data (mapping, NULL) + vast_array_get_offset (output);

  for (gint64 i = 0, length = vast_array_get_size (input); i < length; i++)
    *(gfloat *) (to + i * strides[0]) = 2 * from[i];
  return TRUE;
}

/**
 * algo_algo_compute:
 * @self: the object
 * @input: a float32 vector
 * @output: one of the same length, which receives twice the input
 * @error: return location for an error
 *
 * Returns: whether it succeeded
 */
gboolean
algo_algo_compute (AlgoAlgo *self, VastArray *input, VastArray *output, GError **error)
{
  if (!is_vector (input) || !is_vector (output)
      || vast_array_get_size (input) != vast_array_get_size (output))
    {
      g_set_error (error, VAST_ERROR, VAST_ERROR_VALUE,
                   "compute takes two float32 vectors of one length");
      return FALSE;
    }
  if (self->kernel == NULL)
    return compute_on_host (input, output, error);
  return vast_operation_invokev (self->kernel, (VastArray *[]){ input, output, NULL }, error);
}
