/* Quick forms of the commonest functions of `Vast`. Each leaves any unusual argument to the introspected one. */

#include "native.h"

#define MAX_AXES 32
#define MAX_PIECES 64

typedef struct
{
  PyMethodDef definition;
  Routine routine;
} Function;

/* Both give FALSE, with no exception, for arguments that they do not take. */
static gboolean
read_arrays (PyObject *const *arguments, gint count, VastArray **arrays)
{
  for (gint i = 0; i < count; i++)
    if (!is_array (arguments[i]) || (arrays[i] = get_array (arguments[i])) == NULL)
      return FALSE;
  return TRUE;
}

static gboolean
read_integers (PyObject *list, gint64 *integers, gsize *count)
{
  int overflow = 0;

  if (!PyList_CheckExact (list) || (*count = PyList_Size (list)) > MAX_AXES)
    return FALSE;
  for (gsize i = 0; overflow == 0 && i < *count; i++)
    {
      PyObject *item = PyList_GetItem (list, (Py_ssize_t) i);

      if (!PyLong_CheckExact (item))
        return FALSE;
      integers[i] = PyLong_AsLongLongAndOverflow (item, &overflow);
    }
  return overflow == 0;
}

static gboolean
is_dtype (PyObject *object)
{
  return Py_TYPE (object) == Py_TYPE (PyTuple_GetItem (hooks.dtypes, 0));
}

static gboolean
is_small_integer (PyObject *object)
{
  int overflow = 0;

  return PyLong_CheckExact (object)
         && (PyLong_AsLongAndOverflow (object, &overflow), overflow == 0);
}

static Function *
get_function (PyObject *self)
{
  return PyLong_AsVoidPtr (PyTuple_GetItem (self, 0));
}

static PyObject *
call_original (PyObject *self, PyObject *arguments, PyObject *keywords)
{
  return PyObject_Call (PyTuple_GetItem (self, 1), arguments, keywords);
}

/* Gives FALSE unless there are @count arguments, all by position. */
static gboolean
unpack (PyObject *arguments, PyObject *keywords, gint count, PyObject **items)
{
  if ((keywords != NULL && PyDict_Size (keywords) > 0) || PyTuple_Size (arguments) != count)
    return FALSE;
  for (gint i = 0; i < count; i++)
    items[i] = PyTuple_GetItem (arguments, i);
  return TRUE;
}

static VastArray *
call_public (const Routine *self, VastArray *const *x, GError **error)
{
  if (self->n_arrays == 1)
    return ((typeof (vast_sin) *) self->function) (x[0], error);
  if (self->n_arrays == 2)
    return ((typeof (vast_add) *) self->function) (x[0], x[1], error);
  return ((typeof (vast_where) *) self->function) (x[0], x[1], x[2], error);
}

VastArray *
call_routine (Routine *self, VastArray *const *arrays, GError **error)
{
  if (!self->is_looked_up)
    self->small_form = at_once->find_routine (self->name);
  self->is_looked_up = TRUE;

  VastArray *result = at_once->call (self->small_form, arrays);

  if (result == NULL)
    WITHOUT_GIL (result = call_public (self, arrays, error));
  return result;
}

static PyObject *
call_on_arrays (PyObject *self, PyObject *arguments, PyObject *keywords)
{
  Routine *routine = &get_function (self)->routine;
  PyObject *items[3];
  VastArray *x[3] = { NULL }, *result;
  GError *error = NULL;

  if (!unpack (arguments, keywords, routine->n_arrays, items)
      || !read_arrays (items, routine->n_arrays, x))
    return call_original (self, arguments, keywords);
  result = call_routine (routine, x, &error);
  return wrap (result, error);
}

PyObject *
try_routine (PyObject *function, PyObject *arguments, Py_ssize_t first)
{
  if (!PyCFunction_Check (function)
      || PyCFunction_GetFunction (function) != (PyCFunction) call_on_arrays)
    return NULL;

  Routine *own = &get_function (PyCFunction_GetSelf (function))->routine;
  VastArray *x[3] = { NULL }, *partner = NULL, *result = NULL;
  GError *error = NULL;
  gint count = 0;

  if (PyTuple_Size (arguments) != first + own->n_arrays)
    return NULL;
  for (gint i = 0; i < own->n_arrays; i++)
    if (is_array (PyTuple_GetItem (arguments, first + i)))
      partner = get_array (PyTuple_GetItem (arguments, first + i));
  if (partner == NULL)
    return NULL;
  while (count < own->n_arrays
         && (x[count] = convert_operand (PyTuple_GetItem (arguments, first + count), partner))
                != NULL)
    count++;
  if (count == own->n_arrays)
    result = call_routine (own, x, &error);
  while (count > 0)
    release (x[--count]);
  if (g_error_matches (error, VAST_ERROR, VAST_ERROR_TYPE))
    g_clear_error (&error);
  return result != NULL || error != NULL ? wrap (result, error) : NULL;
}

static PyObject *
call_reduction (PyObject *self, PyObject *arguments, PyObject *keywords)
{
  typeof (vast_sum_over) *routine = get_function (self)->routine.function;
  PyObject *items[3];
  gint64 axes[MAX_AXES];
  gsize n_axes;
  VastArray *x, *result;
  GError *error = NULL;

  if (!unpack (arguments, keywords, 3, items) || !read_arrays (items, 1, &x)
      || !read_integers (items[1], axes, &n_axes) || !PyBool_Check (items[2]))
    return call_original (self, arguments, keywords);
  WITHOUT_GIL (result = routine (x, axes, n_axes, items[2] == Py_True, &error));
  return wrap (result, error);
}

