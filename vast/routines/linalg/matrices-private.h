/* Stacks of matrices, as the routines of linear algebra hand them to LAPACK or to a procedure. */

#pragma once

#include "vast/ir/formula-private.h"
#include "vast/routines/routines-private.h"

typedef struct
{
  VastTrace *trace;
  VastLayout stack; /* the axes before those of a matrix */
  gint64 count;
  gint64 n_rows;
  gint64 n_columns;
  VastDType dtype; /* in which they are factorised */
} VastMatrices;

typedef enum
{
  VAST_BY_ROWS,
  VAST_BY_COLUMNS,
} VastMatrixOrder;

/* Both refuse an array that is no such stack. */
gboolean vast_matrices_init (VastMatrices *self, VastTrace *trace, const VastValue *x);
gboolean vast_matrices_init_square (VastMatrices *self, VastTrace *trace, const VastValue *x);

/* Widens the stack and the dtype to those of @right, whose matrices must have as many rows. */
gboolean vast_matrices_join (VastMatrices *self, const VastValue *right);

/* The shorter side, which is unknown if either is. */
gint64 vast_matrices_get_short_side (const VastMatrices *self);

/* The fraction of the largest singular value that is lost in rounding. */
gdouble vast_matrices_get_tolerance (const VastMatrices *self);

/* Whether there is nothing to factorise: while recording, after a failure, and if there are no elements. */
gboolean vast_matrices_only_infer (const VastMatrices *self);

/* A new array with the axes of the stack and then @rank more. */
const VastValue *vast_matrices_allocate (const VastMatrices *self, VastDType dtype, gint rank,
                                         gint64 first, gint64 second);

/* The same, for matrices that lie in memory in that order. */
const VastValue *vast_matrices_allocate_in (const VastMatrices *self, VastMatrixOrder order,
                                            VastDType dtype, gint64 n_rows, gint64 n_columns);

/* A copy of @x, broadcast to the stack, that a step may overwrite. */
const VastValue *vast_matrices_copy (const VastMatrices *self, VastMatrixOrder order,
                                     const VastValue *x);

const VastValue *vast_matrices_make_identities (const VastMatrices *self, VastDType dtype,
                                                gint64 n_rows, gint64 n_columns);

/* Whether LAPACK is installed. The second function fails the trace if it is not. */
gboolean vast_matrices_have_lapack (const VastMatrices *self);
gboolean vast_matrices_require_lapack (const VastMatrices *self);

/* Makes a call whose first array is a VastOutcome, and checks that. It may write to all of @arrays, which end in
 * NULL. */
void vast_matrices_call (const VastMatrices *self, const VastLibraryCall *call,
                         const VastValue *const *arrays, const gchar *failure);
void vast_trace_check_outcomes (VastTrace *trace, const VastValue *outcomes, const gchar *failure);

/* How a procedure of cl/matrices.cl shares the stack among its work-items. */
typedef struct
{
  VastDType dtype; /* of the floats */
  gint64 parts;
  gint64 span;
  gint64 work;
  gint64 n_items;
} VastMatrixShares;

/* @work is that of one matrix. */
VastMatrixShares vast_matrices_share (const VastMatrices *self, gdouble work);

/* All the floats of a new array, in the order of its memory. */
const VastValue *vast_trace_view_floats (VastTrace *trace, const VastValue *x);

/* How many places each element lies above the main diagonal. */
const VastValue *vast_trace_number_diagonals (VastTrace *trace, const VastLayout *shape);

/* These take the last two axes for those of matrices. */
const VastValue *vast_trace_transpose (VastTrace *trace, const VastValue *x);
const VastValue *vast_trace_adjoin (VastTrace *trace, const VastValue *x);
const VastValue *vast_trace_keep_lower (VastTrace *trace, const VastValue *x);

/* Calls a routine with several results, and stores each in its place unless that is NULL. The first is returned. */
VastArray *vast_dispatch_to_places (const VastCall *call, VastArray *const *arrays,
                                    VastArray **const *places, GError **error);

#define VAST_PLACES(...) ((VastArray **[VAST_MAX_RESULTS]){ __VA_ARGS__ })
