foreach(name arrays import onnx tflite)
  shapec_script_test(weights_${name} test_${name}.py)
endforeach()
shapec_script_test(weights_tflite_schema test_tflite_schema.py)
shapec_script_test(weights_samples test_samples.py Samples)
shapec_script_test(weights_onnx_suite test_samples.py OnnxSuite)

# These two objects take the place of the libraries' own.
shapec_unit_test(weights_without_libraries without_libraries.c
  ${PROJECT_SOURCE_DIR}/gen/weights/reader.c ${PROJECT_SOURCE_DIR}/runtime/weights/without_json.c
  LIBRARIES shapec_weights)
