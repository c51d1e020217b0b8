shapec_fuzz_target(kernels import.c CORPUS corpus LIBRARIES shapec_import)
