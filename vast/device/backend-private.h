/* What a back end implements. Queues, events, buffers and programs are its own opaque handles. */

#pragma once

#include "vast/core/procedure-private.h"
#include "vast/kernel/schedule-private.h"

typedef struct
{
  gchar *name;
  gchar *driver;  /* changes whenever compiled kernels may differ */
  gchar *problem; /* why it cannot compute, or NULL */
  gboolean is_gpu;
  gboolean shares_host_memory;
  gboolean is_blocking; /* whoever enqueues work also waits for it */
  gboolean
      has_two_tiers; /* it computes on the host's cores, so the loops of `cpu` can stand in for it */
  gboolean
      rounds_as_host;     /* it keeps subnormal numbers, and rounds quotients and roots correctly */
  gboolean limits_groups; /* a kernel may allow smaller work-groups than it was compiled for */
  guint64 memory_size;
  guint64 max_allocation;
  guint64 local_memory_size;
  gsize alignment; /* of the start of a buffer that a kernel is given */
  VastTarget target;
} VastDeviceInfo;

typedef struct _VastBuffer VastBuffer;

struct _VastBuffer
{
  gpointer handle;
  guint8 *host; /* its address in this process, if the host can use it there */
  gsize size;
  gboolean is_borrowed; /* its handle is neither retained nor released */
  gboolean owns_host; /* the host memory is from vast_host_allocate (), and goes with the buffer */
  gboolean is_used_in_place; /* the driver is known to keep no copy of the host memory */

  /* Of a part of another buffer. */
  const VastBuffer *whole;
  gsize origin; /* a multiple of the device's alignment */
};

typedef enum
{
  VAST_COMMAND_LAUNCH,
  VAST_COMMAND_LIBRARY, /* its arguments are the arrays of a library call */
  VAST_COMMAND_COPY,
  VAST_COMMAND_FILL,
  VAST_COMMAND_UPLOAD,
  VAST_COMMAND_DOWNLOAD,
  VAST_COMMAND_MAP, /* makes the host address of a shared buffer valid */
  VAST_COMMAND_UNMAP,
  VAST_COMMAND_MARK, /* does nothing, after all that came before */
} VastCommandKind;

/* A part of a buffer, a value, or local memory if it has neither. */
typedef struct
{
  const VastBuffer *buffer;
  gsize offset; /* for a launch, a multiple of the device's alignment */
  gconstpointer value;
  gsize size;
} VastArgument;

#define VAST_MAX_DIMENSIONS 3

/* Work-items. A local size of 0 is left to the driver. */
typedef struct
{
  guint n_dimensions;
  gsize global[VAST_MAX_DIMENSIONS];
  gsize local[VAST_MAX_DIMENSIONS];
} VastGrid;

/* A queue has this many streams, each an in-order queue of the driver, so that independent commands of one
 * submission can overlap. */
#define VAST_STREAMS 4

typedef struct
{
  VastCommandKind kind;
  gboolean
      is_for_first_tier; /* so its program is a translation, and it runs at the host's addresses */

  /* Its place in a submission. If follows[s] is not 0, the command waits for the one that lies that many
   * places before it, on stream s. A command that is waited for has `signals` set, and gets an event. */
  guint stream;
  guint follows[VAST_STREAMS];
  gboolean signals;

  /* Transfers and mappings. */
  const VastBuffer *buffer;
  gsize offset;
  gsize size;
  gpointer host;
  const VastBuffer *source; /* of a copy */
  gsize source_offset;
  guint8 filler;
  gboolean writable;

  /* Launches. */
  gpointer program;
  const VastArgument *arguments;
  guint n_arguments;
  VastGrid grid;
  const VastLibraryCall *library;
} VastCommand;

typedef struct
{
  const gchar *text;        /* OpenCL C */
  const gchar *options;     /* NULL for a generated kernel, whose parameters are not described */
  const gchar *kernel_name; /* NULL for the only one */
  const gchar *cuda_text;   /* CUDA C++ that follows the text, or NULL */
} VastProgramSource;

typedef enum
{
  VAST_SPACE_VALUE,
  VAST_SPACE_GLOBAL,
  VAST_SPACE_LOCAL,
} VastSpace;

typedef struct
{
  gchar *name;
  gchar *
      type; /* without the star of a pointer; by OpenCL's name, if the back end sees through typedefs */
  VastSpace space;
  gboolean is_pointer;
  gboolean is_const;
} VastDeclaration;

