# Each public library is made of objects that the tests also link, to reach what is not exported.
function(shadowcut_public_library target export_name)
  add_library(${target} SHARED)
  add_library(shadowcut::${export_name} ALIAS ${target})
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${export_name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

set(models cascade fcn paper)
list(TRANSFORM models REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/models/\\1.model" OUTPUT_VARIABLE model_files)
add_custom_command(OUTPUT built_in_models.cpp DEPENDS ${model_files} ${PROJECT_SOURCE_DIR}/cmake/EmbedModels.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/models "-DNAMES=${models}" -DOUTPUT=built_in_models.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedModels.cmake)

# What the detector is built from. The training library takes a private copy of what it needs.
add_library(shadowcut_parts STATIC
  detector/devices.cpp detector/engine.cpp detector/mask_stage.cpp detector/modules.cpp detector/motion_stage.cpp
  detector/pipeline.cpp networks/fcn.cpp
  detector/pool.cpp detector/schedule.cpp detector/seeder.cpp detector/source.cpp detector/state_file.cpp
  files/archive.cpp files/part_file.cpp models/classifier.cpp models/model_file.cpp
  regions/rules.cpp regions/runs.cpp regions/tidy.cpp)
target_link_libraries(shadowcut_parts PUBLIC shadowcut_kernels PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_compile_definitions(shadowcut_parts PUBLIC SHADOWCUT_VERSION="${PROJECT_VERSION}")

shadowcut_public_library(shadowcut_library shadowcut shadowcut_parts)
target_sources(shadowcut_library PRIVATE detector/detector.cpp models/model.cpp built_in_models.cpp)
set_target_properties(shadowcut_library PROPERTIES OUTPUT_NAME shadowcut)
if(TARGET shadowcut_cuda)
  add_dependencies(shadowcut_library shadowcut_cuda)
endif()

# Only a header, so that it is compiled against the OpenCV of the program that uses it.
add_library(shadowcut_opencv INTERFACE)
add_library(shadowcut::opencv ALIAS shadowcut_opencv)
set_target_properties(shadowcut_opencv PROPERTIES EXPORT_NAME opencv)
target_link_libraries(shadowcut_opencv INTERFACE shadowcut_library opencv_core opencv_imgproc opencv_video
  $<TARGET_NAME_IF_EXISTS:opencv_cudaimgproc>)

if(NOT SHADOWCUT_TOOLS)
  return()
endif()

shadowcut_public_library(shadowcut_video video shadowcut_parts PkgConfig::FFMPEG opencv_core opencv_imgproc)
target_link_libraries(shadowcut_video PUBLIC shadowcut_library)
target_sources(shadowcut_video PRIVATE
  video/decoder.cpp video/demuxer.cpp video/destination.cpp video/detect.cpp video/drawing.cpp video/encoder.cpp
  video/ffmpeg.cpp video/folders.cpp video/log.cpp video/normaliser.cpp video/nvdec.cpp video/picture.cpp video/plan.cpp
  video/products.cpp video/reader.cpp video/sink.cpp video/stages.cpp video/writer.cpp)

add_library(shadowcut_demo STATIC demo/demo_scene.cpp)
target_link_libraries(shadowcut_demo PUBLIC shadowcut_internal opencv_core opencv_imgproc)

add_library(shadowcut_layers STATIC ../kernels/cpu/blas.cpp networks/batch_norm.cpp networks/convnet.cpp networks/layers.cpp)
target_link_libraries(shadowcut_layers PUBLIC shadowcut_internal PkgConfig::BLAS opencv_core opencv_imgproc)

add_library(shadowcut_convnet MODULE networks/convnet_module.cpp)
target_link_libraries(shadowcut_convnet PRIVATE shadowcut_layers opencv_ximgproc)
target_link_options(shadowcut_convnet PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
if(NOT SHADOWCUT_SANITIZE)  # Clang leaves a sanitizer's runtime to the program
  target_link_options(shadowcut_convnet PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(shadowcut_convnet PROPERTIES OUTPUT_NAME shadowcut_convnet-${PROJECT_VERSION})
add_dependencies(shadowcut_library shadowcut_convnet)

add_library(shadowcut_training_parts OBJECT
  evaluation/chart.cpp evaluation/counts.cpp evaluation/data_url.cpp evaluation/details.cpp
  evaluation/device_check.cpp evaluation/evaluate.cpp evaluation/labels.cpp evaluation/page.cpp evaluation/report.cpp
  evaluation/scene.cpp evaluation/tables.cpp evaluation/walk.cpp studies/experiments.cpp studies/published.cpp
  studies/rehearse.cpp studies/reproduce.cpp training/convnet_training.cpp training/descent.cpp training/effects.cpp
  training/elm_fit.cpp training/example.cpp training/fcn_network.cpp training/fcn_training.cpp
  training/general_training.cpp training/generator.cpp training/sampler.cpp training/scene_fit.cpp
  training/scene_training.cpp training/train.cpp training/tuning.cpp training/variation.cpp)
target_link_libraries(shadowcut_training_parts PUBLIC shadowcut_parts shadowcut_demo shadowcut_layers PkgConfig::FFMPEG)
shadowcut_public_library(shadowcut_training training shadowcut_training_parts)
target_link_libraries(shadowcut_training PUBLIC shadowcut_video)

add_executable(shadowcut_cli cli/main.cpp cli/demo_command.cpp cli/detect_command.cpp cli/doctor_command.cpp
  cli/interrupts.cpp cli/progress.cpp cli/scene_commands.cpp)
target_link_libraries(shadowcut_cli PRIVATE shadowcut_training shadowcut_parts shadowcut_demo CLI11::CLI11 PkgConfig::BLAS)
set_target_properties(shadowcut_cli PROPERTIES OUTPUT_NAME shadowcut)
