#pragma once

#include "vast/core/error.h"

/* Sets a VAST_ERROR and gives FALSE or NULL, so that a refusal is one statement. They are macros
 * so that the compiler and the analyser see the constant result. */
#define vast_fail(error, code, ...) (g_set_error (error, VAST_ERROR, code, __VA_ARGS__), FALSE)
#define vast_fail_null(error, code, ...) (g_set_error (error, VAST_ERROR, code, __VA_ARGS__), NULL)

/* Whether the caller passes on an error from an earlier call, in which case a call does nothing. */
static inline gboolean
vast_error_is_set (GError **error)
{
  return error != NULL && *error != NULL;
}
