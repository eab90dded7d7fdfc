// Detects and draws on the GPU, with OpenCV's cudaimgproc. Exits with 77 without a GPU.
//
//   cuda_overlay VIDEO [OVERLAY.avi]
#include <iostream>
#include <opencv2/cudaimgproc.hpp>
#include <opencv2/videoio.hpp>
#include <shadowcut/opencv.hpp>

int main(int argc, char** argv) try {
  if (cv::cuda::getCudaEnabledDeviceCount() <= 0) {
    std::cerr << "cuda_overlay: there is no GPU\n";
    return 77;
  }
  cv::VideoCapture video;
  if (argc < 2 || argc > 3 || !video.open(argv[1], cv::CAP_FFMPEG)) {
    std::cerr << "usage: cuda_overlay VIDEO [OVERLAY.avi]\n";
    return 2;
  }
  cv::cuda::Stream stream;
  const auto subtractor = shadowcut::createBackgroundSubtractor({.device = "cuda", .cuda_stream = stream.cudaPtr()});
  subtractor->setDetectShadows(false);

  cv::VideoWriter writer;
  cv::Mat host;
  cv::cuda::GpuMat frame;
  cv::cuda::GpuMat mask;
  cv::cuda::GpuMat opaque;
  cv::cuda::GpuMat tint;
  cv::cuda::GpuMat overlay;
  for (int number = 1; video.read(host); ++number) {
    frame.upload(host, stream);
    subtractor->apply(frame, mask, -1, stream);
    std::cout << "frame " << number << ": " << subtractor->objects().size() << " objects\n";

    cv::cuda::cvtColor(frame, opaque, cv::COLOR_BGR2BGRA, 0, stream);
    tint.create(frame.size(), CV_8UC4);
    tint.setTo(cv::Scalar::all(0), stream);
    tint.setTo(cv::Scalar(0, 0, 255, 128), mask, stream);
    cv::cuda::alphaComp(tint, opaque, overlay, cv::cuda::ALPHA_OVER, stream);
    if (argc == 2) continue;

    cv::cuda::cvtColor(overlay, frame, cv::COLOR_BGRA2BGR, 0, stream);
    frame.download(host, stream);
    stream.waitForCompletion();
    const int codec = cv::VideoWriter::fourcc('M', 'J', 'P', 'G');
    if (number == 1 && !writer.open(argv[2], codec, video.get(cv::CAP_PROP_FPS), host.size()))
      throw std::runtime_error(std::string("cannot write ") + argv[2]);
    writer.write(host);
  }
  stream.waitForCompletion();
} catch (const std::exception& error) {
  std::cerr << "cuda_overlay: " << error.what() << '\n';
  return 1;
}
