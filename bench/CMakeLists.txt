add_executable(shadowcut-bench
  clip.cpp device_frames.cpp device_jobs.cpp files.cpp formats.cpp limits.cpp main.cpp memory_frames.cpp report.cpp
  scenes.cpp)
target_link_libraries(shadowcut-bench PRIVATE
  shadowcut_training_parts shadowcut::video shadowcut::opencv CLI11::CLI11 opencv_videoio)
