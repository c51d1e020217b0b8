shapec_fuzz_target(language language.c mutator.c CORPUS corpus LIBRARIES shapec_describe)
shapec_script_test(fuzz_language_compiles test_accepted.py)
