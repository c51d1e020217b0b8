// From a camera's padded, interleaved bytes to planar floats, with no index arithmetic.
#include "net.shape.h"

#include <stdio.h>

// A stand-in for the camera: each pixel's red tells its row and column.
static void capture(net_frame *frame) {
  for (int y = 0; y < NET_FRAME_DIM_H; y++)
    for (int x = 0; x < NET_FRAME_DIM_W; x++) net_frame_set(frame, y, x, 0, (uint8_t)(10 * y + x));
}

int main(void) {
  static net_frame frame;
  static net_input input;
  capture(&frame);
  net_prepare(&input, net_centre_of_const(&frame));

  printf("The frame takes %zu bytes and the input %zu. The input's red plane:\n", sizeof frame,
         sizeof input);
  for (int y = 0; y < NET_SIDE; y++) {
    for (int x = 0; x < NET_SIDE; x++) printf("%6.1f", net_input_get(&input, 0, y, x));
    printf("\n");
  }
  return 0;
}
