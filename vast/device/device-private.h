#pragma once

#include "vast/device/backend-private.h"
#include "vast/device/device.h"
#include "vast/device/workers-private.h"

struct _VastDevice
{
  GObject parent_instance;

  const VastBackend *backend; /* NULL in a default-constructed object */
  gpointer native;
  VastDeviceInfo info;
  gchar *spec;
  VastQueue *queue;
  VastQueue *transfer_queue; /* for the host's reads and writes, which other work must not delay */
  VastDevice *first_tier;    /* `cpu`, if that runs this device's plans until they are compiled */
  VastEvent *done;           /* stands for each command that ended before its enqueue returned */

  /* Held while enqueueing, and guards the state of every block. Only a failure waits with it held. */
  GMutex lock;
  GPtrArray *busy; /* the last event of each queue that may have work */

  /* Guards the rest, and is taken last. */
  GMutex stats_lock;
  VastStats stats;
  guint64 memory_limit;
  VastAllocator *allocator;
  VastCachingAllocator *own_allocator;
  VastCachingAllocator *host_allocator;
  GSList *caches;         /* of this device's memory; it only grows at its head */
  guint64 retiring_bytes; /* freed, and waiting for work to end */
  guint64 n_retired;
  guint64 n_reaped;
  GCond reaped;
  VastWorkers reaper;
};

#define VAST_COUNT(device, counter, amount) \
  G_STMT_START                              \
  {                                         \
    g_mutex_lock (&(device)->stats_lock);   \
    (device)->stats.counter += (amount);    \
    g_mutex_unlock (&(device)->stats_lock); \
  }                                         \
  G_STMT_END

VastDevice *vast_device_new (const VastBackend *backend, gpointer native,
                             const VastDeviceInfo *info, guint index);

/* The device whose back end translates kernels for @self, or NULL if they are only compiled. */
static inline VastDevice *
vast_device_get_translator (VastDevice *self)
{
  return self->backend->translate != NULL ? self : self->first_tier;
}

/* The device whose back end runs a queue of @self. */
static inline VastDevice *
vast_device_get_runner (VastDevice *self, gboolean is_first_tier)
{
  return is_first_tier ? self->first_tier : self;
}

/* The device that holds plain host memory. */
VastDevice *vast_device_get_host (void);

static inline gboolean
vast_host_has_library (VastLibraryFunction function, VastDType dtype)
{
  const VastDevice *host = vast_device_get_host ();

  return host->backend->find_library (host->native, function, dtype) != NULL;
}

/* Refuses a device that was not opened, and one that a fork made unusable. */
gboolean vast_device_check (VastDevice *self, GError **error);

/* A checked device; NULL stands for that of the thread-default queue, else the default. */
VastDevice *vast_device_resolve (VastDevice *self, GError **error);

/* The last event of each queue that may have work. */
GPtrArray *vast_device_list_busy (VastDevice *self);

/* Set in the child of a process that had started a driver or a worker, while the child has one thread. */
extern gboolean vast_forked;

static inline gboolean
vast_process_is_forked (void)
{
  return vast_forked;
}

/* Whether the driver's threads are gone, so that no call may reach the driver. */
static inline gboolean
vast_device_is_forked (const VastDevice *self)
{
  return vast_forked && !self->backend->is_host;
}

/* Finishes the work of @self when the process exits. Handlers run last to
 * first, so this is called again once a compiler has registered its own. */
void vast_lifetime_watch (VastDevice *self);

/* Counts work on other threads that the end of the process must wait for. */
void vast_lifetime_hold (void);
void vast_lifetime_release (void);
