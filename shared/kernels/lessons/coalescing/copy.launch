# Copies the same bytes in values of any width. Try --kernel 'copy<float4>' --let width=16.
source = kernels.cu
kernel = copy<float>
block = 128
grid = bytes / width / block

let = bytes=16384
let = width=4
arg = in=char[bytes]:random
arg = out=char[bytes]
