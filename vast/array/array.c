/* The class, its weak scalars and what it tells of itself. */

#include "vast/array/array-private.h"
#include "vast/array/failure-private.h"
#include "vast/core/error-private.h"
#include "vast/core/spares-private.h"
#include "vast/memory/allocation/allocator-private.h"

/**
 * VastArray:
 *
 * An n-dimensional array: a dtype and a shape, laid over memory with strides.
 *
 * Two kinds of array have no memory. A weak scalar stands for a plain number, and takes its dtype
 * from the arrays that it meets. A symbolic array stands for a value in a [class@Vast.Graph].
 *
 * Only the elements of an array ever change, and any thread may use it.
 */
G_DEFINE_FINAL_TYPE (VastArray, vast_array, G_TYPE_OBJECT)

static _Thread_local VastSpares spares;

static void
clear (VastArray *self)
{
  if (self->lazy != NULL && self->lazy->free != NULL)
    self->lazy->free (self->lazy);
  g_clear_pointer (&self->mem_ref, vast_mem_ref_unref);
  g_clear_object (&self->graph);
}

static void
vast_array_finalize (GObject *object)
{
  clear (VAST_ARRAY (object));
  G_OBJECT_CLASS (vast_array_parent_class)->finalize (object);
}

/* The extents and strides of axes that are not in use mean nothing. */
static void
reset (VastArray *self)
{
  memset (&self->kind, 0, offsetof (VastArray, layout.shape) - offsetof (VastArray, kind));
}

void
vast_array_unref (VastArray *self)
{
  if (!vast_object_can_be_spare (self))
    {
      g_object_unref (self);
      return;
    }
  clear (self);
  reset (self);
  vast_spares_keep (&spares, self);
}

gboolean
vast_array_try_unref (VastArray *self)
{
  if (!vast_object_can_be_spare (self) || self->graph != NULL
      || (self->lazy != NULL && !vast_array_is_inline (self))
      || (self->mem_ref != NULL && !vast_object_unref_unless_last (self->mem_ref)
          && !vast_mem_ref_free_at_once (self->mem_ref)))
    return FALSE;
  reset (self);
  vast_spares_keep (&spares, self);
  return TRUE;
}

static void
vast_array_class_init (VastArrayClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = vast_array_finalize;
}

static void
vast_array_init (VastArray *self)
{
}

static void
set_view (VastArray *self, VastMemRef *mem_ref, VastDType dtype, const VastLayout *layout,
          gboolean read_only)
{
  self->kind = VAST_ARRAY_CONCRETE;
  self->dtype = dtype;
  self->mem_ref = mem_ref;
  self->device = mem_ref->device;
  self->read_only = read_only || mem_ref->read_only;
  vast_layout_copy (&self->layout, layout);
  /* An empty view may have been moved past the end of its memory. */
  if (vast_layout_get_size (layout) == 0)
    self->layout.offset = 0;
}

static void
set_weak (VastArray *self, VastScalar scalar)
{
  self->kind = VAST_ARRAY_WEAK;
  self->dtype = scalar.dtype;
  self->scalar = scalar;
  self->read_only = TRUE;
}

VastArray *
vast_array_new_view (VastMemRef *mem_ref, VastDType dtype, const VastLayout *layout,
                     gboolean read_only)
{
  VastArray *self = vast_spares_take (&spares, VAST_TYPE_ARRAY);

  set_view (self, g_object_ref (mem_ref), dtype, layout, read_only);
  return self;
}

VastArray *
vast_array_new_weak (VastScalar scalar)
{
  VastArray *self = vast_spares_take (&spares, VAST_TYPE_ARRAY);

  set_weak (self, scalar);
  return self;
}

VastArray *
vast_array_new_inline (VastDevice *device, VastDType dtype, guint64 element)
{
  VastArray *self = vast_spares_take (&spares, VAST_TYPE_ARRAY);

  self->kind = VAST_ARRAY_CONCRETE;
  self->dtype = dtype;
  self->device = device;
  self->element = element;
  self->lazy = (VastLazyShape *) &vast_inline_scalar;
  return self;
}

/* Its one reference is never dropped, so it is never finalized. */
static void
init_borrowed (VastArray *self)
{
  static GTypeClass *klass;

  if (g_once_init_enter (&klass))
    g_once_init_leave (&klass, g_type_class_ref (VAST_TYPE_ARRAY));
  self->parent_instance = (GObject){ { klass }, .ref_count = 1 };
  reset (self);
}

