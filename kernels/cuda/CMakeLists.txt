if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "The GPUs to compile for")
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED GLOBAL)

add_library(shadowcut_cuda MODULE algebra.cpp context.cpp cuda_device.cpp launch.cu scorer.cpp)
target_include_directories(shadowcut_cuda PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(shadowcut_cuda PRIVATE CUDA::cudart_static CUDA::cuda_driver CUDA::cublas CUDA::cublasLt CUDA::cusolver)
target_compile_options(shadowcut_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-Wall>")
target_link_options(shadowcut_cuda PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:--no-undefined)
# The module and the library share C++ types, so each version loads only its own.
set_target_properties(shadowcut_cuda PROPERTIES
  CUDA_STANDARD 20 CUDA_VISIBILITY_PRESET hidden OUTPUT_NAME shadowcut_cuda-${PROJECT_VERSION})
set_property(TARGET shadowcut_cuda APPEND PROPERTY INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
