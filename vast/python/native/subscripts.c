/* What stands between Python's brackets, as the items and the arrays that C takes. */

#include "native.h"

/* One more than an index may have, so that the library words the refusal. */
#define MAX_ITEMS 66

typedef struct
{
  gint64 kind, start, stop, step;
} Item;

typedef struct
{
  Item items[MAX_ITEMS];
  VastArray *arrays[MAX_ITEMS];
  gsize n_items;
  gsize n_arrays;
} Index;

/* Numbers saturate, which is right for a bound and still out of range for a position. */
static gint64
read_position (PyObject *number)
{
  int overflow;
  gint64 position = PyLong_AsLongLongAndOverflow (number, &overflow);

  return overflow != 0 ? overflow * G_MAXINT64 : MAX (position, -G_MAXINT64);
}

static gint64
omit_if (Py_ssize_t value, Py_ssize_t usual)
{
  return value == usual ? G_MININT64 : MAX (value, -G_MAXINT64);
}

static gboolean
read_slice (PyObject *slice, Item *item)
{
  Py_ssize_t start, stop, step;

  if (PySlice_Unpack (slice, &start, &stop, &step) < 0)
    return FALSE;
  item->kind = VAST_INDEX_SLICE;
  item->start = omit_if (start, step > 0 ? 0 : PY_SSIZE_T_MAX);
  item->stop = omit_if (stop, step > 0 ? PY_SSIZE_T_MAX : PY_SSIZE_T_MIN);
  item->step = omit_if (step, 1);
  return TRUE;
}

static gboolean
is_numpy_integer (PyObject *object)
{
  VastDType dtype = find_scalar_dtype (object);

  return dtype >= VAST_DTYPE_INT8 && dtype <= VAST_DTYPE_UINT64;
}

/* Nothing changes a scalar, so its value can stand for it. */
static gboolean
read_scalar_position (VastArray *array, gint64 *position)
{
  if (array == NULL || !vast_array_is_scalar (array)
      || vast_array_get_dtype (array) == VAST_DTYPE_BOOL
      || !at_once->read_integer (array, position))
    return FALSE;
  *position = MAX (*position, -G_MAXINT64);
  return TRUE;
}

static gboolean
read_item (Index *index, PyObject *self, PyObject *object)
{
  Item *item = memset (&index->items[index->n_items++], 0, sizeof *item);

  if (PySlice_Check (object))
    return read_slice (object, item);
  if (object == Py_None || object == Py_Ellipsis)
    {
      item->kind = object == Py_None ? VAST_INDEX_NEW_AXIS : VAST_INDEX_ELLIPSIS;
      return TRUE;
    }
  item->kind = VAST_INDEX_INTEGER;
  if (is_array (object) && read_scalar_position (get_array (object), &item->start))
    return TRUE;
  object = PyLong_CheckExact (object) || is_array (object) ? Py_NewRef (object)
           : is_numpy_integer (object)                     ? PyNumber_Index (object)
                                       : call_hook (hooks.to_item, self, object);
  if (object == NULL)
    return FALSE;
  item->kind = is_array (object) ? VAST_INDEX_ARRAY : VAST_INDEX_INTEGER;
  if (is_array (object))
    index->arrays[index->n_arrays++] = convert_plain (object);
  else
    item->start = read_position (object);
  Py_DECREF (object);
  return TRUE;
}

static void
clear_index (Index *index)
{
  for (gsize i = 0; i < index->n_arrays; i++)
    g_clear_object (&index->arrays[i]);
}

static gboolean
read_index (Index *index, PyObject *self, PyObject *key)
{
  gboolean is_tuple = PyTuple_Check (key), is_read = TRUE;
  Py_ssize_t count = is_tuple ? MIN (PyTuple_Size (key), MAX_ITEMS) : 1;

  index->n_items = index->n_arrays = 0;
  for (Py_ssize_t i = 0; is_read && i < count; i++)
    is_read = read_item (index, self, is_tuple ? PyTuple_GetItem (key, i) : key);
  if (!is_read)
    WITHOUT_GIL (clear_index (index));
  return is_read;
}

static PyObject *
get_item (PyObject *self, PyObject *key)
{
  GError *error = NULL;
  VastArray *result;
  Index index;

  if (!read_index (&index, self, key))
    return NULL;
  if (index.n_arrays == 0 && get_array (self) != NULL
      && (result = at_once->get_item (get_array (self), &index.items->kind, 4 * index.n_items))
             != NULL)
    return wrap (result, NULL);
  WITHOUT_GIL ({
    result = vast_array_get_item (get_array (self), &index.items->kind, 4 * index.n_items,
                                  index.arrays, index.n_arrays, &error);
    clear_index (&index);
  });
  return wrap (result, error);
}

/* NumPy has rules of its own for converting one of its scalars to another dtype. */
static VastArray *
convert_value (PyObject *value, VastArray *destination)
{
  VastArray *plain = convert_plain (value);

  if (plain != NULL || destination == NULL
      || find_scalar_dtype (value) != vast_array_get_dtype (destination))
    return plain;
  return convert_operand (value, destination);
}

static int
write_item (typeof (vast_array_set_item) *routine, PyObject *self, PyObject *key, PyObject *value)
{
  VastArray *array = convert_value (value, get_array (self));
  GError *error = NULL;
  Index index;

  if (array == NULL && (array = convert_answer (call_hook (hooks.to_value, self, value))) == NULL)
    {
      if (PyErr_Occurred () == NULL)
        PyErr_SetString (PyExc_TypeError, "the value is not an array");
      return -1;
    }

  gboolean is_read = read_index (&index, self, key);

  if (is_read && routine == vast_array_set_item && index.n_arrays == 0 && get_array (self) != NULL
      && at_once->set_item (get_array (self), &index.items->kind, 4 * index.n_items, array))
    {
      release (array);
      return 0;
    }
  WITHOUT_GIL ({
    if (is_read)
      routine (get_array (self), &index.items->kind, 4 * index.n_items, index.arrays,
               index.n_arrays, array, &error);
    clear_index (&index);
    g_object_unref (array);
  });
  if (error != NULL)
    raise_error (error);
  return is_read && error == NULL ? 0 : -1;
}

static int
set_item (PyObject *self, PyObject *key, PyObject *value)
{
  if (value != NULL)
    return write_item (vast_array_set_item, self, key, value);
  PyErr_SetString (PyExc_ValueError, "the elements of an array cannot be deleted");
  return -1;
}

PyObject *
add_to_item (PyObject *module, PyObject *arguments)
{
  PyObject *self, *key, *value;

  if (!PyArg_ParseTuple (arguments, "O!OO", hooks.array_type, &self, &key, &value)
      || write_item (vast_array_add_to_item, self, key, value) < 0)
    return NULL;
  Py_RETURN_NONE;
}

/* `reversed`, `bisect` and other C code take an array as a sequence. */
static PyObject *
get_item_at (PyObject *self, Py_ssize_t position)
{
  /* Python has added the length to a negative position already. */
  PyObject *key = position < 0 ? PyErr_Format (PyExc_IndexError, "the index is out of range")
                               : PyLong_FromSsize_t (position);
  PyObject *item = key != NULL ? get_item (self, key) : NULL;

  Py_XDECREF (key);
  return item;
}

const PyType_Slot subscript_slots[] = {
  { Py_sq_item, get_item_at },
  { Py_mp_subscript, get_item },
  { Py_mp_ass_subscript, set_item },
  { 0 },
};
