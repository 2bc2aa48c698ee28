/* Kernel text that is written once for every dtype and vector width.
 *
 * In a template, T is the vector type, S its element, U and M the unsigned and signed integer vectors
 * of the same size, W the number of lanes and LANES the list of their numbers. The same letters are
 * replaced at the end of a name: convert_T, as_U, vloadW. A name_T that a file under cl/ defines is
 * instantiated on first use. One such as exp_float_T stands in for OpenCL's function of floats,
 * except in its own text. either_S (x, y) is x for float32 and y for float64.
 *
 * For the grid schedule T, U and M are single numbers, `any` stands for nothing, EACH_LANE is a loop over
 * `lane`, and P is the vector of W elements. In a procedure, R is float for float32 and else double, and W is 1
 * except in the loops of `cpu`. */

#pragma once

#include "vast/core/primitive-private.h"

typedef struct _VastTemplates VastTemplates;

VastTemplates *vast_templates_new (gint width, gboolean is_grid);
void vast_templates_free (VastTemplates *self);

/* Expands @text for @dtype. If there are @operands, they replace a, b, c and d. The result lives as
 * long as @self. */
const gchar *vast_templates_expand (VastTemplates *self, const gchar *text, VastDType dtype,
                                    const gchar *const *operands);

/* Formats a piece of source, which lives as long as @self. */
const gchar *vast_templates_format (VastTemplates *self, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);

/* The prelude, and the functions that have been used. */
const gchar *vast_templates_get_definitions (VastTemplates *self);

/* Whether cl/functions.cl defines the function of floats that has this name. */
gboolean vast_templates_has_own_function (const gchar *name);

const gchar *vast_dtype_get_source_name (VastDType dtype);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VastTemplates, vast_templates_free)