static PyObject *
call_astype (PyObject *self, PyObject *arguments, PyObject *keywords)
{
  PyObject *items[2];
  VastArray *x, *result;
  GError *error = NULL;

  if (!unpack (arguments, keywords, 2, items) || !read_arrays (items, 1, &x)
      || !is_dtype (items[1]))
    return call_original (self, arguments, keywords);

  VastDType dtype = PyLong_AsLong (items[1]);

  WITHOUT_GIL (result = vast_astype (x, dtype, &error));
  return wrap (result, error);
}

static PyObject *
call_join (PyObject *self, PyObject *arguments, PyObject *keywords)
{
  typeof (vast_stack) *routine = get_function (self)->routine.function;
  PyObject *items[2];

  if (!unpack (arguments, keywords, 2, items) || !PyList_CheckExact (items[0])
      || PyList_Size (items[0]) > MAX_PIECES || !is_small_integer (items[1]))
    return call_original (self, arguments, keywords);

  /* Another thread may change the list while the GIL is released. */
  PyObject *pieces = PyList_AsTuple (items[0]), *wrappers[MAX_PIECES], *wrapper;
  gint count = pieces != NULL ? (gint) PyTuple_Size (pieces) : 0;
  gint64 axis = PyLong_AsLong (items[1]);
  VastArray *arrays[MAX_PIECES], *result;
  GError *error = NULL;

  if (pieces == NULL)
    return NULL;
  if (unpack (pieces, NULL, count, wrappers) && read_arrays (wrappers, count, arrays))
    {
      WITHOUT_GIL (result = routine (arrays, count, axis, &error));
      wrapper = wrap (result, error);
    }
  else
    wrapper = call_original (self, arguments, keywords);
  Py_DECREF (pieces);
  return wrapper;
}

static PyObject *
call_reshape (PyObject *self, PyObject *arguments, PyObject *keywords)
{
  PyObject *items[3];
  gint64 shape[MAX_AXES];
  gsize rank;
  VastArray *x, *result;
  GError *error = NULL;

  if (!unpack (arguments, keywords, 3, items) || !read_arrays (items, 1, &x)
      || !read_integers (items[1], shape, &rank) || items[2] != hooks.copy_if_needed)
    return call_original (self, arguments, keywords);
  WITHOUT_GIL (result = vast_reshape (x, shape, rank, VAST_COPY_IF_NEEDED, &error));
  return wrap (result, error);
}

/* For the default device. */
static PyObject *
call_creation (PyObject *self, PyObject *arguments, PyObject *keywords)
{
  typeof (vast_zeros) *routine = get_function (self)->routine.function;
  PyObject *items[3];
  gint64 shape[MAX_AXES];
  gsize rank;
  VastArray *result;
  GError *error = NULL;

  if (!unpack (arguments, keywords, 3, items) || items[0] != Py_None || !is_dtype (items[1])
      || !read_integers (items[2], shape, &rank))
    return call_original (self, arguments, keywords);

  VastDType dtype = PyLong_AsLong (items[1]);

  WITHOUT_GIL (result = routine (NULL, dtype, shape, rank, &error));
  return wrap (result, error);
}

#define FUNCTION(name, caller, n_arrays)                                                      \
  { { #name, (PyCFunction) (caller), METH_VARARGS | METH_KEYWORDS, "Calls vast_" #name "." }, \
    ROUTINE (name, n_arrays) },
#define REDUCTION(name) FUNCTION (name, call_on_arrays, 1) FUNCTION (name##_over, call_reduction, 1)

static Function functions[] = {
#define PRIMITIVE(id, name, arity, ...) FUNCTION (name, call_on_arrays, arity)
#include "vast/core/primitives.def"
#undef PRIMITIVE
  /* clang-format off */
  FUNCTION (matmul, call_on_arrays, 2)
  FUNCTION (astype, call_astype, 1)
  FUNCTION (reshape, call_reshape, 1)
  FUNCTION (concat, call_join, 0) FUNCTION (stack, call_join, 0)
  FUNCTION (empty, call_creation, 0) FUNCTION (zeros, call_creation, 0) FUNCTION (ones, call_creation, 0)
  REDUCTION (sum) REDUCTION (prod) REDUCTION (mean)
  REDUCTION (min) REDUCTION (max) REDUCTION (argmin) REDUCTION (argmax)
  REDUCTION (any) REDUCTION (all) REDUCTION (count_nonzero)
  /* clang-format on */
};

PyObject *
speed_up (PyObject *module, PyObject *namespace)
{
  for (Function *function = functions; function < functions + G_N_ELEMENTS (functions); function++)
    {
      const gchar *name = function->definition.ml_name;
      PyObject *self = Py_BuildValue ("NN", PyLong_FromVoidPtr (function),
                                      PyObject_GetAttrString (namespace, name));
      PyObject *quick = self != NULL ? PyCFunction_New (&function->definition, self) : NULL;
      gboolean is_set = quick != NULL && PyObject_SetAttrString (namespace, name, quick) == 0;

      Py_XDECREF (quick);
      Py_XDECREF (self);
      if (!is_set)
        return NULL;
    }
  Py_RETURN_NONE;
}
