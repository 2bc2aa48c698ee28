#pragma once

#include "vast/array/array.h"
#include "vast/core/layout-private.h"
#include "vast/core/scalar-private.h"
#include "vast/memory/mem-ref-private.h"

typedef enum
{
  VAST_ARRAY_UNSET, /* default-constructed */
  VAST_ARRAY_CONCRETE,
  VAST_ARRAY_WEAK,
  VAST_ARRAY_SYMBOLIC,
} VastArrayKind;

/* What an array has while it lacks its memory, and perhaps the extent of its first axis. */
typedef struct
{
  gboolean (*resolve) (VastArray *array, GError **error);
  GDestroyNotify free; /* may be NULL */
} VastLazyShape;

/* That of an inline scalar, whose element lies in the object. */
extern const VastLazyShape vast_inline_scalar;

/* No field changes after construction, but that resolving a lazy shape fills in the layout and the memory. */
struct _VastArray
{
  GObject parent_instance;

  VastArrayKind kind;
  VastDType dtype;
  gboolean read_only;
  gboolean is_scalar;  /* NumPy would give a scalar, not an array of rank 0 */
  VastMemRef *mem_ref; /* of a concrete array; it starts at a multiple of the item size */
  VastScalar scalar;   /* of a weak one */
  guint64 element;     /* the bytes of an inline scalar */
  VastGraph *graph;    /* of a symbolic one */
  guint node;
  VastDevice *device;  /* of a concrete one */
  VastLazyShape *lazy; /* atomic */
  gint lock;           /* a bit lock for that */
  VastLayout layout;
};

/* The layout must lie within @mem_ref. */
VastArray *vast_array_new_view (VastMemRef *mem_ref, VastDType dtype, const VastLayout *layout,
                                gboolean read_only);
VastArray *vast_array_new_weak (VastScalar scalar);
VastArray *vast_array_new_inline (VastDevice *device, VastDType dtype, guint64 element);

/* Like g_object_unref (), but they keep the object for a later array. The second gives FALSE, and does nothing,
 * if freeing the memory could wait or run an application's code. */
void vast_array_unref (VastArray *self);
gboolean vast_array_try_unref (VastArray *self);

static inline gboolean
vast_array_is_inline (VastArray *self)
{
  return g_atomic_pointer_get (&self->lazy) == &vast_inline_scalar;
}

/* An array in the caller's own memory, which costs no object. It holds no reference, and must not be given to
 * code that keeps one, as a graph does. */
void vast_array_borrow (VastArray *self, VastMemRef *mem_ref, VastDType dtype,
                        const VastLayout *layout, gboolean read_only);
void vast_array_borrow_weak (VastArray *self, VastScalar scalar);

/* Refuses NULL and a default-constructed array. The second also resolves a lazy shape. */
gboolean vast_array_check_dtype (VastArray *self, GError **error);
gboolean vast_array_check (VastArray *self, GError **error);

/* Also refuses an array that has no memory. */
gboolean vast_array_check_has_memory (VastArray *self, GError **error);

/* Also starts the pending call whose result the array is, so that its MemRef has a block. */
gboolean vast_array_check_concrete (VastArray *self, GError **error);

/* The elements of an array, where the host can read them until the view is cleared. */
typedef struct
{
  GBytes *bytes;
  VastRegion region;
} VastHostView;

gboolean vast_host_view_init (VastHostView *self, VastArray *array, VastMapFlags flags,
                              GError **error);
void vast_host_view_clear (VastHostView *self);

static inline gpointer
vast_host_view_get_address (const VastHostView *self, gint64 offset)
{
  return (gpointer) (guintptr) (self->region.origin + offset * self->region.item_size);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastHostView, vast_host_view_clear)

/* Copies the elements that @layout names, in the memory of a weak or concrete array, in row-major order. */
gboolean vast_array_read (VastArray *self, const VastLayout *layout, gpointer data, GError **error);

/* Elements in another library's memory. */
typedef struct
{
  guint64 address;
  VastDType dtype;
  gboolean read_only;
  gsize size;
  VastLayout layout;
} VastForeign;

/* Given the first three, this fills in the rest, and moves the address from the element whose indices are all
 * 0 to the lowest. Strides are in bytes. */
gboolean vast_foreign_lay_out (VastForeign *self, const gint64 *shape, gsize rank,
                               const gint64 *strides, gsize n_strides, GError **error);
