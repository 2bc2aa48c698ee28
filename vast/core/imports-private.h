/* Functions of a library that Vast is built against but does not link. A program then starts without the
 * library. Its symbols also stay out of the global scope, where they would displace those of another copy, such
 * as the libtiff in a Python package. */

#pragma once

#include "vast/core/error.h"

typedef struct
{
  const gchar *name;
  gpointer *place;
} VastImport;

typedef struct
{
  const gchar *file;
  const VastImport *imports; /* up to one without a name */
  gboolean prefers_global;   /* a copy that is in the global scope already */

  gsize has_tried;
  gchar *failure;
} VastImports;

/* A field of a struct for a function that a header declares. */
#define VAST_IMPORT_FIELD(name) __typeof__ (name) *(name);

/* Fills in each place, once for all threads. A failure is remembered, and reported with @code. */
gboolean vast_imports_load (VastImports *self, VastError code, GError **error);
