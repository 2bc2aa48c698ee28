#include "expressions.h"

#define STORE_REAL(tolerance, expression) *results++ = (expression);
#define STORE_INTEGER(expression) *results++ = (long) (expression);

// Each block has one a, and each thread in it one b.
#define DEFINE_KERNEL(name, Type, statements)                              \
  extern "C" __global__ void name (Type *results, const Type *values)      \
  {                                                                        \
    Type a = values[blockIdx.x], b = values[threadIdx.x];                  \
    results += (blockIdx.x * blockDim.x + threadIdx.x) * MAX_EXPRESSIONS;  \
    statements                                                             \
  }

DEFINE_KERNEL (floats, float, REAL_EXPRESSIONS (STORE_REAL))
DEFINE_KERNEL (doubles, double, REAL_EXPRESSIONS (STORE_REAL))
DEFINE_KERNEL (integers, long, ALL_INTEGER_EXPRESSIONS (STORE_INTEGER))

__device__ int
to_half (float value)
{
  unsigned short half;
  asm ("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
  return half;
}

// Each check holds by the mathematics. The 1 comes from memory, so that none is folded.
extern "C" __global__ void
intrinsics (int *holds, const int *one_pointer)
{
  int one = *one_pointer;
  float tiny = 0x1p-30f * one, flushed, widened;

  asm ("mul.ftz.f32 %0, %1, %2;" : "=f"(flushed) : "f"(tiny), "f"(0x1p-100f));
  asm ("cvt.f32.f16 %0, %1;" : "=f"(widened) : "h"((unsigned short) (0x8003 * one)));

  const bool checks[] = {
    __fadd_ru (1, tiny) == 1 + 0x1p-23f,
    __fadd_rd (1, -tiny) == 1 - 0x1p-24f,
    __fadd_rz (-1, tiny) == -1 + 0x1p-24f,
    __fadd_rn (1, tiny) == 1,
    __ddiv_ru (one, 3) - __ddiv_rd (one, 3) == 0x1p-54,
    __ull2float_rz (~0ul * one) == 0x1p64f - 0x1p40f,
    __double2float_ru (1 + (double) tiny) == 1 + 0x1p-23f,
    __float2int_rn (2.5f * one) == 2,
    __float2int_rz (1e20f * one) == 0x7fffffff,
    __float2uint_rz (-3.0f * one) == 0,
    __saturatef (1.5f * one) == 1,
    flushed == 0 && tiny * 0x1p-100f > 0,
    to_half (-1.5f * one) == 0xbe00 && to_half (65520.0f * one) == 0x7c00,
    widened == -0x3p-24f,
    __popcll (-2l * one) == 63,
    __clz (one) == 31 && __clzll (one - 1) == 64,
    __ffs (40 * one) == 4,
    __brev (3 * one) == 0xc0000000,
    __byte_perm (0x44332211 * one, 0x88776655, 0x7250) == 0x88336611,
    __funnelshift_r (16 * one, 1, 4 * one) == 0x10000001,
    __mul24 (0xffffff * one, 5) == -5,
    __sad (-one, 4, 2) == 7,
  };

  for (bool check : checks)
    *holds++ = check;
  *holds = -1;
}