/* What the compiler tells of a kernel. */
typedef struct
{
  gchar *name;
  GArray *declarations;
  gsize max_group_size;
  gsize required_group[VAST_MAX_DIMENSIONS]; /* zeros if it has no such attribute */
  guint64 local_memory_size;                 /* that it declares itself */
} VastKernelInfo;

typedef void (*VastFoundDeviceFunc) (gpointer native, const VastDeviceInfo *info, gpointer data);

typedef struct
{
  const gchar *name;
  gboolean is_host; /* its buffers are plain memory, which needs no mapping and no handle */
  gboolean is_cuda; /* it compiles CUDA C++ too, and its handles are addresses */

  /* Reports each usable device, or says why there is none. Devices are never freed. */
  gboolean (*discover) (VastFoundDeviceFunc found, gpointer data, GError **error);

  /* Fills in a buffer of the size given in it. If it has a host address, it wraps that memory.
   * On a device with two tiers, this is called only when the driver first needs the buffer. */
  gboolean (*allocate) (gpointer device, VastBuffer *buffer, GError **error);
  /* Makes the handle of a part. */
  gboolean (*divide) (VastBuffer *part, GError **error);
  /* Does not wait, unless the driver does. A reservation may still have work, and any other buffer may
   * still be being unmapped. */
  void (*release) (gpointer device, VastBuffer *buffer);

  /* Host memory that the device transfers to and from by itself. */
  gboolean (*allocate_pinned) (gpointer device, VastBuffer *buffer, GError **error);
  void (*release_pinned) (gpointer device, VastBuffer *buffer);

  /* A back end has these four, or the three after them. A translation holds no value of a scalar. It is launched
   * as a program is, with the arguments that vast_source_init_translated () describes. */
  gpointer (*translate) (gpointer device, const VastKernel *kernel, const VastSchedule *schedule);
  gpointer (*translate_procedure) (gpointer device, const VastProcedureCall *call,
                                   const GPtrArray *accesses);
  GDestroyNotify translation_free;
  /* Runs a translation at once and wholly on the calling thread, with no lock and no ordering. @addresses has the
   * host address of each of its buffers, from which the offsets in @parameters count. */
  void (*run_translation) (gconstpointer translation, guint8 *const *addresses,
                           gconstpointer parameters);

  /* A program is built from its source, or from a binary that an earlier build gave. */
  gpointer (*build) (gpointer device, const VastProgramSource *source, GBytes **binary,
                     GError **error);
  gpointer (*load) (gpointer device, const VastProgramSource *source, GBytes *binary);
  const VastKernelInfo *(*describe) (gpointer program);
  /* Launches of the program may still be in flight. */
  void (*unload) (gpointer device, gpointer program);

  /* On a device with two tiers: waits while another process compiles a generated kernel, and gives the
   * binary, or NULL. That process ends with the calling thread. */
  GBytes *(*compile_apart) (gpointer device, const VastProgramSource *source);

  /* The name of the library that has the function for the device, or NULL. The first call loads that library. */
  const gchar *(*find_library) (gpointer device, VastLibraryFunction function, VastDType dtype);

  /* Queues run their commands in order. */
  gpointer (*queue_new) (gpointer device, GError **error);
  void (*queue_flush) (gpointer queue);
  void (*queue_finish) (gpointer queue); /* for when no event can be had */
  void (*queue_free) (gpointer queue);

  /* Does not wait. Gives an event if one is asked for, unless the command is already done. Calls
   * are serialised for each device. */
  gboolean (*enqueue) (gpointer device, gpointer queue, const VastCommand *command,
                       const gpointer *after, guint n_after, gpointer *event, GError **error);

  gboolean (*event_wait) (gpointer event, GError **error);
  gboolean (*event_has_ended) (gpointer event, GTimeSpan patience); /* in success or failure */
  gboolean (*event_is_complete) (gpointer event);
  void (*event_free) (gpointer event);
} VastBackend;

/* An array of declarations, which owns their texts. */
GArray *vast_declarations_new (void);
void vast_kernel_info_clear (VastKernelInfo *self);

/* In order of preference, ending in NULL; vast/init.c defines it. */
extern const VastBackend *const vast_backends[];

/* Enough for any vector. */
#define VAST_HOST_ALIGNMENT 128

/* Host memory for a buffer. Free it with free (). */
gpointer vast_host_allocate (gsize size, GError **error);
