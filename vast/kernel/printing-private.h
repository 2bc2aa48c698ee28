/* A kernel while it is being printed. Each string lives as long as the printer. */

#pragma once

#include "vast/kernel/actions-private.h"
#include "vast/kernel/parameters-private.h"
#include "vast/kernel/printer-private.h"
#include "vast/kernel/template-private.h"

typedef struct
{
  const VastKernel *kernel;
  const VastSchedule *schedule;
  GPtrArray *accesses;
  VastTemplates *templates;
  VastParameters *parameters;
  GString *body;
  const VastAction *action; /* that is being printed */
  gboolean is_grid;
  gint depth;
  gint group_size;
  const gchar *index_type;
} VastPrinter;

#define FORMAT(...) vast_templates_format (self->templates, __VA_ARGS__)

void vast_print_vector_body (VastPrinter *self);
void vast_print_grid_body (VastPrinter *self);

/* @functions has one for each kind of action, except those that work on accumulators before the end. */
typedef void (*VastPrintFunc) (VastPrinter *self, guint index);
void vast_print_actions (VastPrinter *self, const VastPrintFunc *functions);

void vast_print_line (VastPrinter *self, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
void vast_print_closing_brace (VastPrinter *self, guint axis);

/* Each of these becomes a parameter of the kernel. */
const gchar *vast_printer_name_size (VastPrinter *self, const gchar *name, gint64 value);
const gchar *vast_printer_name_extent (VastPrinter *self, gint axis);
const gchar *vast_printer_name_stride (VastPrinter *self, const VastAccess *access, gint axis);
const gchar *vast_printer_name_scalar (VastPrinter *self, guint index);

const gchar *vast_printer_format_address (VastPrinter *self, const VastAccess *access);
/* The address of a store. @part names the number of the part, if the kernel is split. */
const gchar *vast_printer_format_destination (VastPrinter *self, const VastAccess *access,
                                              const gchar *part);
const gchar *vast_printer_format_primitive (VastPrinter *self, VastPrimitive primitive,
                                            VastDType dtype, const gchar *const *operands);
/* A float that becomes an integer goes through a signed one that is wide enough, and then wraps as in NumPy. */
const gchar *vast_printer_format_conversion (VastPrinter *self, const gchar *operand,
                                             VastDType from, VastDType to);

/* In the grid schedule, a value that changes along a vector axis is an array. */
static inline gboolean
vast_printer_has_lane_array (VastPrinter *self, VastAxisSet axes)
{
  return self->is_grid && (axes & self->schedule->vector_axes) != 0;
}

/* Declares a variable that changes along @axes. */
void vast_print_variable (VastPrinter *self, const gchar *qualifier, VastDType dtype,
                          const gchar *name, VastAxisSet axes, const gchar *value);

/* The value and the position of an accumulator, or of a term. The accumulator that ends up with the result has the
 * name of the reduction's value. */
typedef struct
{
  const gchar *items[VAST_MAX_STATE];
} VastStateText;

VastStateText vast_printer_name_accumulator (VastPrinter *self, guint index, VastAccumulator which);
/* A statement that combines @to with @from. */
const gchar *vast_printer_format_combination (VastPrinter *self, guint index, VastStateText to,
                                              VastStateText from);

/* Whether an access along @axis moves whole vectors. */
gboolean vast_printer_is_dense (VastPrinter *self, const VastAccess *access, gint axis);

static inline const gchar *
vast_printer_expand (VastPrinter *self, const gchar *text, VastDType dtype)
{
  return vast_templates_expand (self->templates, text, dtype, NULL);
}

static inline VastInstruction *
vast_printer_get_instruction (VastPrinter *self, guint index)
{
  return vast_kernel_get_instruction (self->kernel, index);
}

static inline gint
vast_printer_find_vector_axis (VastPrinter *self, VastAxisSet axes)
{
  return vast_axis_set_last (axes & self->schedule->vector_axes);
}
