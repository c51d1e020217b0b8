// twin.c by hand and with no header, which is as fast as that loop can compile.
void brighten(float *image, float gain) {
  for (long c = 0; c < 3; c++)
    for (long y = 0; y < 224; y++)
      for (long x = 0; x < 224; x++) image[(c * 224 + y) * 224 + x] *= gain;
}
