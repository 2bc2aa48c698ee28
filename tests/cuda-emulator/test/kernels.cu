#define KERNEL extern "C" __global__ void

KERNEL
count_up (int *out, const int *)
{
  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  int index = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;

  asm volatile ("/* a comment; with } in it */");
  out[index] = index;
}

KERNEL __launch_bounds__ (128)
copy (int *out, const int *in)
{
  out[threadIdx.x] = in[threadIdx.x];
}

KERNEL
copy_vector (int4 *out, const int4 *in)
{
  *out = *in;
}

KERNEL
sum (int *out, const int *in)
{
  extern __shared__ int partial[];

  partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int half = blockDim.x / 2; half > 0; half /= 2)
    {
      __syncthreads ();
      if (threadIdx.x < half)
        partial[threadIdx.x] += partial[threadIdx.x + half];
    }
  if (threadIdx.x == 0)
    atomicAdd (out, partial[0]);
}

KERNEL
cooperate (int *out, const int *)
{
  __shared__ int largest, passed[64];
  int index = threadIdx.x, total = index;

  largest = 0;
  out += 8 * index;
  out[0] = __syncthreads_count (index % 4 == 0);
  atomicMax (&largest, index);
  for (int step = 16; step > 0; step /= 2)
    total += __shfl_xor_sync (~0u, total, step);
  out[1] = total;
  out[2] = __shfl_down_sync (~0u, index, 1, 8);
  out[3] = __shfl_up_sync (~0u, index, 2);
  out[4] = index % 2 ? __shfl_sync (0xaaaaaaaa, index, 5) : __ballot_sync (0x55555555, index % 32 < 4);
  out[5] = __any_sync (~0u, index == 40) + 2 * __all_sync (~0u, index < 40);
  passed[index] = index;
  __syncwarp ();
  out[6] = passed[index ^ 1];
  __syncthreads ();
  out[7] = largest;
}

struct Record
{
  signed char small;
  long values[3];
};

__constant__ short constants[] = { -1, -2, -3 };
__device__ int table[4] = { 10, 20, 30 };
__device__ int *into_table = table + 1;

__noinline__ __device__ Record
add_repeatedly (Record record, int count)
{
  if (count == 0)
    return record;
  record = add_repeatedly (record, count - 1);
  record.values[count % 3] += record.small;
  return record;
}

__noinline__ __device__ int
follow (const int *pointer)
{
  return *pointer;
}

__device__ int (*followers[]) (const int *) = { follow, nullptr };

KERNEL
use_spaces (long *out, Record record, int one)
{
  __shared__ int shared[2];
  int local[2] = { 5, 6 };

  shared[one] = 7;
  out[0] = add_repeatedly (record, 6 * one).values[one];
  out[1] = constants[one];
  out[2] = into_table[one] + table[3 * one];
  out[3] = follow (local + one);
  out[4] = followers[one - 1](shared + one);
}

KERNEL
spin (const volatile int *stop, volatile int *started)
{
  *started = 1;
  while (!*stop)
    ;
}

KERNEL
reverse_without_barrier (int *out, const int *)
{
  __shared__ int values[64];

  values[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = values[63 - threadIdx.x];
}

KERNEL
diverge (int *out, const int *)
{
  if (threadIdx.x < 10)
    __syncthreads ();
  out[threadIdx.x] = 1;
}

KERNEL
overrun_shared (int *out, const int *)
{
  __shared__ int values[63];

  values[threadIdx.x] = 1;
  __syncthreads ();
  out[threadIdx.x] = values[threadIdx.x / 2];
}

KERNEL
overrun_local (int *out, const int *)
{
  int values[8] = { 1, 2, 3, out[0] };

  out[threadIdx.x] = follow (values + threadIdx.x);
}
