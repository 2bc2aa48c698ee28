/* Pending calls against a model in plain C, with other threads taking turns and running beside. */

#include <vast/vast.h>

#define LENGTH 6000
#define N_ARRAYS 5
#define N_STEPS 400

static VastArray *
make_waves (VastDType dtype, const gint64 *shape, gsize rank)
{
  g_autoptr (VastArray) zero = vast_array_new_int (0), one = vast_array_new_int (1);
  g_autoptr (VastArray) size = vast_array_new_int (shape[0] * (rank > 1 ? shape[1] : 1));
  g_autoptr (VastArray) steps = vast_arange (NULL, dtype, zero, size, one, NULL);
  g_autoptr (VastArray) waves = vast_sin (steps, NULL);
  VastArray *result = vast_reshape (waves, shape, rank, VAST_COPY_IF_NEEDED, NULL);

  g_assert_nonnull (result);
  return result;
}

static guint64
count_launches (void)
{
  g_autoptr (VastStats) stats = vast_device_get_stats (vast_device_get_default (NULL));

  return stats->launches;
}

static VastArray *
softmax (VastArray *x, GError **error)
{
  g_autoptr (VastArray) highest = vast_max_over (x, (gint64[]){ 1 }, 1, TRUE, error);
  g_autoptr (VastArray) shifted = vast_subtract (x, highest, error);
  g_autoptr (VastArray) weights = vast_exp (shifted, error);
  g_autoptr (VastArray) totals = vast_sum_over (weights, (gint64[]){ 1 }, 1, TRUE, error);

  return vast_divide (weights, totals, error);
}

static void
test_calls_fuse_when_temporaries_are_dropped (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (VastArray) x = make_waves (VAST_DTYPE_FLOAT32, (gint64[]){ 300, 300 }, 2);
  guint64 before = count_launches ();
  g_autoptr (VastArray) shares = softmax (x, &error);
  gdouble total = 0;

  g_assert_cmpuint (count_launches () - before, ==, 1);

  g_autoptr (VastArray) sum = vast_sum (shares, &error);

  vast_array_to_double (sum, &total, &error);
  g_assert_no_error (error);
  g_assert_cmpfloat_with_epsilon (total, 300, 0.01);
}

typedef struct
{
  VastArray *array;
  guint32 model[LENGTH];
  GBytes *view; /* a live one, or NULL */
} Variable;

typedef struct
{
  GRand *random;
  Variable variables[N_ARRAYS];
  VastArray *common; /* which every program reads, and which holds ones */
  VastArray *counter;
  guint n_counted;
} Program;

static Variable *
pick (Program *self)
{
  return &self->variables[g_rand_int_range (self->random, 0, N_ARRAYS)];
}

static void
rebind (Program *self)
{
  Variable *target = pick (self), *a = pick (self), *b = pick (self);
  g_autoptr (VastArray) product = vast_multiply (a->array, b->array, NULL);
  g_autoptr (VastArray) sum = vast_add (product, self->common, NULL);

  for (gsize i = 0; i < LENGTH; i++)
    target->model[i] = a->model[i] * b->model[i] + 1;
  g_clear_pointer (&target->view, g_bytes_unref);
  g_set_object (&target->array, sum);
}

static void
add_shifted (Program *self)
{
  Variable *target = pick (self), *source = pick (self);
  gint shift = g_rand_int_range (self->random, 0, 3);
  g_autoptr (VastArray) to = vast_array_slice (target->array, shift, LENGTH, NULL);
  g_autoptr (VastArray) from = vast_array_slice (source->array, 0, LENGTH - shift, NULL);

  g_assert_true (vast_array_update (to, "add", from, NULL));
  for (gsize i = LENGTH; i-- > (gsize) shift;)
    target->model[i] += source->model[i - shift];
}

static void
write_through_mask (Program *self)
{
  Variable *target = pick (self), *other = pick (self);
  g_autoptr (VastArray) mask = vast_less (target->array, other->array, NULL);
  g_autoptr (VastArray) part = vast_array_select (other->array, "*", &mask, 1, NULL);
  g_autoptr (VastArray) squares = vast_square (part, NULL);

  g_assert_true (g_rand_boolean (self->random) || vast_array_get_size (squares) >= 0);
  g_assert_true (vast_array_assign_at (target->array, "*", &mask, 1, squares, NULL));
  for (gsize i = 0; i < LENGTH; i++)
    if (target->model[i] < other->model[i])
      target->model[i] = other->model[i] * other->model[i];
}

