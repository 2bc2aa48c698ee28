#include "native.h"

Hooks hooks;

static PyObject *
bind (PyObject *module, PyObject *namespace)
{
#define HOOK(name)                                                      \
  if ((hooks.name = PyObject_GetAttrString (namespace, #name)) == NULL) \
    return NULL;
  HOOKS (HOOK)
#undef HOOK
  Py_RETURN_NONE;
}

/* It has no fields, so that Array can derive from it beside the introspected class. */
static PyObject *
make_base (void)
{
  const PyType_Slot *lists[] = { operator_slots, subscript_slots, reading_slots };
  g_autoptr (GArray) slots = g_array_new (TRUE, TRUE, sizeof (PyType_Slot));

  g_array_append_vals (slots, &(PyType_Slot){ Py_tp_finalize, release_wrapper }, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (const PyType_Slot *slot = lists[i]; slot->slot != 0; slot++)
      g_array_append_vals (slots, slot, 1);
  return PyType_FromSpec (&(PyType_Spec){
      "_vast_native.ArrayBase", .slots = (PyType_Slot *) slots->data,
      .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION });
}

/* Takes over @type, which is NULL after an exception. */
static gboolean
add_type (PyObject *module, const gchar *name, PyObject *type)
{
  gboolean is_added = type != NULL && PyModule_AddObjectRef (module, name, type) == 0;

  Py_XDECREF (type);
  return is_added;
}

static PyMethodDef functions[] = {
  { "bind", bind, METH_O, "Takes the class Array and the functions for rare cases." },
  { "speed_up", speed_up, METH_O, "Replaces the commonest functions of the namespace Vast." },
  { "add_to_item", add_to_item, METH_VARARGS, "Adds a value where an index selects." },
  { "wrap_tensor", wrap_tensor, METH_VARARGS,
    "Puts a tensor of Vast's, legacy or not, on the host or not, in a capsule." },
  { "take_tensor", take_tensor, METH_O,
    "Marks a capsule as used. Gives its tensor's address, and whether it is legacy." },
  { NULL },
};

PyMODINIT_FUNC PyInit__vast_native (void);

PyMODINIT_FUNC
PyInit__vast_native (void)
{
  static PyModuleDef definition = { PyModuleDef_HEAD_INIT, "_vast_native", .m_size = -1,
                                    .m_methods = functions };
  PyObject *module = import_pygobject () ? PyModule_Create (&definition) : NULL;

  if (module != NULL
      && !(add_type (module, "ArrayBase", make_base ())
           && add_type (module, "UfuncBase", make_ufunc_base ())))
    Py_CLEAR (module);
  return module;
}
