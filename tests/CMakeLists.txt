find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(shadowcut-tests
  support/devices.cpp support/program.cpp support/reference.cpp support/shuffled_device.cpp
  adapter_test.cpp background_test.cpp convert_test.cpp detector_test.cpp errors_test.cpp evaluation_test.cpp
  features_test.cpp inputs_test.cpp outputs_test.cpp regions_test.cpp saved_files_test.cpp scenes_test.cpp
  studies_test.cpp training_test.cpp)
target_link_libraries(shadowcut-tests PRIVATE
  shadowcut_training_parts shadowcut::video shadowcut::opencv GTest::gmock_main)
target_compile_definitions(shadowcut-tests PRIVATE
  PROGRAM="$<TARGET_FILE:shadowcut_cli>" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
# The tests spend their time in the libraries, so they are built for a quick compile.
target_compile_options(shadowcut-tests PRIVATE -O1)
add_dependencies(shadowcut-tests shadowcut_cli)
gtest_discover_tests(shadowcut-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)

add_test(NAME Bench.WritesEveryTable COMMAND shadowcut-bench --lines 120 --count 8 --json -)
set_tests_properties(Bench.WritesEveryTable PROPERTIES
  PASS_REGULAR_EXPRESSION "\"times_mog2\".*\"feature_ns_per_pixel\".*\"time_over_bgr\".*\"times_opencv\"")

# Code for one instruction set that the linker could pick for a caller on another would crash older processors.
foreach(level IN LISTS SHADOWCUT_CPU_LEVELS)
  if(NOT level STREQUAL baseline AND NOT SHADOWCUT_SANITIZE)
    add_test(NAME Build.${level}SharesNoInlineFunction
      COMMAND ${CMAKE_NM} --defined-only $<TARGET_OBJECTS:shadowcut_${level}> COMMAND_EXPAND_LISTS)
    set_tests_properties(Build.${level}SharesNoInlineFunction PROPERTIES FAIL_REGULAR_EXPRESSION " W ")
  endif()
endforeach()