static void
check (const Variable *variable, GBytes *bytes)
{
  g_assert_nonnull (bytes);
  g_assert_cmpmem (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), variable->model,
                   sizeof variable->model);
}

static void
read_one (Program *self)
{
  const Variable *variable = pick (self);
  g_autoptr (GBytes) bytes = vast_array_to_bytes (variable->array, NULL);

  check (variable, bytes);
}

static void
toggle_view (Program *self)
{
  Variable *variable = pick (self);
  g_autoptr (GBytes) before = variable->view;

  variable->view = before == NULL ? vast_array_map (variable->array, VAST_MAP_READ, NULL) : NULL;
}

static void
write_on_host (Program *self)
{
  Variable *variable = pick (self);
  g_autoptr (GBytes) view = vast_array_map (variable->array, VAST_MAP_WRITE, NULL);
  guint32 *elements = (guint32 *) g_bytes_get_data (view, NULL);

  for (gsize i = 0; i < LENGTH; i++)
    elements[i] = variable->model[i] = (guint32) i * 2654435761U;
}

static void
export_one (Program *self)
{
  const Variable *variable = pick (self);
  gpointer tensor = vast_array_to_dlpack (variable->array, VAST_DLPACK_HOST, NULL);
  g_autoptr (VastArray) imported = vast_array_new_from_dlpack (tensor, VAST_DLPACK_NONE, NULL);
  g_autoptr (GBytes) bytes = vast_array_to_bytes (imported, NULL);

  check (variable, bytes);
}

static void
count (Program *self)
{
  g_assert_true (vast_array_update (self->counter, "add", self->common, NULL));
  self->n_counted++;
}

static gpointer
take_step (gpointer data)
{
  static void (*const steps[]) (Program * self) = {
    rebind,
    rebind,
    rebind,
    add_shifted,
    add_shifted,
    add_shifted,
    write_through_mask,
    write_through_mask,
    count,
    read_one,
    toggle_view,
    write_on_host,
    export_one,
  };
  Program *self = data;

  steps[g_rand_int_range (self->random, 0, G_N_ELEMENTS (steps))](self);
  for (Variable *variable = self->variables; variable < self->variables + N_ARRAYS; variable++)
    if (variable->view != NULL)
      check (variable, variable->view);
  return NULL;
}

static VastArray *
make_filled (VastArray *(*fill) (VastDevice *, VastDType, const gint64 *, gsize, GError **) )
{
  return fill (NULL, VAST_DTYPE_UINT32, (gint64[]){ LENGTH }, 1, NULL);
}

static gpointer
run_program (gpointer data)
{
  Program *self = data;

  for (guint i = 0; i < N_ARRAYS; i++)
    self->variables[i].array = make_filled (vast_zeros);
  for (guint i = 0; i < N_STEPS; i++)
    if (g_rand_int_range (self->random, 0, 10) == 0)
      g_thread_join (g_thread_new ("turn", take_step, self));
    else
      take_step (self);
  for (Variable *variable = self->variables; variable < self->variables + N_ARRAYS; variable++)
    {
      g_autoptr (GBytes) bytes = vast_array_to_bytes (variable->array, NULL);

      check (variable, bytes);
      g_clear_pointer (&variable->view, g_bytes_unref);
      g_clear_object (&variable->array);
    }
  return NULL;
}

static void
test_random_programs_match_their_models (void)
{
  g_autoptr (VastArray) common = make_filled (vast_ones), counter = make_filled (vast_zeros);
  g_autofree Program *programs = g_new0 (Program, 3);
  GThread *threads[3];
  gint64 expected = 0, lowest = 0;

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    {
      programs[i].random = g_rand_new_with_seed (i);
      programs[i].common = common;
      programs[i].counter = counter;
      threads[i] = g_thread_new ("program", run_program, &programs[i]);
    }
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    {
      g_thread_join (threads[i]);
      g_rand_free (programs[i].random);
      expected += programs[i].n_counted;
    }

  g_autoptr (VastArray) least = vast_min (counter, NULL);

  g_assert_true (vast_array_to_int (least, &lowest, NULL));
  g_assert_cmpint (lowest, ==, expected);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/deferral/calls-fuse-when-temporaries-are-dropped",
                   test_calls_fuse_when_temporaries_are_dropped);
  g_test_add_func ("/deferral/random-programs-match-their-models",
                   test_random_programs_match_their_models);
  return g_test_run ();
}
