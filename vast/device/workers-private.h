/* Threads that take jobs in order, and end when there are none. A GThreadPool keeps idle threads, and in a
 * forked child it hands them jobs that never run. */

#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct
{
  void (*func) (gpointer job);
  guint max_threads;

  GMutex lock;
  GQueue jobs;
  guint n_threads;
  pid_t process; /* that the threads are in */
} VastWorkers;

#define VAST_WORKERS_INIT(func, max_threads) \
  {                                          \
    func, max_threads                        \
  }

void vast_workers_push (VastWorkers *self, gpointer job);
