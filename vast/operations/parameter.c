#include "vast/operations/parameter.h"

G_DEFINE_ENUM_TYPE (VastParameterKind, vast_parameter_kind,
                    G_DEFINE_ENUM_VALUE (VAST_PARAMETER_ARRAY, "array"),
                    G_DEFINE_ENUM_VALUE (VAST_PARAMETER_CONTIGUOUS, "contiguous"),
                    G_DEFINE_ENUM_VALUE (VAST_PARAMETER_SCALAR, "scalar"),
                    G_DEFINE_ENUM_VALUE (VAST_PARAMETER_LOCAL_MEMORY, "local-memory"),
                    G_DEFINE_ENUM_VALUE (VAST_PARAMETER_OPTION, "option"))

G_DEFINE_BOXED_TYPE (VastParameter, vast_parameter, vast_parameter_copy, vast_parameter_free)

/**
 * vast_parameter_copy:
 * @self: a description
 *
 * Copies a description.
 *
 * Returns: (transfer full): the copy
 */
VastParameter *
vast_parameter_copy (const VastParameter *self)
{
  VastParameter *copy = g_memdup2 (self, sizeof *self);

  copy->name = g_strdup (self->name);
  return copy;
}

/**
 * vast_parameter_free: (skip)
 * @self: a description
 *
 * Frees a description.
 */
void
vast_parameter_free (VastParameter *self)
{
  g_free (self->name);
  g_free (self);
}
