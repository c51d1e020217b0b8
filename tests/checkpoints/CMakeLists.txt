add_executable(checkpoint_list list.c)
target_link_libraries(checkpoint_list PRIVATE shapec::weights)
shapec_script_test(checkpoints_library test_library.py)
