/* Describes a kernel in comments of its PTX, which cost nothing when it runs. vast/backends/cuda/notes.c
 * reads them. */

namespace vast {

/* The kind is 0 for bool, then signed, unsigned and float. What is no number has no lanes. */
template <int k, int s, int l> struct Shape { enum { kind = k, size = s, lanes = l }; };
template <class T> struct Number : Shape<0, 0, 0> {};
template <> struct Number<bool> : Shape<0, 1, 1> {};
template <> struct Number<char> : Shape<1, 1, 1> {};

#define VAST_NUMBERS(type, vector, kind)                                \
  template <> struct Number<type> : Shape<kind, sizeof (type), 1> {};      \
  template <> struct Number<vector##2> : Shape<kind, sizeof (type), 2> {}; \
  template <> struct Number<vector##4> : Shape<kind, sizeof (type), 4> {};

VAST_NUMBERS (signed char, char, 1)
VAST_NUMBERS (short, short, 1)
VAST_NUMBERS (int, int, 1)
VAST_NUMBERS (long, long, 1)
VAST_NUMBERS (long long, longlong, 1)
VAST_NUMBERS (unsigned char, uchar, 2)
VAST_NUMBERS (unsigned short, ushort, 2)
VAST_NUMBERS (unsigned int, uint, 2)
VAST_NUMBERS (unsigned long, ulong, 2)
VAST_NUMBERS (unsigned long long, ulonglong, 2)
VAST_NUMBERS (float, float, 3)
VAST_NUMBERS (double, double, 3)

template <class T> struct Parameter : Number<T> { enum { is_pointer, is_const = 0 }; };
template <class T> struct Parameter<T *> : Number<T> { enum { is_pointer = 1, is_const = 0 }; };
template <class T> struct Parameter<volatile T *> : Parameter<T *> {};
template <class T> struct Parameter<const T *> : Number<T> { enum { is_pointer = 1, is_const = 1 }; };
template <class T> struct Parameter<const volatile T *> : Parameter<const T *> {};

template <class P>
__device__ __forceinline__ int
note_type ()
{
  asm volatile ("/* vast type %0 %1 %2 %3 %4 */" :: "n" ((int) P::is_pointer), "n" ((int) P::is_const),
                "n" ((int) P::kind), "n" ((int) P::size), "n" ((int) P::lanes));
  return 0;
}

template <class... Types>
__device__ __forceinline__ void
note_types (void (*) (Types...))
{
  const int in_order[] = { 0, note_type<Parameter<Types> > ()... };
  asm volatile ("/* vast end of types */");
}

}

/* The inner macro sees the name and the parameters after the user's macros have been expanded. */
#define VAST_NOTE_KERNEL(name, parameters) VAST_NOTE_EXPANDED (name, parameters)
#define VAST_NOTE_EXPANDED(name, parameters)                \
  asm volatile ("/* vast kernel " #name " */");             \
  asm volatile ("/* vast parameters " #parameters " */"); \
  vast::note_types ((void (*) parameters) 0)
