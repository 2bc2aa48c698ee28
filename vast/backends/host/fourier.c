/* Fourier transforms by FFTW 3. Its licence is the GPL, so it is loaded if the user has it, and never linked.
 *
 * The lines go in batches to the threads of cpu. Plans are estimated and not measured, so that results do not
 * depend on timing. */

#include "vast/backends/cpu/cpu-private.h"
#include "vast/backends/host/host-private.h"

#include <dlfcn.h>
#include <pthread.h>

/* The values of fftw3.h. */
#define FFTW_PRESERVE_INPUT (1U << 4)
#define FFTW_ESTIMATE (1U << 6)
/* A plan serves the arrays whose addresses leave the same remainder by this. */
#define PLAN_ALIGNMENT 16

#define MAX_PLANS 64
/* In elements. */
#define BATCH_SIZE 32768
#define WAKING_COST 1e6

#define SHAPE_PARAMETERS                                                                      \
  gint rank, const gint *lengths, gint n_lines, gconstpointer from, const gint *from_extents, \
      gint from_stride, gint from_pitch, gpointer to, const gint *to_extents, gint to_stride, \
      gint to_pitch

enum
{
  COMPLEX,
  FROM_REAL,
  TO_REAL,
};

/* The functions of one precision. */
typedef struct
{
  gpointer (*plan_complex) (SHAPE_PARAMETERS, gint sign, guint flags);
  gpointer (*plan_from_real) (SHAPE_PARAMETERS, guint flags);
  gpointer (*plan_to_real) (SHAPE_PARAMETERS, guint flags);
  void (*execute[3]) (gpointer plan, gconstpointer from, gpointer to);
  void (*destroy) (gpointer plan);
} Library;

typedef struct
{
  const Library *library;
  VastFourier shape;
  gsize alignments[2];
} Key;

/* It is counted by reference, under the lock. */
typedef struct
{
  Key key;
  gpointer handle;
} Plan;

/* The planner takes one call at a time, whereas plans may run side by side. */
static GMutex lock;
static GQueue plans; /* the latest first */

/* Loading */

static gpointer
find (gpointer module, const gchar *prefix, const gchar *name)
{
  g_autofree gchar *symbol = g_strconcat ("fftw", prefix, "_", name, NULL);

  return dlsym (module, symbol);
}

static gpointer
open_module (const gchar *prefix, const gchar *suffix, const gchar *function)
{
  g_autofree gchar *name = g_strconcat ("libfftw3", prefix, suffix, ".so.3", NULL);
  g_autofree gchar *symbol = g_strconcat ("fftw", prefix, "_", function, NULL);

  return vast_library_open ((const gchar *[]){ name, NULL }, symbol);
}

static void
take_lock (void)
{
  g_mutex_lock (&lock);
}

static void
release_lock (void)
{
  g_mutex_unlock (&lock);
}

static gpointer
guard_forks (gpointer unused)
{
  pthread_atfork (take_lock, release_lock, release_lock);
  return NULL;
}

static gpointer
open_library (gpointer prefix)
{
  static GOnce guarding = G_ONCE_INIT;
  gpointer module = open_module (prefix, "", "plan_many_dft");
  gpointer threads = open_module (prefix, "_threads", "make_planner_thread_safe");

  if (module == NULL)
    return NULL;
  g_once (&guarding, guard_forks, NULL);
  /* The application may call the same planner, on another thread. */
  if (threads != NULL)
    ((void (*) (void)) find (threads, prefix, "make_planner_thread_safe")) ();

  Library library = {
    find (module, prefix, "plan_many_dft"),
    find (module, prefix, "plan_many_dft_r2c"),
    find (module, prefix, "plan_many_dft_c2r"),
    { find (module, prefix, "execute_dft"), find (module, prefix, "execute_dft_r2c"),
      find (module, prefix, "execute_dft_c2r") },
    find (module, prefix, "destroy_plan"),
  };

  return g_memdup2 (&library, sizeof library);
}

static const Library *
get_library (VastDType dtype)
{
  static GOnce narrow = G_ONCE_INIT, wide = G_ONCE_INIT;

  return dtype == VAST_DTYPE_FLOAT32 ? g_once (&narrow, open_library, (gpointer) "f")
                                     : g_once (&wide, open_library, (gpointer) "");
}

