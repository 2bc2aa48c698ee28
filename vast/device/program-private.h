/* The kernel cache. A program stands for one source text on one device. Programs are counted, and the
 * few hundred that were released last stay in memory too. */

#pragma once

#include "vast/device/device-private.h"

typedef struct _VastProgram VastProgram;

/* Gives a reference, and does not compile. */
VastProgram *vast_program_lookup (VastDevice *device, const VastProgramSource *source);
void vast_program_unref (VastProgram *self);
const gchar *vast_program_get_source (const VastProgram *self);

/* Memory that all users of the program share. It starts as zeros, and @size is the same at each call. */
gpointer vast_program_get_notes (VastProgram *self, gsize size);

/* Gives the back end's handle, from memory, from disk or from the compiler. The handle lasts as long as
 * the program. */
gpointer vast_program_build (VastProgram *self, GError **error);

/* Starts vast_program_build () on another thread, so that several programs compile at once. */
void vast_program_build_ahead (VastProgram *self);

/* Gives the handle if it can be had without waiting for a compiler, and else NULL. @time is how long the
 * caller has done without it since the last call. Once those times add up to the cost of loading the
 * program from disk, or of compiling it in the background, that is done. */
gpointer vast_program_poll (VastProgram *self, GTimeSpan time);

/* Binaries on disk. A cache that is damaged or cannot be written only costs a compile. */
GBytes *vast_disk_cache_read (VastDevice *device, const VastProgramSource *source);
void vast_disk_cache_write (VastDevice *device, const VastProgramSource *source, GBytes *binary);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VastProgram, vast_program_unref)
