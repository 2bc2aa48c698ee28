#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_evaluate (const gchar *formula, const gchar *array_names,
                                   VastArray **arrays, gsize n_arrays, const gchar *number_names,
                                   const gdouble *numbers, gsize n_numbers, GError **error);

VAST_API VastArray *vast_array_apply (VastArray *self, const gchar *routine, const GValue *first,
                                      const GValue *second);

#ifndef __GI_SCANNER__
/* Each stands for three arguments of vast_evaluate (), and gives variables of C their own names. */
#define VAST_NAMED_ARRAYS(...) VAST_NAMED (VastArray *, __VA_ARGS__)
#define VAST_NAMED_NUMBERS(...) VAST_NAMED (gdouble, __VA_ARGS__)
#define VAST_NO_NUMBERS NULL, NULL, 0

#define VAST_NAMED(type, ...) \
  (#__VA_ARGS__), (type[]){ __VA_ARGS__ }, sizeof ((type[]){ __VA_ARGS__ }) / sizeof (type)
#endif

G_END_DECLS
