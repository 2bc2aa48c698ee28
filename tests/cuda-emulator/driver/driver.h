#pragma once

/* One lock guards all that is declared here. A call holds it throughout, except while it runs or
 * waits for work; after that it may rely only on contexts and on references of its own. */

#include "allocation.h"

typedef struct Context Context;
typedef struct Work Work;

typedef struct
{
  Context *context;
  Work *last;
  gboolean is_blocking; /* whether it takes turns with the legacy stream */
} Stream;

struct Context
{
  int device;
  guint n_retains;
  CUresult fault;
  GQueue pending; /* Work, in the order of submission */
  Stream legacy_stream;
  GHashTable *thread_streams;
};

typedef enum
{
  NEEDS_NOTHING,
  NEEDS_DRIVER,
  NEEDS_CONTEXT,
} Needs;

typedef struct
{
  const char *function;
  Context *context; /* the current one, or NULL */
  CUresult result;
  gboolean is_over;
  gboolean is_locked;
} Call;

typedef enum
{
  HANDLE_STREAM,
  HANDLE_EVENT,
  HANDLE_MODULE,
  HANDLE_FUNCTION,
} HandleKind;

typedef CUresult (*WorkFunction) (gpointer data);

extern GMutex driver_lock;

/* call.c */
Call call_begin (const char *function, Needs needs);
void call_end (Call *self);
CUresult call_refuse (Call *self, CUresult result, const char *format, ...) G_GNUC_PRINTF (3, 4);
CUresult call_refuse_null (Call *self);
gboolean call_check_context (Call *self);
void driver_set_initialized (void);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Call, call_end)

/* Opens an entry point: declares `call`, and returns if a check or a planted fault ends it. */
#define BEGIN_CALL(needs)                            \
  g_auto (Call) call = call_begin (__func__, needs); \
  if (call.is_over)                                  \
  return call.result

/* handles.c */
gpointer handle_new (HandleKind kind, Context *context, gpointer object, GDestroyNotify destroy);
gpointer handle_resolve (Call *call, HandleKind kind, gconstpointer handle);
void handle_free (gconstpointer handle);
void handle_free_all (const Context *context);

/* device.c */
gboolean device_check (Call *call, CUdevice device);
guint device_get_architecture (CUdevice device);

/* context.c */
Context *context_get (CUdevice device);
Context *context_get_current (void);
Context *context_resolve (Call *call, CUcontext handle);

/* work.c */
Work *work_submit (Stream *stream, WorkFunction run, gpointer data, GDestroyNotify destroy);
Work *work_submit_marker (Stream *stream, Work *awaited);
Work *work_get_last (Stream *stream);
Work *work_ref (Work *self);
void work_unref (Work *self);
gint64 work_get_end_time (const Work *self);
CUresult work_finish (Work *self);
CUresult work_finish_all (Context *context);
CUresult work_query (Work *self);

/* stream.c */
Stream *stream_resolve (Call *call, CUstream handle);
void stream_free (gpointer data);
