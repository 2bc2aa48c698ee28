/* A routine is a public array function. It declares its arguments once, and lowers to a trace; eager
 * calls, recording, planning and graph files all work from that. */

#pragma once

#include "vast/array/signature-private.h"
#include "vast/core/index-private.h"

/* The limits of a routine. One that takes a list may have any number of arrays. */
#define VAST_MAX_ARRAYS 5
#define VAST_MAX_OPTIONS 4
#define VAST_MAX_RESULTS 4

typedef enum
{
  VAST_OPTION_BOOLEAN,
  VAST_OPTION_INTEGER,
  VAST_OPTION_DTYPE,
  VAST_OPTION_REAL,
  VAST_OPTION_TEXT,
  VAST_OPTION_INTEGERS,
  VAST_OPTION_INDEX, /* text in a graph file */
} VastOptionType;

typedef struct
{
  const gchar *name;
  VastOptionType type;
  gboolean is_required;
} VastOptionInfo;

/* An argument that is not an array. One that is not given is all zeros. */
typedef struct
{
  gboolean is_given;
  union
  {
    gint64 integer; /* also a boolean or a dtype */
    gdouble real;
    const gchar *text;
    const gint64 *items;
    const VastIndexItem *index_items;
  };
  gsize n_items;
} VastOption;

#define VAST_INTEGER_OPTION(value) ((VastOption){ .is_given = TRUE, .integer = (value) })
#define VAST_FLAG_OPTION(value) ((VastOption){ .is_given = (value) != 0, .integer = (value) != 0 })
#define VAST_DTYPE_OPTION(value) \
  ((VastOption){ .is_given = (value) != VAST_DTYPE_INVALID, .integer = (value) })
#define VAST_REAL_OPTION(value) ((VastOption){ .is_given = TRUE, .real = (value) })
#define VAST_TEXT_OPTION(value) ((VastOption){ .is_given = (value) != NULL, .text = (value) })
#define VAST_LIST_OPTION(values, n) \
  ((VastOption){ .is_given = TRUE, .items = (values), .n_items = (n) })
#define VAST_INDEX_OPTION(index) \
  ((VastOption){ .is_given = TRUE, .index_items = (index).items, .n_items = (index).n_items })

static inline VastIndex
vast_option_get_index (const VastOption *option)
{
  return (VastIndex){ option->index_items, option->n_items };
}

typedef enum
{
  VAST_EFFECT_NONE,
  VAST_EFFECT_VIEW,  /* the result may share the memory of the first array */
  VAST_EFFECT_WRITE, /* changes the first array, and has no result */
} VastEffect;

/* A routine with a form lowers in the same way for every shape, so a small call of it needs no plan. */
typedef enum
{
  VAST_FORM_NONE,
  VAST_FORM_ELEMENTWISE,
  VAST_FORM_REDUCTION,     /* if it is over all axes */
  VAST_FORM_INNER_PRODUCT, /* if it is given two vectors */
} VastForm;

typedef struct _VastRoutine VastRoutine;

typedef struct _VastCall
{
  const VastRoutine *routine;
  VastOption options[VAST_MAX_OPTIONS];
  guint n_more_arrays; /* beyond the routine's own number, if it takes a list */
} VastCall;

/* A lowering adds the statements of a call to a trace. An optional array that is absent is NULL. After a failure
 * the result means nothing. */
typedef const VastValue *(*VastLowerFunc) (VastTrace *trace, const VastCall *call,
                                           const VastValue *const *arrays);

/* The lowering of a routine with several results, each of which is a new array. */
typedef void (*VastLowerSeveralFunc) (VastTrace *trace, const VastCall *call,
                                      const VastValue *const *arrays, const VastValue **results);

/* What a rule is given. Of a complex value z, a cotangent or a gradient holds ∂/∂(re z) + i ∂/∂(im z), so the rule
 * of a linear routine is its conjugate transpose. */
typedef struct
{
  const VastCall *call;
  const VastValue *const *arrays; /* read-only, and as they were at the call */
  const VastValue *const *results;
  const VastValue *const
      *cotangents;   /* for each result; of several, those that are unused are NULL */
  gboolean has_gaps; /* a zero among them may stand for a value that was discarded, such as a NaN */

  /* The rule sets one for each array, or leaves NULL for zeros. It may have any shape that the array broadcasts
   * to, and is then summed. A real array gets the real part. What nobody needs is never computed. */
  const VastValue **gradients;
} VastBackward;

/* A routine that lowers to statements needs no rule, since those are differentiated. One that calls a procedure
 * or a library on floats needs one. The rule adds statements, and calls such routines through vast_call_lower (),
 * so that it can be differentiated in its turn. */
typedef void (*VastGradientFunc) (VastTrace *trace, const VastBackward *backward);

struct _VastRoutine
{
  const gchar *name; /* graph files store it */
  VastLowerFunc lower;
  guint n_arrays;
  guint n_optional; /* how many of the last arrays may be absent */
  VastEffect effect;
  gint variant;             /* tells apart the routines that share a function */
  const gchar *array_names; /* with ", " between */
  VastOptionInfo options[VAST_MAX_OPTIONS];
  /* A result of rank 0 is a scalar, unless the routine gives arrays. That of a view or a copy is a scalar
   * if the first array is. */
  gboolean gives_arrays;
  gboolean copies;
  gboolean takes_list; /* any number of arrays may stand for its last */
  VastForm form;

  /* A routine with several results has these in place of `lower`. */
  guint n_results;
  VastLowerSeveralFunc lower_several;

  VastGradientFunc gradient; /* or NULL */
};

/* A write counts its destination as its result. */
static inline guint
vast_call_count_results (const VastCall *self)
{
  return MAX (self->routine->n_results, 1);
}

static inline guint
vast_call_count_arrays (const VastCall *self)
{
  return self->routine->n_arrays + self->n_more_arrays;
}

/* Each table ends in a routine without a name, and the list in NULL; the build generates it from routines/. */
extern const VastRoutine *const vast_routine_tables[];

const VastRoutine *vast_routine_lookup (const gchar *name);

/* Refuses a call that lacks an argument, or has one that is not usable. */
gboolean vast_call_check (const VastCall *self, VastArray *const *arrays, GError **error);

/* The bytes that an option holds or points to. */
gconstpointer vast_call_get_option_data (const VastCall *self, guint option, gsize *size);

/* Replaces the text and lists that the options point to by copies, and frees those. */
void vast_call_own_options (VastCall *self);
void vast_call_free_options (VastCall *self);

/* Adds a call to a trace. @arrays has at least VAST_MAX_ARRAYS entries, and @results has room for
 * each result. The results mean nothing if the trace has an error. */
void vast_call_lower (const VastCall *self, VastTrace *trace, const VastValue *const *arrays,
                      const VastValue **results);

/* The same for a call with one result and up to two arrays. After a failure it gives @a. */
const VastValue *vast_call_apply (const VastCall *self, VastTrace *trace, const VastValue *a,
                                  const VastValue *b);

/* The same as vast_call_lower (), but that no journal learns of the call. */
void vast_call_lower_plainly (const VastCall *self, VastTrace *trace,
                              const VastValue *const *arrays, const VastValue **results);

/* Adds the arrays to a trace, as inputs and run-time scalars, and then the call. @signatures has an entry for each
 * array that is neither absent nor weak. A scalar's number is its position among @arrays. */
void vast_call_trace (const VastCall *self, VastTrace *trace, VastArray *const *arrays,
                      const VastSignature *signatures, const VastValue **results);
