// Frames and masks in the program's own buffers. It needs neither OpenCV nor FFmpeg's libraries.
//
//   ffmpeg -i VIDEO -f rawvideo -pix_fmt bgr24 - | raw_buffer WIDTH HEIGHT
#include <algorithm>
#include <cstdio>
#include <iostream>
#include <shadowcut/shadowcut.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: raw_buffer WIDTH HEIGHT < BGR_FRAMES\n";
    return 2;
  }
  const int width = std::stoi(argv[1]);
  const int height = std::stoi(argv[2]);
  std::vector<std::uint8_t> mask(static_cast<std::size_t>(width) * height);
  std::vector<std::uint8_t> pixels(3 * mask.size());
  const auto frame = shadowcut::ImageView::of(pixels.data(), width, height, 3L * width, shadowcut::PixelFormat::bgr);
  const shadowcut::Request request{.mask = shadowcut::MaskBuffer{mask.data(), width}};

  shadowcut::Detector detector;
  for (int number = 1; std::fread(pixels.data(), pixels.size(), 1, stdin) == 1; ++number) {
    const shadowcut::Result result = detector.process(frame, request);
    std::cout << "frame " << number << ": " << result.objects.size() << " objects, "
              << std::ranges::count(mask, shadowcut::kShadow) << " pixels of shadow\n";
  }
} catch (const std::exception& error) {
  std::cerr << "raw_buffer: " << error.what() << '\n';
  return 1;
}
