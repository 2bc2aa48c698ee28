#include "expressions.h"
#include "harness.h"

#include <float.h>
#include <tgmath.h>

#define N_VALUES 40
#define N_PAIRS ((gsize) N_VALUES * N_VALUES)

typedef struct
{
  const char *text;
  double tolerance;
  double value;
} RealResult;

typedef struct
{
  const char *text;
  long value;
} IntegerResult;

#define REAL_RESULT(tolerance, expression) \
  { #expression, tolerance, (__typeof__ (a)) (expression) },
#define INTEGER_RESULT(expression) { #expression, (long) (expression) },

static const double reals[N_VALUES] = {
  0,     -0.0,  1,     -1,     0.5,    -0.5,    2,       3,         -3,       2.5,
  0.1,   -0.7,  0.999, 1.001,  G_PI,   -G_PI_2, 7.25,    -10.3,     25.5,     80,
  -95.5, 700,   1e-5,  -1e-20, 1e-40,  1e-310,  12345.6, -1048577,  3e9,      1e15,
  1e22,  -3e38, 1e100, 1e300,  -1e308, 0.3,     4.75,    -INFINITY, INFINITY, NAN,
};

static gpointer
evaluate (const char *kernel, gconstpointer values, gsize element_size)
{
  gsize size = N_PAIRS * MAX_EXPRESSIONS * element_size;
  CUdeviceptr in = upload (values, N_VALUES * element_size);
  CUdeviceptr out = upload (NULL, size);

  assert_succeeds (cuLaunchKernel (load_kernel ("arithmetic.cu", kernel), N_VALUES, 1, 1, N_VALUES,
                                   1, 1, 0, NULL, (void *[]){ &out, &in }, NULL));
  return download (out, size);
}

static void
check_real (double a, double b, double actual, RealResult expected, double epsilon, double smallest)
{
  double unit = fmax (fabs (expected.value) * epsilon, smallest);

  if (actual == expected.value || (isnan (actual) && isnan (expected.value))
      || (isfinite (unit) && fabs (actual - expected.value) <= expected.tolerance * unit))
    return;
  g_test_fail ();
  g_test_message ("%s is %a, not %a, for %a and %a", expected.text, actual, expected.value, a, b);
}

static void
test_floats_match_libm (void)
{
  float values[N_VALUES];

  for (guint i = 0; i < N_VALUES; i++)
    values[i] = (float) reals[i];

  g_autofree float *actual = evaluate ("floats", values, sizeof (float));

  for (gsize pair = 0; pair < N_PAIRS; pair++)
    {
      float a = values[pair / N_VALUES];
      float b = values[pair % N_VALUES];
      const RealResult expected[] = { REAL_EXPRESSIONS (REAL_RESULT) };

      for (gsize i = 0; i < G_N_ELEMENTS (expected); i++)
        check_real (a, b, actual[pair * MAX_EXPRESSIONS + i], expected[i], FLT_EPSILON,
                    FLT_TRUE_MIN);
    }
}

static void
test_doubles_match_libm (void)
{
  g_autofree double *actual = evaluate ("doubles", reals, sizeof (double));

  for (gsize pair = 0; pair < N_PAIRS; pair++)
    {
      double a = reals[pair / N_VALUES];
      double b = reals[pair % N_VALUES];
      const RealResult expected[] = { REAL_EXPRESSIONS (REAL_RESULT) };

      for (gsize i = 0; i < G_N_ELEMENTS (expected); i++)
        check_real (a, b, actual[pair * MAX_EXPRESSIONS + i], expected[i], DBL_EPSILON,
                    DBL_TRUE_MIN);
    }
}

static void
test_integers_match_the_host (void)
{
  long values[N_VALUES] = {
    0, 1, -1, 2, -7, 127, 128, 255, -32768, 65535, G_MININT32, G_MAXINT32, G_MININT64, G_MAXINT64,
  };

  for (guint i = 14; i < N_VALUES; i++)
    values[i] =
        (long) ((gulong) g_test_rand_int () << 32 | (guint32) g_test_rand_int ()) >> (i - 14);

  g_autofree long *actual = evaluate ("integers", values, sizeof (long));

  for (gsize pair = 0; pair < N_PAIRS; pair++)
    {
      long a = values[pair / N_VALUES];
      long b = values[pair % N_VALUES];
      /* NOLINTNEXTLINE(misc-redundant-expression): some tests of sign are idle when unsigned. */
      const IntegerResult expected[] = { ALL_INTEGER_EXPRESSIONS (INTEGER_RESULT) };

      for (gsize i = 0; i < G_N_ELEMENTS (expected); i++)
        if (actual[pair * MAX_EXPRESSIONS + i] != expected[i].value)
          g_error ("%s is %ld, not %ld, for %ld and %ld", expected[i].text,
                   actual[pair * MAX_EXPRESSIONS + i], expected[i].value, a, b);
    }
}

static void
test_intrinsics_round_and_count (void)
{
  CUdeviceptr one = upload (&(int){ 1 }, sizeof (int));
  CUdeviceptr out = upload (NULL, MAX_EXPRESSIONS * sizeof (int));

  assert_succeeds (cuLaunchKernel (load_kernel ("arithmetic.cu", "intrinsics"), 1, 1, 1, 1, 1, 1, 0,
                                   NULL, (void *[]){ &out, &one }, NULL));

  g_autofree int *holds = download (out, MAX_EXPRESSIONS * sizeof (int));

  for (guint i = 0; holds[i] != -1; i++)
    if (holds[i] != 1)
      g_error ("check %u does not hold", i);
}

void
add_arithmetic_tests (void)
{
  add_test ("/arithmetic/floats-match-libm", test_floats_match_libm);
  add_test ("/arithmetic/doubles-match-libm", test_doubles_match_libm);
  add_test ("/arithmetic/integers-match-the-host", test_integers_match_the_host);
  add_test ("/arithmetic/intrinsics-round-and-count", test_intrinsics_round_and_count);
}
