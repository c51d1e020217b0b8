shapec_unit_test(spelling spelling.c LIBRARIES shapec_support)