void
vast_array_borrow (VastArray *self, VastMemRef *mem_ref, VastDType dtype, const VastLayout *layout,
                   gboolean read_only)
{
  init_borrowed (self);
  set_view (self, mem_ref, dtype, layout, read_only);
}

void
vast_array_borrow_weak (VastArray *self, VastScalar scalar)
{
  init_borrowed (self);
  set_weak (self, scalar);
}

/**
 * vast_array_new_boolean:
 * @value: the value
 *
 * Creates a weak scalar, which promotes like a Python `bool`.
 *
 * Returns: (transfer full): the scalar
 */
VastArray *
vast_array_new_boolean (gboolean value)
{
  return vast_array_new_weak (VAST_BOOLEAN (value));
}

/**
 * vast_array_new_int:
 * @value: the value
 *
 * Creates a weak scalar, which promotes like a Python `int`.
 *
 * Returns: (transfer full): the scalar
 */
VastArray *
vast_array_new_int (gint64 value)
{
  return vast_array_new_weak (VAST_INTEGER (value));
}

/**
 * vast_array_new_uint:
 * @value: the value
 *
 * Like [ctor@Vast.Array.new_int], for values up to 2⁶⁴ − 1.
 *
 * Returns: (transfer full): the scalar
 */
VastArray *
vast_array_new_uint (guint64 value)
{
  return vast_array_new_weak (value > G_MAXINT64 ? VAST_NATURAL (value)
                                                 : VAST_INTEGER ((gint64) value));
}

/**
 * vast_array_new_double:
 * @value: the value
 *
 * Creates a weak scalar, which promotes like a Python `float`.
 *
 * Returns: (transfer full): the scalar
 */
VastArray *
vast_array_new_double (gdouble value)
{
  return vast_array_new_weak (VAST_REAL (value));
}

/**
 * vast_array_new_complex:
 * @real: the real part
 * @imaginary: the imaginary part
 *
 * Creates a weak scalar, which promotes like a Python `complex`.
 *
 * Returns: (transfer full): the scalar
 */
VastArray *
vast_array_new_complex (gdouble real, gdouble imaginary)
{
  return vast_array_new_weak (VAST_COMPLEX (real, imaginary));
}

static gboolean
resolve (VastArray *self, GError **error)
{
  if (g_atomic_pointer_get (&self->lazy) == NULL)
    return TRUE;
  g_bit_lock (&self->lock, 0);

  VastLazyShape lazy = self->lazy != NULL ? *self->lazy : (VastLazyShape){ NULL };

  g_bit_unlock (&self->lock, 0);
  return lazy.resolve == NULL || lazy.resolve (self, error);
}

/* A getter cannot report a failure. The extent then stays -1, and the next call gives the error. */
static void
resolve_layout (VastArray *self)
{
  if (!vast_array_is_inline (self))
    resolve (self, NULL);
}

gboolean
vast_array_check_dtype (VastArray *self, GError **error)
{
  if (!VAST_IS_ARRAY (self))
    return vast_fail (error, VAST_ERROR_TYPE, "an argument is not an array");
  if (self->kind != VAST_ARRAY_UNSET)
    return TRUE;

  const GError *failure = g_object_get_data (G_OBJECT (self), VAST_FAILURE_KEY);

  if (failure == NULL)
    return vast_fail (error, VAST_ERROR_STATE, "the array was not made by one of its constructors");
  g_set_error_literal (error, failure->domain, failure->code, failure->message);
  return FALSE;
}

gboolean
vast_array_check (VastArray *self, GError **error)
{
  return vast_array_check_dtype (self, error) && resolve (self, error);
}

gboolean
vast_array_check_has_memory (VastArray *self, GError **error)
{
  if (!vast_array_check (self, error))
    return FALSE;
  if (self->kind == VAST_ARRAY_SYMBOLIC)
    return vast_fail (
        error, VAST_ERROR_TYPE,
        "a symbolic array has no values, so a branch on one or a shape that depends on one cannot "
        "be recorded in a graph; there every routine and index gives one, also of a concrete "
        "array");
  if (self->kind == VAST_ARRAY_WEAK)
    return vast_fail (error, VAST_ERROR_TYPE, "a weak scalar has no memory; asarray gives it some");
  return TRUE;
}

gboolean
vast_array_check_concrete (VastArray *self, GError **error)
{
  return vast_array_check_has_memory (self, error) && vast_mem_ref_check (self->mem_ref, error);
}

