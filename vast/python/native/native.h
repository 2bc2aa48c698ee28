/* The calls that Python makes most often, without the cost of PyGObject's marshalling. Like the override,
 * this only translates. It keeps to the stable ABI, so one build serves Python 3.10 and later. */

#pragma once

#define Py_LIMITED_API 0x030a0000
#include <Python.h>

#include "vast/exchange/binding-calls.h"

/* How each of PyGObject's wrappers begins. */
typedef struct
{
  PyObject base;
  GObject *object;
  PyObject *attributes;
} Wrapper;

/* What the override passes to `bind`, under these names. Each function handles a rare case. `scalar_dtypes` maps
 * the types of NumPy's real scalars to dtypes, and `ufunc_routines` its ufuncs to functions of `speed_up`. */
/* clang-format off */
#define HOOKS(HOOK) \
  HOOK (array_type) \
  HOOK (scalar_dtypes) \
  HOOK (ufunc_routines) \
  HOOK (apply_ufunc) \
  HOOK (dtypes) \
  HOOK (copy_if_needed) \
  HOOK (view_with_shape) \
  HOOK (make_exception) \
  HOOK (to_operand) \
  HOOK (to_item) \
  HOOK (to_value) \
  HOOK (refuse_number) \
  HOOK (unknown_extent) \
  HOOK (unknown_size) \
  HOOK (unknown_length)
/* clang-format on */

typedef struct
{
#define HOOK(name) PyObject *name;
  HOOKS (HOOK)
#undef HOOK
} Hooks;

extern Hooks hooks;

extern const VastBindingCalls *at_once;

/* Any other call of the library may wait, and may call Python on another thread. */
#define WITHOUT_GIL(statement)                   \
  G_STMT_START                                   \
  {                                              \
    PyThreadState *state = PyEval_SaveThread (); \
    statement;                                   \
    PyEval_RestoreThread (state);                \
  }                                              \
  G_STMT_END

static inline gboolean
is_array (PyObject *object)
{
  return (PyObject *) Py_TYPE (object) == hooks.array_type;
}

static inline VastArray *
get_array (PyObject *wrapper)
{
  return (VastArray *) ((Wrapper *) wrapper)->object;
}

static inline PyObject *
call_hook (PyObject *hook, PyObject *first, PyObject *second)
{
  return PyObject_CallFunctionObjArgs (hook, first, second, NULL);
}

gboolean import_pygobject (void);

/* These take over their arguments. wrap () raises @error if @array is NULL. */
PyObject *raise_error (GError *error);
PyObject *wrap (VastArray *array, GError *error);

PyObject *wrap_object (gpointer object);
void release_wrapper (PyObject *wrapper);

/* Makes @wrapper stand for the array of @other, which is new, and @other for its former array. */
gboolean exchange_arrays (PyObject *wrapper, PyObject *other);

/* Drops a reference, with the GIL if it can. */
void release (VastArray *array);

/* Gives a reference for an array or a plain number, and else NULL, with no exception. */
VastArray *convert_plain (PyObject *object);

/* The dtype of one of NumPy's real scalars, and else VAST_DTYPE_INVALID. */
VastDType find_scalar_dtype (PyObject *object);

/* As convert_plain (), and also for such a scalar, which keeps its dtype beside @partner. */
VastArray *convert_operand (PyObject *object, VastArray *partner);

/* Takes over what a hook has returned. Gives NULL for None, and after an exception. */
VastArray *convert_answer (PyObject *answer);

/* A public function of up to three arrays. */
typedef struct
{
  const gchar *name;
  gpointer function;
  gint n_arrays;
  gboolean is_looked_up;
  gconstpointer small_form; /* for at_once, or NULL */
} Routine;

/* clang-format off */
#define ROUTINE(name, n_arrays) { #name, vast_##name, n_arrays }
/* clang-format on */

/* @arrays has three items. It releases the GIL unless the call can run at once. */
VastArray *call_routine (Routine *self, VastArray *const *arrays, GError **error);

extern const PyType_Slot operator_slots[], subscript_slots[], reading_slots[];

PyObject *add_to_item (PyObject *module, PyObject *arguments);
PyObject *speed_up (PyObject *module, PyObject *function);
PyObject *make_ufunc_base (void);
PyObject *override_ufunc (PyObject *self, PyObject *arguments, PyObject *keywords);

/* Calls a function of `speed_up` with the items of a tuple from @first on, which are arrays and numbers. It gives
 * NULL with no exception if one is neither, or if the routine refuses their dtypes. */
PyObject *try_routine (PyObject *function, PyObject *arguments, Py_ssize_t first);

PyObject *wrap_tensor (PyObject *module, PyObject *arguments);
PyObject *take_tensor (PyObject *module, PyObject *capsule);
