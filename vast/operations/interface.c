/* From the parameters that the compiler reports to those that a caller gives arrays for. */

#include "vast/core/error-private.h"
#include "vast/kernel/template-private.h"
#include "vast/operations/user-kernel-private.h"

#define DATA_SUFFIX "_data"

/* Reads a name of OpenCL's, such as float4, or of cl/vast.h. */
static gboolean
read_known_type (const gchar *type, VastKernelParameter *result)
{
  gsize length = strcspn (type, "0123456789");

  if (g_str_has_prefix (type, "vast_"))
    result->parameter.dtype = vast_dtype_from_name (type + strlen ("vast_"));
  for (VastDType dtype = VAST_DTYPE_INT8; dtype <= VAST_DTYPE_FLOAT64; dtype++)
    {
      const gchar *name = vast_dtype_get_source_name (dtype);

      if (strlen (name) == length && g_str_has_prefix (type, name)
          && g_strv_contains ((const gchar *[]){ "", "2", "3", "4", "8", "16", NULL },
                              type + length))
        {
          result->parameter.dtype = dtype;
          result->lanes =
              type[length] == '3' ? 4 : (gint) MAX (g_ascii_strtoll (type + length, NULL, 10), 1);
          result->takes_bools = dtype == VAST_DTYPE_UINT8;
        }
    }
  return result->parameter.dtype != VAST_DTYPE_INVALID || g_str_equal (type, "void")
         || g_str_equal (type, "half");
}

static gboolean
is_layout (const VastDeclaration *declaration)
{
  return !declaration->is_pointer
         && (g_str_equal (declaration->type, "vast_layout")
             || g_str_equal (declaration->type, "vast_out_layout"));
}

/* @next is the declaration that follows, or NULL. */
static VastParameter
classify (const VastDeclaration *declaration, const VastDeclaration *next)
{
  VastParameter parameter = { .name = g_strdup (declaration->name),
                              .kind = VAST_PARAMETER_SCALAR,
                              .access = VAST_MAP_READ };

  if (declaration->space == VAST_SPACE_VALUE)
    return parameter;
  parameter.kind = declaration->space == VAST_SPACE_LOCAL ? VAST_PARAMETER_LOCAL_MEMORY
                                                          : VAST_PARAMETER_CONTIGUOUS;
  parameter.access |= declaration->is_const ? 0 : VAST_MAP_WRITE;
  if (declaration->space == VAST_SPACE_LOCAL || next == NULL || !is_layout (next))
    return parameter;

  parameter.kind = VAST_PARAMETER_ARRAY;
  if (g_str_equal (next->type, "vast_out_layout"))
    parameter.access = VAST_MAP_WRITE;
  if (g_str_has_suffix (parameter.name, DATA_SUFFIX))
    parameter.name[strlen (parameter.name) - strlen (DATA_SUFFIX)] = '\0';
  return parameter;
}

/* A plain pointer may point to anything, but Vast must know what else it fills in. */
static gboolean
check_usable (const VastKernelParameter *self, const VastDeclaration *declaration, GError **error)
{
  VastParameterKind kind = self->parameter.kind;

  if (declaration->is_pointer
      && (kind == VAST_PARAMETER_CONTIGUOUS || kind == VAST_PARAMETER_LOCAL_MEMORY))
    return TRUE;
  if (self->parameter.dtype != VAST_DTYPE_INVALID && self->lanes == 1)
    return TRUE;
  return vast_fail (error, VAST_ERROR_NOT_SUPPORTED,
                    "the parameter '%s' has the type %s, which is no dtype; only a plain pointer "
                    "can be to such a type",
                    self->parameter.name, declaration->type);
}

static void
clear_parameter (gpointer parameter)
{
  g_free (((VastKernelParameter *) parameter)->parameter.name);
}

VastKernelInterface *
vast_kernel_interface_new (const VastKernelInfo *info, VastResolveFunc resolve, gpointer data,
                           GError **error)
{
  VastKernelInterface *self = g_new0 (VastKernelInterface, 1);
  const VastDeclaration *declarations = (const VastDeclaration *) info->declarations->data;

  self->name = info->name;
  self->parameters = g_array_new (FALSE, FALSE, sizeof (VastKernelParameter));
  g_array_set_clear_func (self->parameters, clear_parameter);
  for (guint i = 0; i < info->declarations->len; i++)
    {
      const VastDeclaration *declaration = &declarations[i];
      VastKernelParameter own = {
        classify (declaration, i + 1 < info->declarations->len ? declaration + 1 : NULL), .lanes = 1
      };
      VastParameterKind kind = own.parameter.kind;

      if (!read_known_type (declaration->type, &own) && kind != VAST_PARAMETER_LOCAL_MEMORY)
        own.parameter.dtype = resolve (declaration->type, data);
      g_array_append_val (self->parameters, own);
      if (!check_usable (&own, declaration, error))
        {
          vast_kernel_interface_free (self);
          return NULL;
        }
      self->n_arguments += kind != VAST_PARAMETER_LOCAL_MEMORY;
      self->has_views |= kind == VAST_PARAMETER_ARRAY;
      self->has_pointers |= kind == VAST_PARAMETER_CONTIGUOUS;
      i += kind == VAST_PARAMETER_ARRAY;
    }
  return self;
}

void
vast_kernel_interface_free (VastKernelInterface *self)
{
  g_array_unref (self->parameters);
  g_free (self);
}

const VastKernelParameter *
vast_kernel_interface_find (const VastKernelInterface *self, guint index)
{
  for (guint i = 0; i < self->parameters->len; i++)
    if (vast_kernel_interface_get (self, i)->parameter.kind != VAST_PARAMETER_LOCAL_MEMORY
        && index-- == 0)
      return vast_kernel_interface_get (self, i);
  return NULL;
}
