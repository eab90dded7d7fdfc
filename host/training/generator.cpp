#include "host/training/generator.hpp"

#include <opencv2/imgproc.hpp>

#include "host/evaluation/walk.hpp"
#include "host/opencv/rgba.hpp"
#include "host/training/effects.hpp"
#include "kernels/noise.hpp"

namespace shadowcut {
namespace {

template <class T>
const T& any_of(const std::vector<T>& items, cv::RNG& random) {
  return items[random.uniform(0, static_cast<int>(items.size()))];
}

cv::Mat colours_of(const cv::Mat& rgba) {
  cv::Mat colours;
  cv::cvtColor(rgba, colours, cv::COLOR_RGBA2RGB);
  colours.convertTo(colours, CV_32F);
  return colours;
}

void cut_objects(const Example& example, std::vector<Cutout>& cutouts) {
  constexpr int kLeastArea = 150;
  cv::Mat regions;
  cv::Mat_<int> stats;
  cv::Mat centres;
  const int count = cv::connectedComponentsWithStats(example.labels == kLabelObject, regions, stats, centres);
  for (int r = 1; r < count; ++r) {
    const cv::Rect box(stats(r, cv::CC_STAT_LEFT) - 1, stats(r, cv::CC_STAT_TOP) - 1, stats(r, cv::CC_STAT_WIDTH) + 2,
                       stats(r, cv::CC_STAT_HEIGHT) + 2);
    if (stats(r, cv::CC_STAT_AREA) < kLeastArea || (box & cv::Rect({}, regions.size())) != box) continue;
    Cutout& cutout = cutouts.emplace_back(Cutout{colours_of(example.frame(box)), {}});
    cv::Mat(regions(box) == r).convertTo(cutout.opacity, CV_32F, 1.0 / 255);
  }
}

std::vector<Example> read_pairs(const std::filesystem::path& folder) {
  std::vector<Example> pairs;
  RgbaConverter rgba;
  for (const std::filesystem::path& lit : list_images(folder / "lit")) {
    Example& pair = pairs.emplace_back();
    pair.background = rgba(VideoReader(lit).read().value().view);
    pair.frame = rgba(VideoReader(folder / "shadow" / lit.filename()).read().value().view);
    if (pair.frame.size() != pair.background.size())
      throw FileError(lit.string() + " and its photograph with a shadow differ in size");
    pair.labels.create(pair.frame.size(), CV_8U);
    for (int i = 0; i < static_cast<int>(pair.frame.total()); ++i) {
      Pixel& ground = pair.background.ptr<Pixel>()[i] = (pair.background.ptr<Pixel>()[i] & kColourBits) | kUnknownNoise;
      pair.labels.data[i] =
          lightness(pair.frame.ptr<Pixel>()[i]) < 0.8F * lightness(ground) ? kLabelShadow : kLabelStatic;
    }
  }
  return pairs;
}

/// Usually near a pixel with the wanted label, as most of a frame teaches nothing.
cv::Point centre_for(const cv::Mat& labels, std::uint8_t wanted, cv::RNG& random) {
  cv::Point at;
  for (int tries = chance(random, 0.7) ? 400 : 1; tries > 0; --tries) {
    at.x = random.uniform(0, labels.cols);
    at.y = random.uniform(0, labels.rows);
    if (labels.at<std::uint8_t>(at) == wanted) break;
  }
  at.x += random.uniform(-kCropWidth / 4, kCropWidth / 4);
  at.y += random.uniform(-kCropHeight / 4, kCropHeight / 4);
  return at;
}

/// Left unscored, the rim of unknown pixels round each object would fatten every outline, and join neighbours.
/// A thin object is mostly rim, and keeps it.
void trim_rims(cv::Mat& labels) {
  cv::Mat near_thick;
  cv::erode(labels == kLabelObject, near_thick, cv::Mat::ones(9, 9, CV_8U));
  cv::dilate(near_thick, near_thick, cv::Mat::ones(19, 19, CV_8U));
  labels.setTo(kLabelStatic, near_thick & (labels == kLabelUnknown));
}

Example finish(const Draft& draft, float noise_factor) {
  Example example{cv::Mat(draft.frame.size(), CV_8UC4), cv::Mat(draft.frame.size(), CV_8UC4), draft.labels, {}};
  for (int i = 0; i < static_cast<int>(draft.frame.total()); ++i) {
    const Spread noise = draft.noise.ptr<Spread>()[i];
    example.frame.ptr<Pixel>()[i] = pixel_of(draft.frame.ptr<Colour>()[i]);
    example.background.ptr<Pixel>()[i] =
        pixel_of(draft.background.ptr<Colour>()[i]) |
        (noise_factor > 0 ? noise_bits({noise.light * noise_factor, noise.colour * noise_factor}) : kUnknownNoise);
  }
  return example;
}

Draft crop(const Example& example, cv::RNG& random, bool rescales, std::uint8_t near = kLabelObject) {
  const cv::Rect whole({}, example.labels.size());
  const float zoom = rescales ? spread(random, 0.5F, 2.4F) : 1;
  const cv::Size size(std::min(cvRound(kCropWidth / zoom), whole.width),
                      std::min(cvRound(kCropHeight / zoom), whole.height));
  const cv::Point centre = centre_for(example.labels, near, random);
  const cv::Rect part({std::clamp(centre.x - size.width / 2, 0, whole.width - size.width),
                       std::clamp(centre.y - size.height / 2, 0, whole.height - size.height)},
                      size);
  Draft draft{colours_of(example.frame(part)), colours_of(example.background(part)), cv::Mat(size, CV_32FC2),
              example.labels(part).clone()};
  for (int y = 0; y < size.height; ++y) {
    std::transform(
        example.background.ptr<Pixel>(part.y + y, part.x),
        example.background.ptr<Pixel>(part.y + y, part.x) + size.width, draft.noise.ptr<Spread>(y), [](Pixel pixel) {
          const Spread variance = variance_of(pixel);
          return Spread{variance.light - squared(kLeastLightNoise), variance.colour - squared(kLeastColourNoise)};
        });
  }
  const bool flips = chance(random, 0.5);
  for (cv::Mat* image : {&draft.frame, &draft.background, &draft.noise, &draft.labels}) {
    cv::resize(*image, *image, {kCropWidth, kCropHeight}, 0, 0,
               image == &draft.labels ? cv::INTER_NEAREST_EXACT : cv::INTER_LINEAR);
    if (flips) cv::flip(*image, *image, 1);
  }
  return draft;
}

}  // namespace

Example varied_crop(const Example& example, cv::RNG random) {
  Draft draft = crop(example, random, chance(random, 0.3));
  if (chance(random, 0.3)) change_camera(draft, random);
  Example varied = finish(draft, 1);
  if (!example.foreground.empty()) varied.foreground = foreground_of(varied.labels);
  return varied;
}

Generator::Generator(std::vector<std::vector<Example>> scenes, const std::filesystem::path& shadow_pairs)
    : scenes_(std::move(scenes)) {
  for (const std::vector<Example>& scene : scenes_) {
    std::vector<Cutout> cutouts;
    for (const Example& example : scene) cut_objects(example, cutouts);
    if (!cutouts.empty()) cutouts_.push_back(std::move(cutouts));
    std::vector<Example> shadowed;
    std::ranges::copy_if(scene, std::back_inserter(shadowed),
                         [](const Example& example) { return cv::countNonZero(example.labels == kLabelShadow) >= 50; });
    if (!shadowed.empty()) shadowed_.push_back(std::move(shadowed));
  }
  if (cutouts_.empty()) throw FileError("the scenes' labels hold no whole object of 150 pixels or more");
  if (!shadow_pairs.empty()) pairs_ = read_pairs(shadow_pairs);
}

Cutout Generator::object(cv::RNG& random) const {
  const Cutout& original = any_of(any_of(cutouts_, random), random);
  const float height = chance(random, 0.15) ? spread(random, 6, 20) : spread(random, 20, 150);
  const float width = height * spread(random, 0.8F, 1.4F) * real(original.opacity.cols) / real(original.opacity.rows);
  const cv::Size size(std::clamp(cvRound(width), 3, 2 * kCropWidth), cvRound(height));
  const int method = size.height < original.opacity.rows ? cv::INTER_AREA : cv::INTER_LINEAR;
  Cutout cutout;
  cv::resize(original.opacity, cutout.opacity, size, 0, 0, method);
  // Some wear another object's colours, or a photograph's.
  const bool borrows = chance(random, 0.15);
  cv::resize(borrows && !pairs_.empty() ? colours_of(any_of(pairs_, random).frame) : original.colours, cutout.colours,
             size, 0, 0, method);
  const float gain = chance(random, 0.25) ? spread(random, 0.25F, 0.7F) : spread(random, 0.7F, 1.6F);
  const float saturation = chance(random, 0.25) ? random.uniform(0.0F, 0.4F) : random.uniform(0.6F, 1.4F);
  cv::transform(cutout.colours, cutout.colours, random_recolouring(random, saturation) * gain);
  if (chance(random, 0.15)) cutout.colours = cv::Scalar::all(random.uniform(150, 255)) - cutout.colours * 0.6;
  // The side of a van or a crate is plain.
  if (chance(random, 0.07)) {
    cutout.colours = cv::mean(cutout.colours) * random.uniform(0.6, 2.5);
    if (chance(random, 0.5)) cutout.opacity = 1;
  }
  if (chance(random, 0.5)) {
    cv::flip(cutout.colours, cutout.colours, 1);
    cv::flip(cutout.opacity, cutout.opacity, 1);
  }
  return cutout;
}

/// Real shadows are rare in the labels, and harder than rendered ones.
Example Generator::real_shadow(cv::RNG& random) const {
  const Example& source = any_of(any_of(shadowed_, random), random);
  Draft draft = crop(source, random, chance(random, 0.5), kLabelShadow);
  if (chance(random, 0.5)) change_camera(draft, random);
  const cv::Mat foreground = chance(random, 0.12) ? foreground_of(draft.labels) : cv::Mat();
  draft.labels.setTo(kLabelOutside, draft.labels != kLabelShadow);
  Example example = finish(draft, foreground.empty() ? 1 : 0);
  example.foreground = foreground;
  return example;
}

Example Generator::vehicles(cv::RNG& random) const {
  const Example& source = any_of(any_of(scenes_, random), random);
  Draft draft = crop(source, random, true, kLabelStatic);
  trim_rims(draft.labels);
  for (int objects = random.uniform(1, 4); objects > 0; --objects) {
    Cutout vehicle = object(random);
    const float height = spread(random, 16, 80);
    const cv::Size size(cvRound(height * spread(random, 0.8F, 2)), cvRound(height));
    const cv::Size paint = vehicle.colours.size();
    cv::resize(vehicle.colours({paint.width / 5, paint.height / 8, paint.width * 3 / 5, paint.height * 3 / 4}).clone(),
               vehicle.colours, size);
    // The sides lean in towards the roof, and the body darkens towards the road.
    const float lean = random.uniform(0.0F, 0.3F);
    const float darkening = random.uniform(0.0F, 0.85F);
    vehicle.opacity = cv::Mat::zeros(size, CV_32F);
    for (int y = 0; y < size.height; ++y) {
      const int inset = cvRound(real(size.width) * lean * squared(1 - real(y) / height));
      vehicle.opacity.row(y).colRange(inset, size.width - inset) = 1;
      vehicle.colours.row(y) *= 1 - darkening * std::pow(real(y) / height, 6);
    }
    add_object(draft, vehicle, random, true);
  }
  if (chance(random, 0.5)) change_camera(draft, random);
  degrade(draft, random);
  const bool given = chance(random, 0.4);
  Example example = finish(draft, given ? 0 : spread(random, 0.6F, 1.6F));
  if (given) example.foreground = foreground_of(example.labels);
  return example;
}

Example Generator::make(cv::RNG random) const {
  if (chance(random, 0.1)) return vehicles(random);
  if (!shadowed_.empty() && chance(random, 0.12)) return real_shadow(random);
  const bool is_photograph = !pairs_.empty() && chance(random, 0.15);
  const bool stays_real = !is_photograph && chance(random, 0.45);
  const Example& source = is_photograph ? any_of(pairs_, random) : any_of(any_of(scenes_, random), random);
  Draft draft = crop(source, random, chance(random, 0.5));
  const bool given = chance(random, 0.12);
  if (!given) trim_rims(draft.labels);
  if (!stays_real) {
    if (chance(random, 0.3)) add_sway(draft, random);
    for (int objects = random.uniform(1, 4); objects > 0; --objects) add_object(draft, object(random), random);
  }
  if (chance(random, 0.12)) add_changed_light(draft, random);
  if (chance(random, 0.7)) change_camera(draft, random);
  if (!stays_real || chance(random, 0.4)) degrade(draft, random);
  if (chance(random, 0.15)) make_grey(draft, random);

  const bool knows_noise = !given || chance(random, 0.3);
  Example example = finish(draft, knows_noise ? spread(random, 0.6F, 1.6F) : 0);
  if (given) example.foreground = foreground_of(example.labels);
  return example;
}

}  // namespace shadowcut
