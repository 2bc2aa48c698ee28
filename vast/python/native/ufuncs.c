/* NumPy's ufuncs that are one routine of Vast. Any call that is not plain takes the general way, in Python. */

#include "native.h"

typedef struct
{
  PyObject base;
  PyObject *routine; /* borrowed from the table, which only grows; NULL if it has none */
} Ufunc;

static gboolean
is_empty (PyObject *keywords)
{
  return keywords == NULL || PyDict_Size (keywords) == 0;
}

static int
init_ufunc (PyObject *self, PyObject *arguments, PyObject *keywords)
{
  PyObject *original;

  if (!PyArg_ParseTuple (arguments, "O", &original))
    return -1;
  ((Ufunc *) self)->routine = PyDict_GetItem (hooks.ufunc_routines, original);
  return 0;
}

static PyObject *
call_ufunc (PyObject *self, PyObject *arguments, PyObject *keywords)
{
  static PyObject *name;
  PyObject *routine = ((Ufunc *) self)->routine;
  PyObject *result =
      routine != NULL && is_empty (keywords) ? try_routine (routine, arguments, 0) : NULL;

  if (result != NULL || PyErr_Occurred () != NULL
      || (name == NULL && (name = PyUnicode_InternFromString ("_call_generally")) == NULL))
    return result;

  PyObject *general = PyObject_GetAttr (self, name);

  result = general != NULL ? PyObject_Call (general, arguments, keywords) : NULL;
  Py_XDECREF (general);
  return result;
}

PyObject *
make_ufunc_base (void)
{
  PyType_Slot slots[] = { { Py_tp_init, init_ufunc }, { Py_tp_call, call_ufunc }, { 0 } };

  return PyType_FromSpec (&(PyType_Spec){ "_vast_native.UfuncBase", sizeof (Ufunc), .slots = slots,
                                          .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE });
}

/* The arguments are the ufunc, the name of its method, and the inputs. */
PyObject *
override_ufunc (PyObject *self, PyObject *arguments, PyObject *keywords)
{
  PyObject *method = PyTuple_Size (arguments) > 2 ? PyTuple_GetItem (arguments, 1) : NULL;
  PyObject *routine = method != NULL && is_empty (keywords) && PyUnicode_Check (method)
                              && PyUnicode_CompareWithASCIIString (method, "__call__") == 0
                          ? PyDict_GetItem (hooks.ufunc_routines, PyTuple_GetItem (arguments, 0))
                          : NULL;
  PyObject *result = routine != NULL ? try_routine (routine, arguments, 2) : NULL;

  return result != NULL || PyErr_Occurred () != NULL
             ? result
             : PyObject_Call (hooks.apply_ufunc, arguments, keywords);
}
