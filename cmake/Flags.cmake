# Settings for every target of this project, and for none of a project that includes it.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The CUDA module is found beside the library that loads it.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_BUILD_RPATH "$ORIGIN")
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/${bin_to_lib}")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${SHADOWCUT_WERROR})

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wno-missing-field-initializers>")
# A detector in a project that sets no build type must still be fast.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()
add_link_options(LINKER:--as-needed)
if(SHADOWCUT_SANITIZE)
  add_compile_options(-fsanitize=${SHADOWCUT_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${SHADOWCUT_SANITIZE})
endif()

add_library(shadowcut_internal INTERFACE)
target_include_directories(shadowcut_internal INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(shadowcut_internal INTERFACE fmt::fmt nlohmann_json::nlohmann_json TBB::tbb Threads::Threads)
