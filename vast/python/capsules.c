/* The capsules in which Python passes DLPack tensors. One that nobody took deletes its tensor, also while an
 * exception is on its way, and no callback into Python can do that. */

#define Py_LIMITED_API 0x030a0000
#include <Python.h>

#include <vast/vast.h>

/* By whether the tensor is a legacy one. */
static const char *const fresh_names[] = { "dltensor_versioned", "dltensor" };
static const char *const used_names[] = { "used_dltensor_versioned", "used_dltensor" };

/* Gives -1 for anything but a capsule that is still to be taken. */
static int
find_kind (PyObject *capsule)
{
  return PyCapsule_IsValid (capsule, fresh_names[1])   ? 1
         : PyCapsule_IsValid (capsule, fresh_names[0]) ? 0
                                                       : -1;
}

static void
destroy (PyObject *capsule)
{
  int kind = find_kind (capsule);
  PyObject *type, *value, *traceback;

  if (kind < 0)
    return;
  PyErr_Fetch (&type, &value, &traceback);
  vast_dlpack_delete (PyCapsule_GetPointer (capsule, fresh_names[kind]),
                      kind ? VAST_DLPACK_LEGACY : VAST_DLPACK_NONE);
  PyErr_Restore (type, value, traceback);
}

static PyObject *
wrap (PyObject *module, PyObject *arguments)
{
  unsigned long long address;
  int is_legacy;

  if (!PyArg_ParseTuple (arguments, "Kp", &address, &is_legacy))
    return NULL;
  return PyCapsule_New ((gpointer) (guintptr) address, fresh_names[is_legacy], destroy);
}

static PyObject *
take (PyObject *module, PyObject *capsule)
{
  int kind = find_kind (capsule);

  if (kind < 0)
    return PyErr_Format (PyExc_ValueError, "%R is not a DLPack capsule, or was already used",
                         capsule);

  gpointer tensor = PyCapsule_GetPointer (capsule, fresh_names[kind]);

  PyCapsule_SetName (capsule, used_names[kind]);
  return Py_BuildValue ("KN", (unsigned long long) (guintptr) tensor, PyBool_FromLong (kind));
}

static PyMethodDef functions[] = {
  { "wrap", wrap, METH_VARARGS, "Puts the tensor at an address, legacy or not, in a capsule." },
  { "take", take, METH_O,
    "Marks a capsule as used. Gives its tensor's address, and whether it is legacy." },
  { NULL },
};

PyMODINIT_FUNC PyInit__vast_capsules (void);

PyMODINIT_FUNC
PyInit__vast_capsules (void)
{
  static PyModuleDef definition = { PyModuleDef_HEAD_INIT, "_vast_capsules",
                                    .m_methods = functions };

  return PyModuleDef_Init (&definition);
}
