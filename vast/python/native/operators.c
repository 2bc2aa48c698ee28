/* Python's operators. */

#include "native.h"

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
apply_unary (Routine *routine, PyObject *self)
{
  GError *error = NULL;
  VastArray *result = call_routine (routine, (VastArray *[3]){ get_array (self) }, &error);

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
apply_binary (Routine *routine, PyObject *left, PyObject *right)
{
  gboolean is_reflected = !is_array (left);
  VastArray *self = get_array (is_reflected ? right : left);

  if (routine->function == vast_multiply && is_repetition (self, is_reflected ? left : right))
    return decline ();

  GError *error = NULL;
  VastArray *result;

  if (!is_reflected && is_array (right))
    {
      result = call_routine (routine, (VastArray *[3]){ self, get_array (right) }, &error);
      return wrap (result, error);
    }

  VastArray *other = is_reflected ? convert_other (left, right) : convert_other (right, left);

  if (other == NULL)
    return decline ();
  result = call_routine (
      routine, (VastArray *[3]){ is_reflected ? other : self, is_reflected ? self : other },
      &error);
  release (other);
  return wrap (result, error);
}

/* Nothing changes a scalar, so its name is bound to a new one. */
static PyObject *
apply_in_place (Routine *routine, PyObject *self, PyObject *operand)
{
  if (get_array (self) == NULL || vast_array_is_scalar (get_array (self)))
    return apply_binary (routine, self, operand);

  VastArray *other = convert_other (operand, self);
  GError *error = NULL;

  if (other == NULL)
    return decline ();
  if (!at_once->update (get_array (self), routine->name, other))
    WITHOUT_GIL (vast_array_update (get_array (self), routine->name, other, &error));
  release (other);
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

#define DEFINE_UNARY(slot, name)                     \
  static Routine name##_routine = ROUTINE (name, 1); \
  static PyObject *apply_##name (PyObject *self) { return apply_unary (&name##_routine, self); }

#define DEFINE_BINARY(slot, name)                                    \
  static Routine name##_routine = ROUTINE (name, 2);                 \
  static PyObject *apply_##name (PyObject *left, PyObject *right)    \
  {                                                                  \
    return apply_binary (&name##_routine, left, right);              \
  }                                                                  \
  static PyObject *update_##name (PyObject *self, PyObject *operand) \
  {                                                                  \
    return apply_in_place (&name##_routine, self, operand);          \
  }

UNARY_OPERATORS (DEFINE_UNARY)
BINARY_OPERATORS (DEFINE_BINARY)

static Routine matmul_routine = ROUTINE (matmul, 2), pow_routine = ROUTINE (pow, 2);

static PyObject *
apply_matmul (PyObject *left, PyObject *right)
{
  return apply_binary (&matmul_routine, left, right);
}

static PyObject *
apply_pow (PyObject *left, PyObject *right, PyObject *modulus)
{
  return modulus == Py_None ? apply_binary (&pow_routine, left, right) : decline ();
}

static PyObject *
update_pow (PyObject *self, PyObject *operand, PyObject *modulus)
{
  return apply_in_place (&pow_routine, self, operand);
}

static PyObject *
compare (PyObject *self, PyObject *other, int comparison)
{
  static Routine routines[] = {
    [Py_LT] = ROUTINE (less, 2),    [Py_LE] = ROUTINE (less_equal, 2),
    [Py_EQ] = ROUTINE (equal, 2),   [Py_NE] = ROUTINE (not_equal, 2),
    [Py_GT] = ROUTINE (greater, 2), [Py_GE] = ROUTINE (greater_equal, 2),
  };

  return apply_binary (&routines[comparison], self, other);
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
