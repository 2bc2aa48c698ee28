#include "vast/graph/graph.h"
#include "vast/routines/random-private.h"

struct _VastGenerator
{
  GObject parent_instance;

  VastDevice *device; /* or NULL */
  guint64 seed;
  guint64 n_draws; /* atomic */
};

/**
 * VastGenerator:
 *
 * A source of random numbers that takes a new key for each draw.
 *
 * The key of the nth draw is [func@Vast.random_bits] of the seed and n, so a seed gives the same
 * numbers in every language. Threads may share a generator. A graph cannot record its draws, since
 * every run would repeat them.
 */
G_DEFINE_FINAL_TYPE (VastGenerator, vast_generator, G_TYPE_OBJECT)

static void
vast_generator_finalize (GObject *object)
{
  g_clear_object (&VAST_GENERATOR (object)->device);
  G_OBJECT_CLASS (vast_generator_parent_class)->finalize (object);
}

static void
vast_generator_class_init (VastGeneratorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = vast_generator_finalize;
}

static void
vast_generator_init (VastGenerator *self)
{
}

/**
 * vast_generator_new:
 * @device: (nullable): where to draw, or %NULL for the device of the arguments, else the default
 * @seed: any number
 *
 * Creates a generator that has not drawn yet.
 *
 * Returns: (transfer full): the generator
 */
VastGenerator *
vast_generator_new (VastDevice *device, guint64 seed)
{
  g_return_val_if_fail (device == NULL || VAST_IS_DEVICE (device), NULL);

  VastGenerator *self = g_object_new (VAST_TYPE_GENERATOR, NULL);

  g_set_object (&self->device, device);
  self->seed = seed;
  return self;
}

/**
 * vast_generator_get_n_draws:
 * @self: a generator
 *
 * Counts the keys that the generator has taken. With the seed, that is all its state.
 *
 * Returns: their number
 */
guint64
vast_generator_get_n_draws (VastGenerator *self)
{
  g_return_val_if_fail (VAST_IS_GENERATOR (self), 0);

  return __atomic_load_n (&self->n_draws, __ATOMIC_RELAXED);
}

/**
 * vast_generator_set_n_draws:
 * @self: a generator
 * @n_draws: how many draws to count as made
 *
 * Goes back to an earlier state, or skips ahead.
 */
void
vast_generator_set_n_draws (VastGenerator *self, guint64 n_draws)
{
  g_return_if_fail (VAST_IS_GENERATOR (self));

  __atomic_store_n (&self->n_draws, n_draws, __ATOMIC_RELAXED);
}

/**
 * vast_generator_take_key:
 * @self: a generator
 * @error: return location for an error
 *
 * Takes the key of the next draw, as for [func@Vast.random_uniform] or as an input of a graph.
 *
 * Returns: (transfer full): a weak integer
 */
VastArray *
vast_generator_take_key (VastGenerator *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_GENERATOR (self), NULL);

  if (vast_error_is_set (error))
    return NULL;
  if (vast_graph_get_recording () != NULL)
    return vast_fail_null (error, VAST_ERROR_TYPE,
                           "a Generator cannot be recorded, since every run would repeat its "
                           "numbers; pass a key to random.uniform and its kin");

  g_autoptr (VastArray) seed = vast_array_new_uint (self->seed);
  g_autoptr (VastArray) counter =
      vast_array_new_uint (__atomic_add_fetch (&self->n_draws, 1, __ATOMIC_RELAXED));
  g_autoptr (VastArray) bits = vast_random_bits_on (vast_device_get_host (), seed, counter, error);
  g_autoptr (GBytes) bytes = bits != NULL ? vast_array_to_bytes (bits, error) : NULL;

  return bytes != NULL ? vast_array_new_uint (*(const guint64 *) g_bytes_get_data (bytes, NULL))
                       : NULL;
}

/* NumPy's generators refuse bounds in the wrong order, which a draw by key takes. */
static gboolean
check_rising (VastArray *low, VastArray *high, GError **error)
{
  static const gchar message[] = "uniform: the upper bound lies below the lower one";

  if (low->kind == VAST_ARRAY_WEAK && high->kind == VAST_ARRAY_WEAK)
    return vast_scalar_to_double (low->scalar) <= vast_scalar_to_double (high->scalar)
           || vast_fail (error, VAST_ERROR_VALUE, "%s", message);

  g_autoptr (VastArray) rises = vast_less_equal (low, high, error);

  return rises != NULL && vast_require (rises, VAST_ERROR_VALUE, message, error);
}

