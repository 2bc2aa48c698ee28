/* Arrays, numbers and errors on their way between Python and C. */

#include "native.h"

#define FORMER_KEY "vast-former-array"

/* The start of the table that PyGObject exports to extensions. */
static const struct
{
  gpointer register_class;
  void (*register_wrapper) (PyObject *wrapper);
  gpointer lookup_class;
  PyObject *(*wrap_object) (GObject *object);
} * pygobject;

/* Where an object's data has its wrapper. */
static GQuark wrapper_key;

const VastBindingCalls *at_once;

gboolean
import_pygobject (void)
{
  PyObject *module = PyImport_ImportModule ("gi._gi");
  PyObject *capsule = module != NULL ? PyObject_GetAttrString (module, "_PyGObject_API") : NULL;

  pygobject = capsule != NULL ? PyCapsule_GetPointer (capsule, "gobject._PyGObject_API") : NULL;
  wrapper_key = g_quark_from_static_string ("PyGObject::wrapper");
  at_once = g_type_get_qdata (VAST_TYPE_ARRAY, VAST_BINDING_CALLS_KEY);
  Py_XDECREF (capsule);
  Py_XDECREF (module);
  return pygobject != NULL;
}

PyObject *
raise_error (GError *error)
{
  g_autofree gchar *message = g_utf8_make_valid (error->message, -1);
  PyObject *exception = PyObject_CallFunction (hooks.make_exception, "ssi", message,
                                               g_quark_to_string (error->domain), error->code);

  g_error_free (error);
  if (exception != NULL)
    PyErr_SetObject ((PyObject *) Py_TYPE (exception), exception);
  Py_XDECREF (exception);
  return NULL;
}

static gboolean
has_one_reference (gpointer object)
{
  return g_atomic_int_get (&G_OBJECT (object)->ref_count) == 1;
}

PyObject *
wrap_object (gpointer object)
{
  return pygobject->wrap_object (object);
}

/* A new array has no wrapper yet, and its class is known. */
PyObject *
wrap (VastArray *array, GError *error)
{
  if (array == NULL)
    return raise_error (error);

  gboolean is_new = has_one_reference (array);
  PyObject *wrapper =
      is_new ? PyType_GenericAlloc ((PyTypeObject *) hooks.array_type, 0) : wrap_object (array);

  if (wrapper == NULL || !is_new)
    WITHOUT_GIL (g_object_unref (array));
  else
    {
      ((Wrapper *) wrapper)->object = G_OBJECT (array);
      pygobject->register_wrapper (wrapper);
    }
  return wrapper;
}

/* An array that a wrapper or the table of scalars also holds does not end here. */
void
release (VastArray *array)
{
  PyObject *type, *value, *traceback;

  if (!has_one_reference (array))
    g_object_unref (array);
  else if (!at_once->try_unref (array))
    {
      /* The owner of foreign memory may be a Python object. */
      PyErr_Fetch (&type, &value, &traceback);
      WITHOUT_GIL (at_once->unref (array));
      PyErr_Restore (type, value, traceback);
    }
}

/* PyGObject prepares each object for a later wrapper before it lets go. One that dies now needs none. The
 * collector of cycles also calls this, but on a wrapper that others can still reach. */
void
release_wrapper (PyObject *self)
{
  Wrapper *wrapper = (Wrapper *) self;

  if (Py_REFCNT (self) > 1 || wrapper->object == NULL || wrapper->attributes != NULL
      || !has_one_reference (wrapper->object))
    return;

  g_object_steal_qdata (wrapper->object, wrapper_key);
  release ((VastArray *) g_steal_pointer (&wrapper->object));
}

