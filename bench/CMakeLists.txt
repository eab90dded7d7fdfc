add_executable(shadowcut-bench clip.cpp files.cpp formats.cpp main.cpp memory_frames.cpp report.cpp scenes.cpp)
target_link_libraries(shadowcut-bench PRIVATE
  shadowcut::training shadowcut::opencv shadowcut_parts shadowcut_demo CLI11::CLI11 opencv_videoio)
