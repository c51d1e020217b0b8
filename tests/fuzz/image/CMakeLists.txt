shapec_fuzz_target(image image.c CORPUS corpus LIBRARIES shapec::runtime)
