foreach(name arrays import onnx tflite)
  shapec_script_test(weights_${name} test_${name}.py)
endforeach()
shapec_script_test(weights_samples test_samples.py Samples)
shapec_script_test(weights_onnx_suite test_samples.py OnnxSuite)

# These two objects take the place of the library's own.
set(readers ${PROJECT_SOURCE_DIR}/gen/weights)
shapec_unit_test(weights_without_libraries
  without_libraries.c ${readers}/reader.c ${readers}/safetensors.c LIBRARIES shapec_weights)
target_compile_options(test_weights_without_libraries PRIVATE -USHAPEC_HAVE_JANSSON)
