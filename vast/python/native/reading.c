/* An array's shape, and its one element as a number. */

#include "native.h"

#include <math.h>

/* A wrapper whose `__init__` has not run has no array. */
static gboolean
check (PyObject *self)
{
  if (get_array (self) == NULL)
    PyErr_SetString (PyExc_RuntimeError, "the array was not made by one of its constructors");
  return get_array (self) != NULL;
}

/* The length of a selection by a mask may still have to be counted. If that fails, any use says why. */
static const gint64 *
read_shape (PyObject *self, gsize *rank)
{
  VastArray *array = get_array (self);
  const gint64 *shape;
  GError *error = NULL;

  if (!check (self))
    return NULL;
  if (at_once->knows_shape (array) && vast_array_get_size (array) >= 0)
    return vast_array_get_shape (array, rank);
  WITHOUT_GIL ({
    shape = vast_array_get_shape (array, rank);
    if (*rank > 0 && shape[0] < 0 && !vast_array_is_symbolic (array))
      g_free (vast_array_to_string (array, &error));
  });
  return error == NULL ? shape : (gconstpointer) raise_error (error);
}

static PyObject *
get_shape (PyObject *self, void *closure)
{
  gsize rank;
  const gint64 *shape = read_shape (self, &rank);
  PyObject *tuple = shape != NULL ? PyTuple_New ((Py_ssize_t) rank) : NULL;

  for (Py_ssize_t axis = 0; tuple != NULL && axis < (Py_ssize_t) rank; axis++)
    {
      PyObject *extent = shape[axis] >= 0
                             ? PyLong_FromLongLong (shape[axis])
                             : PyObject_CallFunction (hooks.unknown_extent, "On", self, axis);

      if (extent == NULL || PyTuple_SetItem (tuple, axis, extent) < 0)
        Py_CLEAR (tuple);
    }
  return tuple;
}

/* An array never changes its shape, so the wrapper gets a view in its place. */
static int
set_shape (PyObject *self, PyObject *shape, void *closure)
{
  PyObject *view = shape != NULL ? call_hook (hooks.view_with_shape, self, shape)
                                 : PyErr_Format (PyExc_AttributeError, "a shape cannot be deleted");
  gboolean is_set = view != NULL && exchange_arrays (self, view);

  Py_XDECREF (view);
  return is_set ? 0 : -1;
}

static PyObject *
get_size (PyObject *self, void *closure)
{
  gsize rank;

  if (read_shape (self, &rank) == NULL)
    return NULL;

  gint64 size = vast_array_get_size (get_array (self));

  return size >= 0 ? PyLong_FromLongLong (size) : call_hook (hooks.unknown_size, self, NULL);
}

static Py_ssize_t
get_length (PyObject *self)
{
  gsize rank;
  const gint64 *shape = read_shape (self, &rank);

  if (shape != NULL && rank > 0 && shape[0] >= 0)
    return shape[0];
  if (shape != NULL && rank == 0)
    PyErr_SetString (PyExc_TypeError, "an array of shape () has no length");
  else if (shape != NULL)
    Py_XDECREF (call_hook (hooks.unknown_length, self, NULL));
  return -1;
}

static PyObject *
get_rank (PyObject *self, void *closure)
{
  return check (self) ? PyLong_FromLong (vast_array_get_rank (get_array (self))) : NULL;
}

static PyObject *
get_dtype (PyObject *self, void *closure)
{
  return check (self) ? PySequence_GetItem (hooks.dtypes, vast_array_get_dtype (get_array (self)))
                      : NULL;
}

static PyObject *
get_device (PyObject *self, void *closure)
{
  return check (self) ? wrap_object (vast_array_get_device (get_array (self))) : NULL;
}

static PyObject *
get_transpose (PyObject *self, void *closure)
{
  if (!check (self))
    return NULL;

  gint rank = vast_array_get_rank (get_array (self));
  g_autofree gint64 *axes = g_new (gint64, rank);
  GError *error = NULL;
  VastArray *view;

  for (gint axis = 0; axis < rank; axis++)
    axes[axis] = rank - 1 - axis;
  WITHOUT_GIL (view = vast_permute_dims (get_array (self), axes, rank, &error));
  return wrap (view, error);
}

static PyObject *
read_integer (VastArray *array, VastDType dtype)
{
  GError *error = NULL;
  gint64 value = 0;

  if (!at_once->read_integer (array, &value))
    WITHOUT_GIL (vast_array_to_int (array, &value, &error));
  if (dtype == VAST_DTYPE_UINT64 && g_error_matches (error, VAST_ERROR, VAST_ERROR_OVERFLOW))
    {
      g_autoptr (GBytes) bytes = NULL;

      g_clear_error (&error);
      WITHOUT_GIL (bytes = vast_array_to_bytes (array, &error));
      if (bytes != NULL)
        return PyLong_FromUnsignedLongLong (*(const guint64 *) g_bytes_get_data (bytes, NULL));
    }
  if (error != NULL)
    return raise_error (error);
  return dtype == VAST_DTYPE_BOOL ? PyBool_FromLong (value) : PyLong_FromLongLong (value);
}

