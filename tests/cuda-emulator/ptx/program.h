#pragma once

/* What the driver sees of the PTX interpreter. */

#include "allocation.h"

#define MAX_BLOCK_THREADS 1024
#define MAX_SHARED_SIZE 49152
#define MAX_PARAMETERS_SIZE 4096
#define WARP_SIZE 32

typedef struct
{
  guint32 offset;
  guint32 size;
} Range;

typedef struct
{
  char *name;
  gboolean is_kernel;
  gboolean is_defined;
  GArray *code;       /* Instruction */
  GArray *constants;  /* guint64, in the order in which they lie below the registers */
  GArray *parameters; /* Range, in the parameter block of a kernel or the frame of a function */
  Range result;
  guint32 parameters_size;
  guint32 n_registers;
  guint32 frame_size;
  guint32 max_threads;
  guint32 required_block[3];

  GHashTable *callees;
  GHashTable *shared_variables; /* indices into Program.shared_sizes */
  gboolean calls_indirectly;
  Range *shared_layout; /* of a kernel, by variable; empty for those that it cannot reach */
  guint32 shared_size;
} Function;

typedef struct
{
  int device;
  guint target;
  GPtrArray *functions;
  GPtrArray *variables; /* Allocation */
  GArray *shared_sizes; /* guint32; the first stands for all dynamic shared memory */
} Program;

typedef struct
{
  Program *program;
  const Function *kernel;
  guint32 grid[3];
  guint32 block[3];
  guint32 dynamic_shared_size;
  guint8 *parameters;
} Launch;

Program *program_parse (const char *ptx, int device, char **message);
Program *program_ref (Program *self);
void program_unref (Program *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Program, program_unref)

/* Returns the first fault, which is also reported. */
CUresult launch_run (const Launch *launch);
