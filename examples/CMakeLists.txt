# Each example is also a project of its own, which finds an installed shapec.
add_subdirectory(camera)
add_subdirectory(firmware)
add_subdirectory(gguf)
add_subdirectory(llama)
add_subdirectory(mnist)
add_subdirectory(quickstart)
add_subdirectory(tinyml)
add_subdirectory(train)