static PyObject *
read_item (PyObject *self, PyObject *unused)
{
  if (!check (self))
    return NULL;

  VastDType dtype = vast_array_get_dtype (get_array (self));
  gboolean is_complex = dtype == VAST_DTYPE_COMPLEX64 || dtype == VAST_DTYPE_COMPLEX128;
  gdouble real = 0, imaginary = 0;
  GError *error = NULL;

  if (!is_complex && dtype != VAST_DTYPE_FLOAT32 && dtype != VAST_DTYPE_FLOAT64)
    return read_integer (get_array (self), dtype);
  if (!at_once->read_real (get_array (self), &real))
    WITHOUT_GIL (vast_array_to_complex (get_array (self), &real, &imaginary, &error));
  if (error != NULL)
    return raise_error (error);
  return is_complex ? PyComplex_FromDoubles (real, imaginary) : PyFloat_FromDouble (real);
}

static PyObject *
convert_item (PyObject *self, PyObject *(*convert) (PyObject *item))
{
  gsize rank;

  if (!check (self)
      || (vast_array_get_rank (get_array (self)) > 0 && read_shape (self, &rank) == NULL))
    return NULL;
  if (!vast_array_is_symbolic (get_array (self)) && vast_array_get_size (get_array (self)) != 1)
    return call_hook (hooks.refuse_number, self, NULL);

  PyObject *item = read_item (self, NULL);
  PyObject *number = item != NULL ? convert (item) : NULL;

  Py_XDECREF (item);
  return number;
}

static PyObject *
to_float (PyObject *self)
{
  return convert_item (self, PyNumber_Float);
}

static PyObject *
to_int (PyObject *self)
{
  return convert_item (self, PyNumber_Long);
}

static PyObject *
make_complex (PyObject *item)
{
  return PyObject_CallFunctionObjArgs ((PyObject *) &PyComplex_Type, item, NULL);
}

static PyObject *
to_complex (PyObject *self, PyObject *unused)
{
  return convert_item (self, make_complex);
}

static int
to_bool (PyObject *self)
{
  PyObject *item = read_item (self, NULL);
  int truth = item != NULL ? PyObject_IsTrue (item) : -1;

  Py_XDECREF (item);
  return truth;
}

static PyObject *
to_index (PyObject *self)
{
  if (!check (self))
    return NULL;

  VastDType dtype = vast_array_get_dtype (get_array (self));

  if (vast_array_get_rank (get_array (self)) > 0 || dtype < VAST_DTYPE_INT8
      || dtype > VAST_DTYPE_UINT64)
    return PyErr_Format (PyExc_TypeError,
                         "only an integer array of rank 0 can be used as an integer");
  return read_integer (get_array (self), dtype);
}

/* A scalar is a key for its value, as a number is. Any other array stands for itself. */
static Py_hash_t
hash (PyObject *self)
{
  VastArray *array = get_array (self);
  Py_hash_t identity = (Py_hash_t) ((guintptr) self >> 4);

  if (array == NULL || !vast_array_is_scalar (array) || vast_array_is_symbolic (array))
    return identity;

  PyObject *item = read_item (self, NULL);

  if (item == NULL)
    return -1;

  gboolean is_nan =
      (PyFloat_Check (item) || PyComplex_Check (item))
      && (isnan (PyComplex_RealAsDouble (item)) || isnan (PyComplex_ImagAsDouble (item)));
  Py_hash_t result = is_nan ? identity : PyObject_Hash (item);

  Py_DECREF (item);
  return result;
}

static PyGetSetDef properties[] = {
  { "shape", get_shape, set_shape, .doc = "The extent of each axis." },
  { "size", get_size, .doc = "The number of elements." },
  { "ndim", get_rank, .doc = "The number of axes." },
  { "dtype", get_dtype, .doc = "The type of the elements." },
  { "device", get_device, .doc = "The device that holds the elements." },
  { "T", get_transpose, .doc = "A view with the axes in reverse order." },
  { NULL },
};

static PyMethodDef methods[] = {
  { "item", read_item, METH_NOARGS,
    "Waits for the only element, and gives it as a Python number." },
  { "__array_ufunc__", (PyCFunction) override_ufunc, METH_VARARGS | METH_KEYWORDS, NULL },
  { "__complex__", to_complex, METH_NOARGS, NULL },
  { NULL },
};

const PyType_Slot reading_slots[] = {
  { Py_tp_getset, properties }, { Py_tp_methods, methods },
  { Py_mp_length, get_length }, { Py_sq_length, get_length },
  { Py_nb_float, to_float },    { Py_nb_int, to_int },
  { Py_nb_bool, to_bool },      { Py_nb_index, to_index },
  { Py_tp_hash, hash },         { 0 },
};
