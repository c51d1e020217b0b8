foreach(format gguf npy onnx safetensors tflite)
  shapec_fuzz_target(${format} reader.c CORPUS ${format} LIBRARIES shapec_import)
  target_compile_definitions(fuzz_${format} PRIVATE FUZZ_FILE_NAME="w.${format}")
endforeach()