/**
 * vast_generator_uniform:
 * @self: a generator
 * @dtype: a float dtype, or %VAST_DTYPE_INVALID for float64
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @low: the lower bound, which broadcasts to the shape
 * @high: the upper bound, which may not lie below it
 * @error: return location for an error
 *
 * Calls [func@Vast.random_uniform] with the next key.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_generator_uniform (VastGenerator *self, VastDType dtype, const gint64 *shape, gsize rank,
                        VastArray *low, VastArray *high, GError **error)
{
  g_autoptr (VastArray) key = vast_generator_take_key (self, error);
  g_autoptr (VastArray) draws =
      key != NULL ? vast_random_uniform (self->device, dtype, shape, rank, key, low, high, error)
                  : NULL;

  return draws != NULL && check_rising (low, high, error) ? g_steal_pointer (&draws) : NULL;
}

/**
 * vast_generator_normal:
 * @self: a generator
 * @dtype: a float dtype, or %VAST_DTYPE_INVALID for float64
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @mean: the mean, which broadcasts to the shape
 * @deviation: the standard deviation
 * @error: return location for an error
 *
 * Calls [func@Vast.random_normal] with the next key.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_generator_normal (VastGenerator *self, VastDType dtype, const gint64 *shape, gsize rank,
                       VastArray *mean, VastArray *deviation, GError **error)
{
  g_autoptr (VastArray) key = vast_generator_take_key (self, error);

  return key != NULL
             ? vast_random_normal (self->device, dtype, shape, rank, key, mean, deviation, error)
             : NULL;
}

/**
 * vast_generator_exponential:
 * @self: a generator
 * @dtype: a float dtype, or %VAST_DTYPE_INVALID for float64
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @scale: the mean, which broadcasts to the shape
 * @error: return location for an error
 *
 * Calls [func@Vast.random_exponential] with the next key.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_generator_exponential (VastGenerator *self, VastDType dtype, const gint64 *shape, gsize rank,
                            VastArray *scale, GError **error)
{
  g_autoptr (VastArray) key = vast_generator_take_key (self, error);

  return key != NULL ? vast_random_exponential (self->device, dtype, shape, rank, key, scale, error)
                     : NULL;
}

/**
 * vast_generator_integers:
 * @self: a generator
 * @dtype: an integer dtype, or %VAST_DTYPE_INVALID for int64
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @low: the lowest, which broadcasts to the shape
 * @high: one more than the highest
 * @error: return location for an error
 *
 * Calls [func@Vast.random_integers] with the next key.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_generator_integers (VastGenerator *self, VastDType dtype, const gint64 *shape, gsize rank,
                         VastArray *low, VastArray *high, GError **error)
{
  g_autoptr (VastArray) key = vast_generator_take_key (self, error);

  return key != NULL
             ? vast_random_integers (self->device, dtype, shape, rank, key, low, high, error)
             : NULL;
}

/**
 * vast_generator_choice:
 * @self: a generator
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @population: an array whose first axis runs along the items, or a weak integer for the integers
 *   below it
 * @replace: whether an item may be drawn again
 * @p: (nullable): the probability of each item, or %NULL for equal ones
 * @error: return location for an error
 *
 * Calls [func@Vast.random_choice] with the next key.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_generator_choice (VastGenerator *self, const gint64 *shape, gsize rank, VastArray *population,
                       gboolean replace, VastArray *p, GError **error)
{
  g_autoptr (VastArray) key = vast_generator_take_key (self, error);

  return key != NULL
             ? vast_random_choice (self->device, shape, rank, key, population, replace, p, error)
             : NULL;
}

/**
 * vast_generator_permutation:
 * @self: a generator
 * @population: an array whose first axis runs along the items, or a weak integer for the integers
 *   below it
 * @error: return location for an error
 *
 * Calls [func@Vast.random_permutation] with the next key.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_generator_permutation (VastGenerator *self, VastArray *population, GError **error)
{
  g_autoptr (VastArray) key = vast_generator_take_key (self, error);

  return key != NULL ? vast_random_permutation (self->device, key, population, error) : NULL;
}

/**
 * vast_generator_shuffle:
 * @self: a generator
 * @x: an array with an axis
 * @error: return location for an error
 *
 * Puts the items along the first axis of @x in a random order, in place.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_generator_shuffle (VastGenerator *self, VastArray *x, GError **error)
{
  g_autoptr (VastArray) shuffled = vast_generator_permutation (self, x, error);

  return shuffled != NULL && vast_array_assign (x, shuffled, error);
}
