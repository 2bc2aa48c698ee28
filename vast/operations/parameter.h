#pragma once

#include <vast/core/dtype.h>
#include <vast/memory/mem-ref.h>

G_BEGIN_DECLS

#define VAST_TYPE_PARAMETER_KIND (vast_parameter_kind_get_type ())
#define VAST_TYPE_PARAMETER (vast_parameter_get_type ())

/**
 * VastParameterKind:
 * @VAST_PARAMETER_ARRAY: takes any view
 * @VAST_PARAMETER_CONTIGUOUS: takes an array that is row-major and dense
 * @VAST_PARAMETER_SCALAR: takes a weak scalar
 * @VAST_PARAMETER_LOCAL_MEMORY: takes no argument; [method@Vast.KernelOperation.set_local_memory] sizes it
 * @VAST_PARAMETER_OPTION: takes no argument; [func@Vast.Operation.lookup_with_options] sets it
 *
 * What a parameter of an operation takes.
 */
typedef enum
{
  VAST_PARAMETER_ARRAY,
  VAST_PARAMETER_CONTIGUOUS,
  VAST_PARAMETER_SCALAR,
  VAST_PARAMETER_LOCAL_MEMORY,
  VAST_PARAMETER_OPTION,
} VastParameterKind;

typedef struct _VastParameter VastParameter;

/**
 * VastParameter:
 * @name: its name
 * @kind: what it takes
 * @dtype: the dtype that it needs, or %VAST_DTYPE_INVALID if several will do
 * @access: what the operation does with it
 * @is_optional: whether it can be left out
 *
 * The description of one parameter. Only Vast allocates one, since it may gain fields at its end.
 */
struct _VastParameter
{
  gchar *name;
  VastParameterKind kind;
  VastDType dtype;
  VastMapFlags access;
  gboolean is_optional;
};

VAST_API GType vast_parameter_kind_get_type (void);
VAST_API GType vast_parameter_get_type (void);
VAST_API VastParameter *vast_parameter_copy (const VastParameter *self);
VAST_API void vast_parameter_free (VastParameter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VastParameter, vast_parameter_free)

G_END_DECLS