static const gchar *
load (VastDType dtype)
{
  return vast_dtype_is_float (dtype) && get_library (dtype) != NULL ? "FFTW" : NULL;
}

/* Plans */

static gint
get_kind (const VastFourier *shape)
{
  return !shape->is_real ? COMPLEX : shape->is_inverse ? TO_REAL : FROM_REAL;
}

static gpointer
make_plan (const Library *library, const VastFourier *shape, gconstpointer from, gpointer to)
{
  gint n = (gint) shape->length, n_lines = (gint) shape->n_lines;
  guint flags = FFTW_ESTIMATE | FFTW_PRESERVE_INPUT;

  if (get_kind (shape) == COMPLEX)
    return library->plan_complex (1, &n, n_lines, from, NULL, 1, n, to, NULL, 1, n,
                                  shape->is_inverse ? 1 : -1, flags);
  if (get_kind (shape) == FROM_REAL)
    return library->plan_from_real (1, &n, n_lines, from, NULL, 1, n, to, NULL, 1, n / 2 + 1,
                                    flags);
  return library->plan_to_real (1, &n, n_lines, from, NULL, 1, n / 2 + 1, to, NULL, 1, n, flags);
}

static void
clear_plan (gpointer data)
{
  const Plan *plan = data;

  plan->key.library->destroy (plan->handle);
}

static gint
compare_key (gconstpointer plan, gconstpointer key)
{
  return memcmp (&((const Plan *) plan)->key, key, sizeof (Key));
}

static Plan *
acquire_plan (const Library *library, const VastFourier *shape, gconstpointer from, gpointer to)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Key key = { library, *shape, { (gsize) from % PLAN_ALIGNMENT, (gsize) to % PLAN_ALIGNMENT } };
  GList *found = g_queue_find_custom (&plans, &key, compare_key);

  if (found != NULL)
    {
      g_queue_unlink (&plans, found);
      g_queue_push_head_link (&plans, found);
    }
  else
    {
      Plan plan = { key, make_plan (library, shape, from, to) };

      g_queue_push_head (&plans, g_rc_box_dup (sizeof plan, &plan));
    }
  if (plans.length > MAX_PLANS)
    g_rc_box_release_full (g_queue_pop_tail (&plans), clear_plan);
  return g_rc_box_acquire (g_queue_peek_head (&plans));
}

static void
release_plan (Plan *plan)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  g_rc_box_release_full (plan, clear_plan);
}

/* Running */

typedef struct
{
  const VastLibraryCall *call;
  guint8 *const *arrays;
  gint64 batch_size; /* in lines */
} Job;

static void
transform_batch (gpointer data, gint64 batch)
{
  const Job *job = data;
  const Library *library = get_library (job->call->dtype);
  VastFourier shape = job->call->fourier;
  gint kind = get_kind (&shape);
  gint64 first = batch * job->batch_size,
         skipped = first * (gint64) vast_dtype_get_size (job->call->dtype);
  gint64 signal_width = shape.is_real ? shape.length : 2 * shape.length;
  gint64 spectrum_width = shape.is_real ? shape.length / 2 * 2 + 2 : signal_width;
  guint8 *to = job->arrays[0] + skipped * (shape.is_inverse ? signal_width : spectrum_width);
  const guint8 *from =
      job->arrays[1] + skipped * (shape.is_inverse ? spectrum_width : signal_width);

  shape.n_lines = MIN (job->batch_size, shape.n_lines - first);

  Plan *plan = acquire_plan (library, &shape, from, to);

  library->execute[kind](plan->handle, from, to);
  release_plan (plan);
}

static void
transform (const VastLibraryCall *call, guint8 *const *arrays)
{
  Job job = { call, arrays, vast_divide_up (BATCH_SIZE, call->fourier.length) };

  vast_team_run (transform_batch, &job, vast_divide_up (call->fourier.n_lines, job.batch_size),
                 call->cost >= WAKING_COST);
}

const VastHostFunction vast_host_fourier = { load, transform };
