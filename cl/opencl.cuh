/* What OpenCL C has built in and CUDA C++ lacks. docs/cuda.md lists the part of the language that works. */

#define __OPENCL_VERSION__ 120
#define __OPENCL_C_VERSION__ 120
#define __ENDIAN_LITTLE__ 1
#define cl_khr_fp64 1

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef long intptr_t;
typedef unsigned long uintptr_t;

static_assert ((char) -1 < 0 && sizeof (long) == 8, "OpenCL C needs a signed char and a long of 64 bits");

#define CHAR_BIT 8
#define CHAR_MAX 127
#define CHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffffU
#define LONG_MAX 0x7fffffffffffffffL
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 0xffffffffffffffffUL
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define MAXFLOAT FLT_MAX
#define INFINITY __int_as_float (0x7f800000)
#define HUGE_VALF INFINITY
#define NAN __int_as_float (0x7fffffff)
#define M_E 2.718281828459045
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI 0.3183098861837907
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 (M_SQRT2 / 2)
#define M_E_F ((float) M_E)
#define M_LN2_F ((float) M_LN2)
#define M_LN10_F ((float) M_LN10)
#define M_PI_F ((float) M_PI)
#define M_PI_2_F ((float) M_PI_2)
#define M_PI_4_F ((float) M_PI_4)
#define M_1_PI_F ((float) M_1_PI)
#define M_SQRT2_F ((float) M_SQRT2)
#define M_SQRT1_2_F ((float) M_SQRT1_2)

/* Work-items */

#define VAST_ALONG(field, beyond) (size_t) (axis == 0 ? field.x : axis == 1 ? field.y : axis == 2 ? field.z : beyond)

inline size_t get_local_id (uint axis) { return VAST_ALONG (threadIdx, 0); }
inline size_t get_local_size (uint axis) { return VAST_ALONG (blockDim, 1); }
inline size_t get_group_id (uint axis) { return VAST_ALONG (blockIdx, 0); }
inline size_t get_num_groups (uint axis) { return VAST_ALONG (gridDim, 1); }
inline size_t get_global_id (uint axis) { return get_group_id (axis) * get_local_size (axis) + get_local_id (axis); }
inline size_t get_global_size (uint axis) { return get_num_groups (axis) * get_local_size (axis); }
inline size_t get_global_offset (uint) { return 0; }

enum { CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2 };

inline void barrier (int) { __syncthreads (); }
inline void mem_fence (int) { __threadfence (); }

extern __shared__ __align__ (16) char vast_local_memory[];

