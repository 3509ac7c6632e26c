// The few words in which CUDA C++ and OpenCL C differ, so that kernels.cuh is both.

#ifdef __OPENCL_VERSION__

#define KERNEL kernel void
#define GLOBAL global
#define SHARED local
#define THREAD_X get_local_id(0)
#define THREAD_Y get_local_id(1)
#define BLOCK_X get_group_id(0)
#define BLOCK_Y get_group_id(1)
#define GRID_THREAD_X get_global_id(0)
#define GRID_THREAD_Y get_global_id(1)
#define SYNC_THREADS() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add

#else

#define KERNEL __global__ void
#define GLOBAL
#define SHARED __shared__
#define THREAD_X threadIdx.x
#define THREAD_Y threadIdx.y
#define BLOCK_X blockIdx.x
#define BLOCK_Y blockIdx.y
#define GRID_THREAD_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_THREAD_Y (blockIdx.y * blockDim.y + threadIdx.y)
#define SYNC_THREADS() __syncthreads()
#define ATOMIC_ADD atomicAdd

#endif
