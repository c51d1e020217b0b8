shapec_fuzz_target(onnx_graph onnx_graph.c CORPUS corpus LIBRARIES shapec_network)
