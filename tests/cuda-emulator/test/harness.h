#pragma once

#include "toolkit.h"

#define assert_result(call, expected) g_assert_cmpint (call, ==, expected)
#define assert_succeeds(call) assert_result (call, 0)

/* Adds a test that starts with a fresh context of device 0, and has to account for all the log. */
void add_test (const char *path, GTestFunc test);

/* Runs the current test again with a variable set. Returns TRUE in that run. */
gboolean is_run_with (const char *variable, const char *value);

void assert_logged (const char *pattern);
CUcontext push_context (CUdevice device);
void pop_context (CUdevice device);

nvrtcResult compile (const char *source, const char *architecture, nvrtcProgram *program);
GBytes *get_image (const char *file, const char *architecture);
CUfunction load_kernel (const char *file, const char *name);
CUresult launch (const char *name, guint n_threads, CUstream stream, CUdeviceptr out,
                 CUdeviceptr in);

/* Fills the memory with zeros if @data is NULL. */
CUdeviceptr upload (gconstpointer data, gsize size);
gpointer download (CUdeviceptr pointer, gsize size);
int read_int (CUdeviceptr pointer, CUstream stream);

void add_arithmetic_tests (void);
void add_driver_tests (void);
void add_kernel_tests (void);
void add_module_tests (void);
void add_stream_tests (void);
