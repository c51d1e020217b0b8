foreach(name arrays import onnx samples tflite)
  shapec_script_test(weights_${name} test_${name}.py)
endforeach()
