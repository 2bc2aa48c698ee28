/* The kernel cache. A program stands for one source text on one device, and is never freed. */

#pragma once

#include "vast/device/device-private.h"

typedef struct _VastProgram VastProgram;

/* Does not compile. */
VastProgram *vast_program_lookup (VastDevice *device, const VastProgramSource *source);
const gchar *vast_program_get_source (const VastProgram *self);

/* Gives the back end's handle, from memory, from disk or from the compiler. */
gpointer vast_program_build (VastProgram *self, GError **error);

/* Binaries on disk. A cache that is damaged or cannot be written only costs a compile. */
GBytes *vast_disk_cache_read (VastDevice *device, const VastProgramSource *source);
void vast_disk_cache_write (VastDevice *device, const VastProgramSource *source, GBytes *binary);
