/* Python's operators. */

#include "native.h"

typedef VastArray *(*Unary) (VastArray *x, GError **error);
typedef VastArray *(*Binary) (VastArray *x1, VastArray *x2, GError **error);

static VastArray *
convert_other (PyObject *operand, PyObject *partner)
{
  VastArray *array = convert_operand (operand, get_array (partner));

  return array != NULL ? array : convert_answer (call_hook (hooks.to_operand, operand, partner));
}

/* The other operand then gets its turn. */
static PyObject *
decline (void)
{
  return PyErr_Occurred () != NULL ? NULL : Py_NewRef (Py_NotImplemented);
}

static PyObject *
apply_unary (Unary routine, PyObject *self)
{
  GError *error = NULL;
  VastArray *result;

  WITHOUT_GIL (result = routine (get_array (self), &error));
  return wrap (result, error);
}

/* A list times one of NumPy's scalars is repeated, as by any other number. */
static gboolean
is_repetition (VastArray *self, PyObject *other)
{
  return (PyList_Check (other) || PyTuple_Check (other)) && self != NULL
         && vast_array_is_scalar (self);
}

static PyObject *
apply_binary (Binary routine, PyObject *left, PyObject *right)
{
  gboolean is_reflected = !is_array (left);
  VastArray *self = get_array (is_reflected ? right : left);

  if (routine == vast_multiply && is_repetition (self, is_reflected ? left : right))
    return decline ();

  GError *error = NULL;
  VastArray *result;

  if (!is_reflected && is_array (right))
    {
      WITHOUT_GIL (result = routine (self, get_array (right), &error));
      return wrap (result, error);
    }

  VastArray *other = is_reflected ? convert_other (left, right) : convert_other (right, left);

  if (other == NULL)
    return decline ();
  WITHOUT_GIL ({
    result = is_reflected ? routine (other, self, &error) : routine (self, other, &error);
    g_object_unref (other);
  });
  return wrap (result, error);
}

/* Nothing changes a scalar, so its name is bound to a new one. */
static PyObject *
apply_in_place (Binary routine, const gchar *name, PyObject *self, PyObject *operand)
{
  if (get_array (self) == NULL || vast_array_is_scalar (get_array (self)))
    return apply_binary (routine, self, operand);

  VastArray *other = convert_other (operand, self);
  GError *error = NULL;

  if (other == NULL)
    return decline ();
  WITHOUT_GIL ({
    vast_array_update (get_array (self), name, other, &error);
    g_object_unref (other);
  });
  return error == NULL ? Py_NewRef (self) : raise_error (error);
}

#define UNARY_OPERATORS(OPERATOR) \
  OPERATOR (negative, negative)   \
  OPERATOR (positive, positive)   \
  OPERATOR (absolute, abs)        \
  OPERATOR (invert, bitwise_invert)

#define BINARY_OPERATORS(OPERATOR)      \
  OPERATOR (add, add)                   \
  OPERATOR (subtract, subtract)         \
  OPERATOR (multiply, multiply)         \
  OPERATOR (true_divide, divide)        \
  OPERATOR (floor_divide, floor_divide) \
  OPERATOR (remainder, remainder)       \
  OPERATOR (and, bitwise_and)           \
  OPERATOR (or, bitwise_or)             \
  OPERATOR (xor, bitwise_xor)           \
  OPERATOR (lshift, bitwise_left_shift) \
  OPERATOR (rshift, bitwise_right_shift)

#define DEFINE_UNARY(slot, name) \
  static PyObject *apply_##name (PyObject *self) { return apply_unary (vast_##name, self); }

#define DEFINE_BINARY(slot, name)                                    \
  static PyObject *apply_##name (PyObject *left, PyObject *right)    \
  {                                                                  \
    return apply_binary (vast_##name, left, right);                  \
  }                                                                  \
  static PyObject *update_##name (PyObject *self, PyObject *operand) \
  {                                                                  \
    return apply_in_place (vast_##name, #name, self, operand);       \
  }

UNARY_OPERATORS (DEFINE_UNARY)
BINARY_OPERATORS (DEFINE_BINARY)

static PyObject *
apply_matmul (PyObject *left, PyObject *right)
{
  return apply_binary (vast_matmul, left, right);
}

static PyObject *
apply_pow (PyObject *left, PyObject *right, PyObject *modulus)
{
  return modulus == Py_None ? apply_binary (vast_pow, left, right) : decline ();
}

static PyObject *
update_pow (PyObject *self, PyObject *operand, PyObject *modulus)
{
  return apply_in_place (vast_pow, "pow", self, operand);
}

static PyObject *
compare (PyObject *self, PyObject *other, int comparison)
{
  static const Binary routines[] = {
    [Py_LT] = vast_less,      [Py_LE] = vast_less_equal, [Py_EQ] = vast_equal,
    [Py_NE] = vast_not_equal, [Py_GT] = vast_greater,    [Py_GE] = vast_greater_equal,
  };

  return apply_binary (routines[comparison], self, other);
}

#define LIST_UNARY(slot, name) { Py_nb_##slot, apply_##name },
#define LIST_BINARY(slot, name) \
  { Py_nb_##slot, apply_##name }, { Py_nb_inplace_##slot, update_##name },

const PyType_Slot operator_slots[] = {
  { Py_nb_matrix_multiply, apply_matmul },
  { Py_nb_power, apply_pow },
  { Py_nb_inplace_power, update_pow },
  { Py_tp_richcompare, compare },
  UNARY_OPERATORS (LIST_UNARY) BINARY_OPERATORS (LIST_BINARY){ 0 },
};
