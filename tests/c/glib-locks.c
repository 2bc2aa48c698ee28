/* GLib locks with futexes and counts with atomics, in code that ThreadSanitizer has not instrumented. A
 * program that links this file wraps those calls, so that the sanitizer learns of the order they give. */

#include <dlfcn.h>
#include <gio/gio.h>
#include <sanitizer/tsan_interface.h>

#define EXPORTED __attribute__ ((visibility ("default")))

#define REAL(name)                                                                \
  ({                                                                              \
    static __thread gpointer real;                                                \
    (typeof (&(name))) (real != NULL ? real : (real = dlsym (RTLD_NEXT, #name))); \
  })

EXPORTED void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

EXPORTED void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

EXPORTED void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

EXPORTED gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);

  gboolean is_signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);

  __tsan_acquire (mutex);
  return is_signalled;
}

EXPORTED
gboolean (g_once_init_enter) (volatile void *location)
{
  gboolean is_first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((gpointer) location);
  return is_first;
}

EXPORTED void (g_once_init_leave) (volatile void *location, gsize result)
{
  __tsan_release ((gpointer) location);
  REAL (g_once_init_leave) (location, result);
}

/* The first instance sets up its class, which other threads then find. */
EXPORTED gpointer
g_object_new (GType type, const gchar *first_property, ...)
{
  static GMutex lock;
  va_list arguments;

  REAL (g_mutex_lock) (&lock);
  if (g_type_class_peek (type) == NULL)
    {
      g_type_class_ref (type);
      __tsan_release (&lock);
    }
  REAL (g_mutex_unlock) (&lock);
  __tsan_acquire (&lock);

  va_start (arguments, first_property);

  gpointer object = g_object_new_valist (type, first_property, arguments);

  va_end (arguments);
  return object;
}

/* A task passes from one thread to another under the lock of a main context. */
EXPORTED void
g_task_return_pointer (GTask *task, gpointer result, GDestroyNotify destroy)
{
  __tsan_release (task);
  REAL (g_task_return_pointer) (task, result, destroy);
}

EXPORTED void
g_task_return_error (GTask *task, GError *error)
{
  __tsan_release (task);
  REAL (g_task_return_error) (task, error);
}

EXPORTED gpointer
g_task_propagate_pointer (GTask *task, GError **error)
{
  __tsan_acquire (task);
  return REAL (g_task_propagate_pointer) (task, error);
}

/* What each holder did comes before the finalizer, which the last one runs. */
EXPORTED void
g_object_unref (gpointer object)
{
  static GMutex lock;
  guint *count = &((GObject *) object)->ref_count;

  REAL (g_mutex_lock) (&lock);
  __tsan_release (object);

  gboolean is_last = g_atomic_int_get (count) == 1;

  /* Vast itself reads the count, to see whether it holds the last reference. */
  __tsan_release (count);
  if (!is_last)
    REAL (g_object_unref) (object);
  REAL (g_mutex_unlock) (&lock);
  if (!is_last)
    return;
  __tsan_acquire (object);
  REAL (g_object_unref) (object);
}
