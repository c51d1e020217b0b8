add_library(arena_problems STATIC problems.c)
target_include_directories(arena_problems PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(arena_problems PUBLIC shapec_plan)

shapec_unit_test(arena_planner planner.c LIBRARIES arena_problems)
shapec_script_test(arena_language language.py)
shapec_script_test(arena_generated generated.py)
shapec_script_test(arena_pictures pictures.py)
