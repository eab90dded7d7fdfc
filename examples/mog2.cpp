// A program written for OpenCV's MOG2. The two lines that changed say what they were.
//
//   mog2 VIDEO
#include <iostream>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#include <shadowcut/opencv.hpp>  // was <opencv2/video/background_segm.hpp>

int main(int argc, char** argv) {
  cv::VideoCapture video;
  if (argc != 2 || !video.open(argv[1], cv::CAP_FFMPEG)) {
    std::cerr << "usage: mog2 VIDEO\n";
    return 2;
  }
  // was cv::createBackgroundSubtractorMOG2(500, 16, true)
  const cv::Ptr<cv::BackgroundSubtractorMOG2> subtractor = shadowcut::createBackgroundSubtractor(500, 16, true);

  cv::Mat frame;
  cv::Mat mask;
  std::vector<std::vector<cv::Point>> outlines;
  for (int number = 1; video.read(frame); ++number) {
    subtractor->apply(frame, mask);
    cv::findContours(mask == 255, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
    std::cout << "frame " << number << ": " << outlines.size() << " objects\n";
  }
}
