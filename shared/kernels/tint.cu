// Adds a colour to every pixel. A small struct can be passed by value, like a number.
struct Colour {
  int red;
  int green;
  int blue;
};

__global__ void tint(int n, Colour colour, uchar4* pixels) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    // One load brings all four bytes.
    uchar4 pixel = pixels[i];
    pixels[i] = make_uchar4(min(pixel.x + colour.red, 255), min(pixel.y + colour.green, 255),
                            min(pixel.z + colour.blue, 255), pixel.w);
  }
}
