#include <iostream>
#include <shadowcut/video.hpp>

int main(int argc, char** argv) {
  shadowcut::Detector detector;
  for (shadowcut::VideoReader video(argc > 1 ? argv[1] : "-"); const auto frame = video.read();) {
    const shadowcut::Result result = detector.process(frame->view);
    std::cout << "frame " << frame->number << ": " << result.objects.size() << " objects\n";
  }
}