/**
 * vast_array_get_dtype:
 * @self: an array
 *
 * Gets the type of the elements.
 *
 * Returns: the dtype
 */
VastDType
vast_array_get_dtype (VastArray *self)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), VAST_DTYPE_INVALID);

  return self->dtype;
}

/**
 * vast_array_get_rank:
 * @self: an array
 *
 * Gets the number of axes.
 *
 * Returns: the rank
 */
gint
vast_array_get_rank (VastArray *self)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), 0);

  return self->layout.rank;
}

/**
 * vast_array_get_shape:
 * @self: an array
 * @rank: (out) (optional): the number of axes
 *
 * Gets the extent of each axis. In a symbolic array, one that depends on the inputs is -1.
 *
 * Returns: (array length=rank) (transfer none): the shape
 */
const gint64 *
vast_array_get_shape (VastArray *self, gsize *rank)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), NULL);

  resolve_layout (self);
  if (rank != NULL)
    *rank = self->layout.rank;
  return self->layout.shape;
}

/**
 * vast_array_get_size:
 * @self: an array
 *
 * Gets the number of elements.
 *
 * Returns: the size, or -1 if it depends on a graph's inputs
 */
gint64
vast_array_get_size (VastArray *self)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), 0);

  resolve_layout (self);
  return vast_layout_get_size (&self->layout);
}

/**
 * vast_array_get_strides:
 * @self: an array that has memory
 * @rank: (out) (optional): the number of axes
 *
 * Gets the distance from one element to the next along each axis.
 *
 * Returns: (array length=rank) (transfer full): the strides in bytes, which may be negative or 0
 */
gint64 *
vast_array_get_strides (VastArray *self, gsize *rank)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), NULL);

  resolve_layout (self);

  gint64 *strides = g_new (gint64, self->layout.rank);

  for (gint axis = 0; axis < self->layout.rank; axis++)
    strides[axis] = self->layout.strides[axis] * (gint64) vast_dtype_get_size (self->dtype);
  if (rank != NULL)
    *rank = self->layout.rank;
  return strides;
}

/**
 * vast_array_get_offset:
 * @self: an array that has memory
 *
 * Gets where the element whose indices are all 0 lies in the array's MemRef.
 *
 * Returns: the offset in bytes
 */
gint64
vast_array_get_offset (VastArray *self)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), 0);

  resolve_layout (self);
  return self->layout.offset * (gint64) vast_dtype_get_size (self->dtype);
}

/**
 * vast_array_get_mem_ref:
 * @self: an array
 *
 * Gets the memory that the array lies in, which its views share.
 *
 * Returns: (transfer none) (nullable): the memory, or %NULL for a weak or symbolic array
 */
VastMemRef *
vast_array_get_mem_ref (VastArray *self)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), NULL);

  resolve (self, NULL);
  return self->mem_ref;
}

/**
 * vast_array_get_device:
 * @self: an array
 *
 * Gets the device that holds the array.
 *
 * Returns: (transfer none) (nullable): the device, or %NULL for a weak or symbolic array
 */
VastDevice *
vast_array_get_device (VastArray *self)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), NULL);

  return self->device;
}

/**
 * vast_array_is_contiguous:
 * @self: an array
 *
 * Checks whether the elements lie in row-major order, with no gaps.
 *
 * Returns: whether they do
 */
gboolean
vast_array_is_contiguous (VastArray *self)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), FALSE);

  resolve_layout (self);
  return self->kind != VAST_ARRAY_SYMBOLIC && vast_layout_is_contiguous (&self->layout);
}

/**
 * vast_array_is_read_only:
 * @self: an array
 *
 * Checks whether writes are refused, as they are for a broadcast and for read-only memory.
 *
 * Returns: whether they are
 */
gboolean
vast_array_is_read_only (VastArray *self)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), TRUE);

  return self->read_only;
}

/**
 * vast_array_is_symbolic:
 * @self: an array
 *
 * Checks whether the array stands for a value in a graph.
 *
 * Returns: whether it does
 */
gboolean
vast_array_is_symbolic (VastArray *self)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), FALSE);

  return self->kind == VAST_ARRAY_SYMBOLIC;
}

/**
 * vast_array_is_scalar:
 * @self: an array
 *
 * Checks whether the array is a result of rank 0 that NumPy would give as a scalar, as it does for a sum or
 * an element. In Python, `+=` on such an array makes a new one.
 *
 * Returns: whether it is
 */
gboolean
vast_array_is_scalar (VastArray *self)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), FALSE);

  return self->is_scalar;
}
