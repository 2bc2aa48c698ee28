/* The capsules in which Python passes DLPack tensors. One that nobody took deletes its tensor, also while an
 * exception is on its way, and no callback into Python can do that. */

#include "native.h"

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

/* PyTorch deletes a tensor whose device it refuses, and leaves the capsule as if it were still to be taken.
 * So such a capsule has a reference to the tensor's struct, which says whether it has been deleted. */
static void
destroy_guarded (PyObject *capsule)
{
  destroy (capsule);
  g_atomic_rc_box_release (PyCapsule_GetContext (capsule));
}

/* A capsule on the host is not guarded, since some consumers remove its destructor. */
PyObject *
wrap_tensor (PyObject *module, PyObject *arguments)
{
  unsigned long long address;
  int is_legacy, is_on_host;

  if (!PyArg_ParseTuple (arguments, "Kpp", &address, &is_legacy, &is_on_host))
    return NULL;

  gpointer tensor = (gpointer) (guintptr) address;
  PyObject *capsule =
      PyCapsule_New (tensor, fresh_names[is_legacy], is_on_host ? destroy : destroy_guarded);

  if (capsule != NULL && !is_on_host)
    PyCapsule_SetContext (capsule, g_atomic_rc_box_acquire (tensor));
  return capsule;
}

PyObject *
take_tensor (PyObject *module, PyObject *capsule)
{
  int kind = find_kind (capsule);

  if (kind < 0)
    return PyErr_Format (PyExc_ValueError, "%R is not a DLPack capsule, or was already used",
                         capsule);

  gpointer tensor = PyCapsule_GetPointer (capsule, fresh_names[kind]);

  PyCapsule_SetName (capsule, used_names[kind]);
  return Py_BuildValue ("KN", (unsigned long long) (guintptr) tensor, PyBool_FromLong (kind));
}