/* The parameter arrives as an offset. */
#define VAST_PLACE_LOCAL(name)                   \
  asm volatile ("/* vast local " #name " */"); \
  const_cast<vast::Plain<decltype (name)>::type &> (name) = (decltype (name)) (vast_local_memory + (size_t) name)

namespace vast {

template <class T> struct Plain { typedef T type; };
template <class T> struct Plain<const T> { typedef T type; };

template <int x, int y, int z> constexpr int product = x * y * z;

template <int x, int y, int z>
__forceinline__ void
note_group ()
{
  asm volatile ("/* vast group %0 %1 %2 */" :: "n" (x), "n" (y), "n" (z));
}

/* `a << b` is rewritten as `a << Shift () << b`, and `a <<= b` as `a <<= Shift () = b`. */
template <class T> struct Shifted { T value; };
struct Count { int bits; };
struct Shift { constexpr Count operator= (long bits) const { return { (int) bits }; } };

#define VAST_SHIFT(op)                                                                                     \
  template <class T> constexpr auto operator op (T a, Shift) { return Shifted<decltype (+a)>{ a }; }         \
  template <class T> constexpr T operator op (Shifted<T> a, long b) { return a.value op (b & (8 * sizeof (T) - 1)); } \
  template <class T> constexpr T &operator op##= (T &a, Count b) { return a = a op Shift () op b.bits; }

VAST_SHIFT (<<)
VAST_SHIFT (>>)

template <class To, class From>
inline To
reinterpret (From from)
{
  static_assert (sizeof (To) == sizeof (From), "as_type needs two types of one size");
  To to;
  memcpy (&to, &from, sizeof to);
  return to;
}

}

/* Types. Vectors can be loaded, stored and taken apart, but have no arithmetic. */

#define VAST_VECTOR_ACCESS(type, n)                                        \
  inline type##n vload##n (size_t i, const type *from)                       \
  {                                                                        \
    type##n vector;                                                        \
    _Pragma ("unroll") for (int lane = 0; lane < n; lane++)                \
      ((type *) &vector)[lane] = from[n * i + lane];                       \
    return vector;                                                         \
  }                                                                        \
  inline void vstore##n (type##n vector, size_t i, type *to)                 \
  {                                                                        \
    _Pragma ("unroll") for (int lane = 0; lane < n; lane++)                \
      to[n * i + lane] = ((type *) &vector)[lane];                         \
  }

#define VAST_WIDE_VECTOR(type, n)                                                                \
  struct __align__ (n * sizeof (type) < 16 ? 8 : 16) type##n { type lanes[n]; };                       \
  template <> struct vast::Number<type##n> : Shape<Number<type>::kind, sizeof (type), n> {}; \
  VAST_VECTOR_ACCESS (type, n)

#define VAST_TYPE(type)                                                                    \
  template <class T> inline type as_##type (T x) { return vast::reinterpret<type> (x); } \
  inline type convert_##type (type x) { return x; }                                        \
  VAST_VECTOR_ACCESS (type, 2)                                                             \
  VAST_VECTOR_ACCESS (type, 4)                                                             \
  VAST_WIDE_VECTOR (type, 8)                                                               \
  VAST_WIDE_VECTOR (type, 16)

VAST_TYPE (char)
VAST_TYPE (short)
VAST_TYPE (int)
VAST_TYPE (long)
VAST_TYPE (uchar)
VAST_TYPE (ushort)
VAST_TYPE (uint)
VAST_TYPE (ulong)
VAST_TYPE (float)
VAST_TYPE (double)

/* Maths. CUDA has most of it under the same names. */

#define VAST_ABS(T)                                                  \
  inline u##T vast_abs (T x) { return x < 0 ? -(u##T) x : (u##T) x; } \
  inline u##T vast_abs (u##T x) { return x; }

#define VAST_NARROW(T)                               \
  inline T min (T a, T b) { return a < b ? a : b; } \
  inline T max (T a, T b) { return a > b ? a : b; }

VAST_ABS (char)
VAST_ABS (short)
VAST_ABS (int)
VAST_ABS (long)
VAST_NARROW (char)
VAST_NARROW (uchar)
VAST_NARROW (short)
VAST_NARROW (ushort)

template <class T, class B> inline T clamp (T x, B low, B high) { return min (max (x, (T) low), (T) high); }
template <class T, class C> inline T select (T a, T b, C chooses_b) { return chooses_b ? b : a; }

inline int mul24 (int a, int b) { return __mul24 (a, b); }
inline uint mul24 (uint a, uint b) { return __umul24 (a, b); }
inline int mad24 (int a, int b, int c) { return __mul24 (a, b) + c; }
inline uint mad24 (uint a, uint b, uint c) { return __umul24 (a, b) + c; }
inline int mul_hi (int a, int b) { return __mulhi (a, b); }
inline uint mul_hi (uint a, uint b) { return __umulhi (a, b); }
inline long mul_hi (long a, long b) { return __mul64hi (a, b); }
inline ulong mul_hi (ulong a, ulong b) { return __umul64hi (a, b); }

template <class T>
inline T
popcount (T x)
{
  return __popcll ((ulong) x << (64 - 8 * sizeof x));
}

template <class T>
inline T
clz (T x)
{
  return min (__clzll ((ulong) x << (64 - 8 * sizeof x)), (int) (8 * sizeof x));
}

template <class T>
inline T
rotate (T x, T count)
{
  const int width = 8 * sizeof x;
  const ulong bits = (ulong) x << (64 - width) >> (64 - width);
  return bits << (count & (width - 1)) | bits >> (-count & (width - 1));
}

#define VAST_FLOAT_FUNCTIONS(T)                                                      \
  inline T mad (T a, T b, T c) { return a * b + c; }                                 \
  inline T mix (T a, T b, T share) { return a + (b - a) * share; }                   \
  inline T step (T edge, T x) { return x < edge ? 0 : 1; }                           \
  inline T sign (T x) { return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0; }            \
  inline T degrees (T x) { return x * (T) (180 / M_PI); }                            \
  inline T radians (T x) { return x * (T) (M_PI / 180); }                            \
  inline T pown (T x, int n) { return pow (x, (T) n); }                              \
  inline T powr (T x, T y) { return x < 0 ? (T) NAN : pow (x, y); }                  \
  inline T smoothstep (T low, T high, T x)                                           \
  {                                                                                  \
    const T t = clamp ((x - low) / (high - low), 0, 1);                              \
    return t * t * (3 - 2 * t);                                                      \
  }

VAST_FLOAT_FUNCTIONS (float)
VAST_FLOAT_FUNCTIONS (double)

inline float native_cos (float x) { return __cosf (x); }
inline float native_sin (float x) { return __sinf (x); }
inline float native_exp (float x) { return __expf (x); }
inline float native_log (float x) { return __logf (x); }
inline float native_sqrt (float x) { return sqrtf (x); }
inline float native_rsqrt (float x) { return rsqrtf (x); }
inline float native_recip (float x) { return 1 / x; }
inline float native_divide (float a, float b) { return __fdividef (a, b); }

/* Atomics */

#define VAST_ATOMIC(T, name, own) \
  inline T atomic_##name (volatile T *place, T value) { return atomic##own ((T *) place, value); }

#define VAST_ATOMICS(T)                                                      \
  VAST_ATOMIC (T, add, Add)                                                  \
  VAST_ATOMIC (T, sub, Sub)                                                  \
  VAST_ATOMIC (T, xchg, Exch)                                                \
  VAST_ATOMIC (T, min, Min)                                                  \
  VAST_ATOMIC (T, max, Max)                                                  \
  VAST_ATOMIC (T, and, And)                                                  \
  VAST_ATOMIC (T, or, Or)                                                    \
  VAST_ATOMIC (T, xor, Xor)                                                  \
  inline T atomic_inc (volatile T *place) { return atomic_add (place, 1); } \
  inline T atomic_dec (volatile T *place) { return atomic_sub (place, 1); } \
  inline T atomic_cmpxchg (volatile T *place, T expected, T value) { return atomicCAS ((T *) place, expected, value); }

VAST_ATOMICS (int)
VAST_ATOMICS (uint)
VAST_ATOMIC (float, xchg, Exch)
