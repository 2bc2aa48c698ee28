/* Steps of a plan that no fused kernel can do. */

#pragma once

#include "vast/core/dtype-private.h"

#define VAST_MAX_PROCEDURE_BUFFERS 5
#define VAST_MAX_PROCEDURE_NUMBERS 6

typedef enum
{
  /* The templates of these names in cl/procedures.cl. */
  VAST_PROCEDURE_COMPACT,
  VAST_PROCEDURE_DEAL,
  VAST_PROCEDURE_MERGE,
  VAST_PROCEDURE_SCAN,
  VAST_PROCEDURE_SCATTER,
  VAST_PROCEDURE_SEARCH,
  VAST_PROCEDURE_SWEEP,
  VAST_PROCEDURE_TALLY,

  /* A library multiplies the second array by the third, into the first. */
  VAST_PROCEDURE_MATMUL,
  /* The host reads a lowest and a highest index. The numbers are the bounds that they must lie within, the
   * second excluded, and the axis. */
  VAST_PROCEDURE_CHECK,
} VastProcedure;

#define VAST_N_TEMPLATE_PROCEDURES VAST_PROCEDURE_MATMUL

/* Matrices in row-major order, or their transposes. Each list has the result's entry, then the factors'. */
typedef struct
{
  VastDType dtype;
  gint64 n_rows;
  gint64 n_columns;
  gint64 n_terms;
  gint64 n_matrices;
  gboolean is_transposed[3];
  gint64 pitches[3];   /* from row to row */
  gint64 distances[3]; /* from matrix to matrix */
} VastProduct;

typedef struct
{
  VastProcedure procedure;
  VastDType dtype;
  gint64 n_items;
  gint n_numbers;
  gint64 numbers[VAST_MAX_PROCEDURE_NUMBERS];
  VastProduct product;
} VastProcedureCall;

static inline const gchar *
vast_procedure_get_name (VastProcedure procedure)
{
  static const gchar *const names[] = { "compact", "deal",  "merge", "scan",   "scatter",
                                        "search",  "sweep", "tally", "matmul", "check" };

  return names[procedure];
}
