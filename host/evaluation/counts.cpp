#include <algorithm>

#include "host/detector/source.hpp"
#include "host/opencv/mats.hpp"
#include "host/regions/runs.hpp"
#include "shadowcut/training.hpp"

namespace shadowcut {
namespace {

constexpr int kLeastBoxArea = 50;

std::optional<double> share(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? std::nullopt : std::optional(static_cast<double>(part) / static_cast<double>(whole));
}

struct Shape {
  cv::Rect box;
  bool counts = false;
};

/// The regions of the pixels that are 255 and inside the region of interest.
std::vector<Shape> shapes_of(const cv::Mat& image, const cv::Mat& labels) {
  Runs runs;
  for (int y = 0; y < image.rows; ++y) {
    const std::uint8_t* row = image.ptr(y);
    const std::uint8_t* label = labels.ptr(y);
    for (int x = 0; (x = static_cast<int>(std::find(row + x, row + image.cols, kObject) - row)) < image.cols;) {
      const int begin = x;
      while (x < image.cols && row[x] == kObject && label[x] != kLabelOutside) ++x;
      if (x > begin) runs.push_back({.y = y, .begin = begin, .end = x, .kind = MotionClass::object});
      x = std::max(x, begin + 1);
    }
  }
  const Components components = find_components(runs);
  std::vector<Shape> shapes(components.regions.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    Shape& shape = shapes[components.of_run[i]];
    shape = {shape.box | cv::Rect(runs[i].begin, runs[i].y, runs[i].length(), 1),
             components.regions[components.of_run[i]].area >= kLeastBoxArea};
  }
  return shapes;
}

/// A region that is too small to count may still be the match of one that does.
void count_boxes(const cv::Mat& mask, const cv::Mat& labels, Counts& counts) {
  std::vector<Shape> found = shapes_of(mask, labels);
  for (const Shape& truth : shapes_of(labels, labels)) {
    const auto match = std::ranges::find_if(found, [&](const Shape& shape) {
      return 3 * (shape.box & truth.box).area() >= shape.box.area() + truth.box.area();
    });
    if (truth.counts) ++(match == found.end() ? counts.boxes_missed : counts.boxes_matched);
    if (match != found.end()) found.erase(match);
  }
  counts.boxes_false += std::ranges::count_if(found, &Shape::counts);
}

}  // namespace

void Counts::add(const ImageView& mask, const ImageView& labels) {
  for (const ImageView* image : {&mask, &labels}) {
    check_image(*image, image == &mask ? "the mask" : "the label image");
    if (image->format != PixelFormat::grey || image->memory != Memory::host || image->width != mask.width ||
        image->height != mask.height) {
      throw ArgumentError("a mask and its labels must be grey images of one size, on the host");
    }
  }
  const cv::Mat outputs = mat_of(mask);
  const cv::Mat truths = mat_of(labels);
  for (int y = 0; y < mask.height; ++y) {
    const auto count = [&](std::uint8_t label, std::uint8_t least, std::uint8_t most) {
      const std::uint8_t* output = outputs.ptr(y);
      const std::uint8_t* truth = truths.ptr(y);
      std::uint16_t pixels = 0;
      for (int x = 0; x < mask.width; ++x)
        pixels += static_cast<int>(truth[x] == label) & static_cast<int>(output[x] >= least) &
                  static_cast<int>(output[x] <= most);
      return pixels;
    };
    const int shadow_as_object = count(kLabelShadow, kObject, kObject);
    const int shadow_as_other = count(kLabelShadow, 0, kObject - 1);
    true_positives += count(kLabelObject, kObject, kObject);
    false_negatives += count(kLabelObject, 0, kObject - 1);
    false_positives += count(kLabelStatic, kObject, kObject) + shadow_as_object;
    true_negatives += count(kLabelStatic, 0, kObject - 1) + shadow_as_other;
    shadows += shadow_as_object + shadow_as_other;
    shadows_found += count(kLabelShadow, 1, kObject - 1);
    shadows_as_objects += shadow_as_object;
  }
  count_boxes(outputs, truths, *this);
}

Counts& Counts::operator+=(const Counts& other) {
  for (const auto field :
       {&Counts::true_positives, &Counts::false_positives, &Counts::false_negatives, &Counts::true_negatives,
        &Counts::shadows, &Counts::shadows_found, &Counts::shadows_as_objects, &Counts::boxes_matched,
        &Counts::boxes_false, &Counts::boxes_missed}) {
    this->*field += other.*field;
  }
  return *this;
}

std::optional<double> Counts::eta() const { return share(shadows_found, shadows); }
std::optional<double> Counts::xi() const { return share(true_positives, true_positives + false_negatives); }
std::optional<double> Counts::precision() const { return share(true_positives, true_positives + false_positives); }
std::optional<double> Counts::f_measure() const {
  return share(2 * true_positives, 2 * true_positives + false_positives + false_negatives);
}
std::optional<double> Counts::box_f_measure() const {
  return share(2 * boxes_matched, 2 * boxes_matched + boxes_false + boxes_missed);
}
std::optional<double> Counts::shadow_kept_out() const { return share(shadows - shadows_as_objects, shadows); }

std::optional<double> Counts::average() const {
  const std::optional<double> shadow_rate = eta();
  const std::optional<double> object_rate = xi();
  return shadow_rate && object_rate ? std::optional((*shadow_rate + *object_rate) / 2) : std::nullopt;
}

}  // namespace shadowcut