/* A call on another thread may still be using the former array, so the new one keeps it. */
gboolean
exchange_arrays (PyObject *wrapper, PyObject *other)
{
  Wrapper *first = (Wrapper *) wrapper, *second = (Wrapper *) other;
  GObject *former = first->object;

  /* With attributes, a wrapper and its object keep each other alive. */
  if (first->attributes != NULL)
    {
      PyErr_SetString (PyExc_AttributeError,
                       "an array with attributes cannot change its shape; use reshape");
      return FALSE;
    }
  first->object = second->object;
  second->object = former;
  pygobject->register_wrapper (wrapper);
  pygobject->register_wrapper (other);
  g_object_set_data (former, FORMER_KEY, NULL);
  g_object_set_data_full (first->object, FORMER_KEY, g_object_ref (former), g_object_unref);
  return TRUE;
}

/* Most numbers in a loop are constants, so the latest weak scalars are kept. The GIL guards them. */
static VastArray *
find_scalar (gboolean is_float, gint64 bits)
{
  static struct
  {
    gint64 bits;
    VastArray *scalar;
  } recent[2][64];
  typeof (&recent[0][0]) entry = &recent[is_float][(guint64) bits * 0x9e3779b97f4a7c15U >> 58];
  gdouble real;

  if (entry->scalar == NULL || entry->bits != bits)
    {
      memcpy (&real, &bits, sizeof real);
      g_clear_pointer (&entry->scalar, at_once->unref);
      entry->scalar = is_float ? vast_array_new_double (real) : vast_array_new_int (bits);
      entry->bits = bits;
    }
  return g_object_ref (entry->scalar);
}

VastArray *
convert_plain (PyObject *object)
{
  gint64 bits;
  int overflow;

  if (is_array (object))
    return get_array (object) != NULL ? g_object_ref (get_array (object)) : NULL;
  if (PyFloat_CheckExact (object))
    {
      memcpy (&bits, &(gdouble){ PyFloat_AsDouble (object) }, sizeof bits);
      return find_scalar (TRUE, bits);
    }
  if (PyLong_CheckExact (object))
    {
      bits = PyLong_AsLongLongAndOverflow (object, &overflow);
      return overflow == 0 ? find_scalar (FALSE, bits) : NULL;
    }
  if (PyBool_Check (object))
    return vast_array_new_boolean (object == Py_True);
  if (PyComplex_CheckExact (object))
    return vast_array_new_complex (PyComplex_RealAsDouble (object),
                                   PyComplex_ImagAsDouble (object));
  return NULL;
}

VastDType
find_scalar_dtype (PyObject *object)
{
  PyObject *dtype = PyDict_GetItem (hooks.scalar_dtypes, (PyObject *) Py_TYPE (object));

  return dtype != NULL ? PyLong_AsLong (dtype) : VAST_DTYPE_INVALID;
}

static VastArray *
convert_to_weak (PyObject *scalar, VastDType dtype)
{
  PyObject *number = dtype == VAST_DTYPE_BOOL     ? PyBool_FromLong (PyObject_IsTrue (scalar))
                     : dtype < VAST_DTYPE_FLOAT32 ? PyNumber_Index (scalar)
                                                  : PyNumber_Float (scalar);
  VastArray *weak = number != NULL ? convert_plain (number) : NULL;

  Py_XDECREF (number);
  return weak;
}

VastArray *
convert_operand (PyObject *object, VastArray *partner)
{
  VastArray *plain = convert_plain (object), *typed;
  VastDType dtype =
      plain == NULL && partner != NULL ? find_scalar_dtype (object) : VAST_DTYPE_INVALID;

  if (dtype == VAST_DTYPE_INVALID)
    return plain;

  g_autoptr (VastArray) weak = convert_to_weak (object, dtype);
  VastDType other = vast_array_get_dtype (partner);

  /* Beside these, the scalar promotes as the cheaper weak scalar does. */
  if (weak == NULL || other == dtype || other == VAST_DTYPE_FLOAT64
      || other == VAST_DTYPE_COMPLEX128)
    return g_steal_pointer (&weak);
  WITHOUT_GIL (typed = vast_full (vast_array_get_device (partner), dtype, NULL, 0, weak, NULL));
  return typed;
}

VastArray *
convert_answer (PyObject *answer)
{
  VastArray *array = answer != NULL && is_array (answer) ? convert_plain (answer) : NULL;

  Py_XDECREF (answer);
  return array;
}
