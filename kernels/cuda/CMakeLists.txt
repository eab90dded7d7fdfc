if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "The GPUs to compile for")
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(WARNING "nvcc is ${CMAKE_CUDA_COMPILER_VERSION}, and 12 is needed: shadowcut will run on the CPU only")
  return()
endif()
find_package(CUDAToolkit REQUIRED GLOBAL)
# CMake learned this flag in 3.25.2, and Debian 12 has 3.25.1.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

add_library(shadowcut_cuda MODULE algebra.cpp context.cpp cuda_device.cpp launch.cu scorer.cpp)
target_include_directories(shadowcut_cuda PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(shadowcut_cuda PRIVATE CUDA::cudart_static CUDA::cuda_driver CUDA::cublas CUDA::cublasLt CUDA::cusolver)
target_compile_options(shadowcut_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-Wall>")
target_link_options(shadowcut_cuda PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:--no-undefined)
# The module and the library share C++ types, so each version loads only its own.
set_target_properties(shadowcut_cuda PROPERTIES
  CUDA_STANDARD 20 CUDA_VISIBILITY_PRESET hidden OUTPUT_NAME shadowcut_cuda-${PROJECT_VERSION})
set_property(TARGET shadowcut_cuda APPEND PROPERTY INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
