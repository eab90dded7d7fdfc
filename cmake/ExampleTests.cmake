# Runs each example that was built on the demo clip.
add_test(NAME Example.RendersItsClip COMMAND sh -c "rm -rf demo && \"$0\" demo demo" $<TARGET_FILE:shadowcut_cli>)
set_tests_properties(Example.RendersItsClip PROPERTIES FIXTURES_SETUP demo_clip)

# `input` is `file`, or the pixel format of the raw frames that the program reads.
function(shadowcut_example_test name input program)
  add_test(NAME Example.${name}
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/expect-objects demo/input.mp4 ${input} ${program})
  set_tests_properties(Example.${name} PROPERTIES FIXTURES_REQUIRED demo_clip SKIP_RETURN_CODE 77 TIMEOUT 300
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:$<TARGET_FILE_DIR:shadowcut_cli>)
endfunction()

shadowcut_example_test(MinimalFindsTheObjects file $<TARGET_FILE:minimal>)
shadowcut_example_test(Mog2FindsTheObjects file $<TARGET_FILE:mog2>)
shadowcut_example_test(RawBufferFindsTheObjects bgr24 $<TARGET_FILE:raw_buffer>)
shadowcut_example_test(PythonFindsTheObjects yuv420p ${CMAKE_CURRENT_SOURCE_DIR}/pipe_frames.py)
if(TARGET cuda_stream)
  shadowcut_example_test(CudaStreamFindsTheObjects nv12 $<TARGET_FILE:cuda_stream>)
endif()
if(TARGET cuda_overlay)
  shadowcut_example_test(CudaOverlayFindsTheObjects file $<TARGET_FILE:cuda_overlay>)
endif()
