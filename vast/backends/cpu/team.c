/* The threads that share the items of a kernel. They start at the first that has several.
 *
 * One caller at a time leads the team. Each member begins with its own run of the items, so that it finds in its
 * cache what it wrote in the step before, and then helps with those of the others. Between rounds a helper stays
 * awake for a moment, and yields its core to any other thread that wants it. */

#include "vast/backends/cpu/cpu-private.h"
#include "vast/core/system-private.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#define MAX_THREADS 1024
/* In microseconds. It covers what a program in Python does between two steps. */
#define AWAKE_TIME 300
#define SPINS_PER_YIELD 64

#define LOAD(variable) __atomic_load_n (&(variable), __ATOMIC_SEQ_CST)
#define STORE(variable, value) __atomic_store_n (&(variable), value, __ATOMIC_SEQ_CST)
#define ADD(variable, amount) __atomic_fetch_add (&(variable), amount, __ATOMIC_SEQ_CST)

/* A number whose change threads can wait for. */
typedef struct
{
  _Alignas(VAST_CACHE_LINE) guint value; /* atomic */
  guint n_asleep;                        /* atomic; changes under the lock */
  GMutex lock;
  GCond changed;
} Counter;

typedef struct
{
  _Alignas(VAST_CACHE_LINE) gint64 next; /* atomic */
  gint64 end;
} Share;

static struct
{
  Counter offers;   /* counts the rounds */
  Counter visitors; /* the helpers that may be looking at the round */

  gint is_led;  /* atomic; the leader owns all below */
  gint is_open; /* atomic; while it is set or there are visitors, the round stays as it is */
  gboolean has_started;
  gint64 last_end;
  VastItemFunc func;
  gpointer data;
  gint n_shares;
  Share *shares;
} team;

static gint64 awake_time = AWAKE_TIME; /* atomic */

static gint
count_processors (void)
{
  const gchar *text = g_getenv ("VAST_THREADS");
  guint64 wanted;

  if (text != NULL && g_ascii_string_to_unsigned (text, 10, 1, MAX_THREADS, &wanted, NULL))
    return (gint) wanted;
  if (text != NULL && *text != '\0')
    g_message ("VAST_THREADS is ignored, since '%s' is not a number from 1 to %d", text,
               MAX_THREADS);
  return vast_system_count_processors ();
}

/* A forked child has none of the threads, and starts its own. */
static void
forget_threads (void)
{
  team = (typeof (team)){ .shares = team.shares };
}

gint
vast_team_get_size (void)
{
  static gsize size;

  if (g_once_init_enter (&size))
    {
      gint count = count_processors ();

      team.shares = g_aligned_alloc0 (count, sizeof (Share), _Alignof(Share));
      pthread_atfork (NULL, NULL, forget_threads);
      g_once_init_leave (&size, count);
    }
  return (gint) size;
}

/* Waiting */

static void
relax (void)
{
#ifdef __x86_64__
  __builtin_ia32_pause ();
#elif defined __aarch64__
  __asm__ volatile("yield");
#endif
}

/* Gives the value once it is no longer @seen. */
static guint
wait_for_change (Counter *self, guint seen)
{
  gint64 start = g_get_monotonic_time ();

  for (guint spins = 1; LOAD (self->value) == seen; spins++)
    if (spins % SPINS_PER_YIELD != 0)
      relax ();
    else if (g_get_monotonic_time () - start < LOAD (awake_time))
      sched_yield ();
    else
      {
        g_mutex_lock (&self->lock);
        ADD (self->n_asleep, 1);
        while (LOAD (self->value) == seen)
          g_cond_wait (&self->changed, &self->lock);
        ADD (self->n_asleep, -1);
        g_mutex_unlock (&self->lock);
      }
  return LOAD (self->value);
}

static void
wake (Counter *self)
{
  if (LOAD (self->n_asleep) == 0)
    return;
  /* Whoever has counted itself is waiting once the lock is free. */
  g_mutex_lock (&self->lock);
  g_mutex_unlock (&self->lock);
  g_cond_broadcast (&self->changed);
}

/* Rounds */

static void
take_items (gint member)
{
  for (gint i = 0; i < team.n_shares; i++)
    {
      Share *share = &team.shares[(member + i) % team.n_shares];

      for (gint64 item;
           LOAD (share->next) < share->end && (item = ADD (share->next, 1)) < share->end;)
        team.func (team.data, item);
    }
}

static gpointer
help (gpointer member)
{
  for (guint seen = 0;;)
    {
      seen = wait_for_change (&team.offers, seen);
      ADD (team.visitors.value, 1);
      if (LOAD (team.is_open))
        take_items (GPOINTER_TO_INT (member));
      ADD (team.visitors.value, -1);
      wake (&team.visitors);
    }
  return NULL;
}

/* Signals are left to the application's threads. Work goes on without a thread that cannot start. */
static void
start_threads (void)
{
  sigset_t all, before;

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  for (gint i = 1; i < vast_team_get_size (); i++)
    {
      g_autoptr (GThread) thread = g_thread_try_new ("vast-cpu", help, GINT_TO_POINTER (i), NULL);
    }
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  team.has_started = TRUE;
}

static void
lead (VastItemFunc func, gpointer data, gint64 first, gint64 end, gboolean is_long)
{
  team.func = func;
  team.data = data;
  team.n_shares = (gint) MIN (end - first, vast_team_get_size ());
  for (gint i = 0; i < team.n_shares; i++)
    team.shares[i] = (Share){ first + (end - first) * i / team.n_shares,
                              first + (end - first) * (i + 1) / team.n_shares };
  STORE (awake_time, AWAKE_TIME);
  STORE (team.is_open, TRUE);
  ADD (team.offers.value, 1);

  /* Short work would be over before a helper woke, so it wakes one only for the sake of the steps that follow. */
  if (is_long || g_get_monotonic_time () - team.last_end < AWAKE_TIME)
    {
      if (!team.has_started)
        start_threads ();
      wake (&team.offers);
    }
  take_items (0);

  STORE (team.is_open, FALSE);
  for (guint n_visitors = LOAD (team.visitors.value); n_visitors > 0;)
    n_visitors = wait_for_change (&team.visitors, n_visitors);
  team.last_end = g_get_monotonic_time ();
}

void
vast_team_run (VastItemFunc func, gpointer data, gint64 n_items, gboolean is_long)
{
  /* While another thread leads the team, this one works alone. */
  for (gint64 item = 0; item < n_items; item++)
    if (item + 1 < n_items && vast_team_get_size () > 1
        && g_atomic_int_compare_and_exchange (&team.is_led, FALSE, TRUE))
      {
        lead (func, data, item, n_items, is_long);
        STORE (team.is_led, FALSE);
        return;
      }
    else
      func (data, item);
}

void
vast_team_rest (void)
{
  STORE (awake_time, 0);
}
