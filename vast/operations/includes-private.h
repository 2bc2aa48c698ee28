#pragma once

#include <gio/gio.h>

/* A user's source with the files that it includes written out in it. The whole text is then the key of
 * the kernel cache, and what a graph file stores. */
typedef struct
{
  gchar *text;
  gchar *portable_text; /* the same, with no folders in the names of its files */
  gboolean uses_header; /* it includes cl/vast.h, which is left for the caller to put before it */
  gboolean is_partial;  /* a macro names an include, which only the compiler can follow */
} VastExpansion;

/* Reads @file unless @source is given. Includes are sought beside it, then in the -I of @options. */
gboolean vast_expansion_init (VastExpansion *self, const gchar *source, GFile *file,
                              const gchar *options, GError **error);
void vast_expansion_clear (VastExpansion *self);
