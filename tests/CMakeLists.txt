find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(shadowcut-tests
  support/camera_files.cpp support/devices.cpp support/program.cpp support/reference.cpp support/shuffled_device.cpp
  adapter_test.cpp background_test.cpp convert_test.cpp damage_test.cpp detector_test.cpp endurance_test.cpp
  errors_test.cpp evaluation_test.cpp features_test.cpp gpu_test.cpp inputs_test.cpp layers_test.cpp networks_test.cpp
  outputs_test.cpp regions_test.cpp safety_test.cpp saved_files_test.cpp scenes_test.cpp studies_test.cpp
  training_test.cpp)
target_link_libraries(shadowcut-tests PRIVATE
  shadowcut_training_parts shadowcut::video shadowcut::opencv GTest::gmock_main)
target_compile_definitions(shadowcut-tests PRIVATE
  PROGRAM="$<TARGET_FILE:shadowcut_cli>" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
# The tests spend their time in the libraries, so they are built for a quick compile.
target_compile_options(shadowcut-tests PRIVATE -O1)
add_dependencies(shadowcut-tests shadowcut_cli)
gtest_discover_tests(shadowcut-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)

add_executable(shadowcut-thread-tests threads_test.cpp)
target_link_libraries(shadowcut-thread-tests PRIVATE shadowcut::shadowcut shadowcut_demo GTest::gtest_main)
gtest_discover_tests(shadowcut-thread-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_executable(shadowcut-fuzz EXCLUDE_FROM_ALL fuzz/readers.cpp)
  target_link_libraries(shadowcut-fuzz PRIVATE shadowcut::training shadowcut_parts CLI11::CLI11 ZLIB::ZLIB)
  target_link_options(shadowcut-fuzz PRIVATE -fsanitize=fuzzer)
endif()

add_test(NAME Bench.WritesEveryTable COMMAND shadowcut-bench --lines 120 --count 8 --json -)
set_tests_properties(Bench.WritesEveryTable PROPERTIES
  PASS_REGULAR_EXPRESSION "\"times_mog2\".*\"feature_ns_per_pixel\".*\"time_over_bgr\".*\"times_opencv\".*\"limits\"")
add_test(NAME Bench.ReplacesOnlyJson COMMAND shadowcut-bench --json CMakeFiles/cmake.check_cache WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
set_tests_properties(Bench.ReplacesOnlyJson PROPERTIES PASS_REGULAR_EXPRESSION "is not a .json file")

# Code for one instruction set that the linker could pick for a caller on another would crash older processors.
foreach(level IN LISTS SHADOWCUT_CPU_LEVELS)
  if(NOT level STREQUAL baseline AND NOT SHADOWCUT_SANITIZE)
    add_test(NAME Build.${level}SharesNoInlineFunction
      COMMAND ${CMAKE_NM} --defined-only $<TARGET_OBJECTS:shadowcut_${level}> COMMAND_EXPAND_LISTS)
    set_tests_properties(Build.${level}SharesNoInlineFunction PROPERTIES FAIL_REGULAR_EXPRESSION " W ")
  endif()
endforeach()

# The toolkit's stub of the driver lets the CUDA module load, and then refuses every call.
if(TARGET shadowcut_cuda)
  get_target_property(driver CUDA::cuda_driver IMPORTED_LOCATION)
  if(driver MATCHES "/stubs/")
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stub)
    file(CREATE_LINK ${driver} ${CMAKE_CURRENT_BINARY_DIR}/stub/libcuda.so.1 SYMBOLIC)
    add_test(NAME Cuda.AutoFallsBackWithTheDriversReason COMMAND shadowcut_cli doctor)
    set_tests_properties(Cuda.AutoFallsBackWithTheDriversReason PROPERTIES
      ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}/stub
      PASS_REGULAR_EXPRESSION "CUDA failed in looking for a GPU: CUDA driver is a stub library")
  endif()
endif()
