/* Arithmetic on numbers alone. Python does that by itself, so `1 / 3 * x` keeps the dtype of x; a routine
 * would give an array of float64. */

#include "vast/formulas/formulas-private.h"
#include "vast/routines/routines-private.h"

#include <math.h>

/* A call with a destination is never recorded, and one this small runs at once. */
static gboolean
compute (const VastRoutine *routine, const VastScalar *operands, VastScalar *result, GError **error)
{
  VastPrimitive primitive = routine->variant;
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func (g_object_unref);
  VastArray *list[VAST_MAX_ARRAYS] = { NULL };

  for (guint i = 0; i < routine->n_arrays; i++)
    g_ptr_array_add (arrays, list[i] = vast_array_new_weak (operands[i]));

  guint first = primitive == VAST_PRIMITIVE_WHERE;
  VastDType dtype = vast_result_type (list + first, routine->n_arrays - first, NULL, 0, NULL);
  gboolean is_real = primitive == VAST_PRIMITIVE_ABS || routine->effect == VAST_EFFECT_VIEW;

  if (vast_primitive_is_predicate (primitive))
    dtype = VAST_DTYPE_BOOL;
  else if (!vast_dtype_is_complex (dtype)
           || vast_primitive_get_info (primitive)->rule == VAST_RULE_LOGICAL)
    dtype = vast_primitive_get_operand_dtype (primitive, dtype);
  else if (is_real)
    dtype = VAST_DTYPE_FLOAT64;

  g_autoptr (VastArray) place = vast_array_new (vast_device_get_host (), dtype, NULL, 0, error);
  g_autoptr (VastArray) written = vast_dispatch_into (&(VastCall){ routine }, list, place, error);
  g_autoptr (GBytes) element = written != NULL ? vast_array_to_bytes (written, error) : NULL;

  if (element != NULL)
    *result = vast_scalar_read (dtype, g_bytes_get_data (element, NULL));
  return element != NULL;
}

static gboolean
keeps_bools (VastPrimitive primitive)
{
  return primitive == VAST_PRIMITIVE_BITWISE_AND || primitive == VAST_PRIMITIVE_BITWISE_OR
         || primitive == VAST_PRIMITIVE_BITWISE_XOR || primitive == VAST_PRIMITIVE_WHERE;
}

/* An integer that wraps moves by far more than float64 rounds it. */
static gboolean
has_wrapped (const VastRoutine *routine, const VastScalar *operands, VastScalar result)
{
  VastScalar floats[VAST_MAX_ARRAYS] = { 0 }, estimate = result;

  if (!vast_dtype_is_integer (result.dtype))
    return FALSE;
  for (guint i = 0; i < routine->n_arrays; i++)
    floats[i] = VAST_REAL (vast_scalar_to_double (operands[i]));
  if (routine->variant == VAST_PRIMITIVE_BITWISE_LEFT_SHIFT)
    estimate = VAST_REAL (ldexp (floats[0].real, (gint) CLAMP (floats[1].real, 0, 128)));
  else if (vast_primitive_get_info (routine->variant)->on_floats != NULL)
    compute (routine, floats, &estimate, NULL);
  return fabs (vast_scalar_to_double (estimate) - vast_scalar_to_double (result)) > 0x1.8p63;
}

VastArray *
vast_fold_numbers (const VastRoutine *routine, VastArray *const *numbers, GError **error)
{
  VastScalar operands[VAST_MAX_ARRAYS] = { 0 }, result;

  for (guint i = 0; i < routine->n_arrays; i++)
    operands[i] = numbers[i]->dtype == VAST_DTYPE_BOOL && !keeps_bools (routine->variant)
                      ? VAST_INTEGER ((gint64) numbers[i]->scalar.natural)
                      : numbers[i]->scalar;
  if (routine->variant == VAST_PRIMITIVE_POW && operands[1].dtype == VAST_DTYPE_INT64
      && operands[1].integer < 0)
    operands[1] = VAST_REAL ((gdouble) operands[1].integer);
  if (!compute (routine, operands, &result, error))
    return NULL;
  if (has_wrapped (routine, operands, result))
    return vast_fail_null (error, VAST_ERROR_OVERFLOW,
                           "%s: the result is no integer of 64 bits; write a number as a float",
                           routine->name);
  return vast_array_new_weak (result);
}
