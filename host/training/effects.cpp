#include "host/training/effects.hpp"

#include <opencv2/imgproc.hpp>

namespace shadowcut {
namespace {

cv::Mat three_of(const cv::Mat& plane) {
  cv::Mat three;
  cv::cvtColor(plane, three, cv::COLOR_GRAY2RGB);
  return three;
}

/// Normal noise that varies over about `size_px`.
cv::Mat smooth_noise(cv::Size size, float size_px, int channels, cv::RNG& random) {
  cv::Mat coarse(cvCeil(real(size.height) / size_px) + 1, cvCeil(real(size.width) / size_px) + 1, CV_32FC(channels));
  random.fill(coarse, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(1));
  cv::resize(coarse, coarse, size);
  return coarse;
}

/// Soft-edged patches, 0..1.
cv::Mat patches(cv::Size size, float sharpness, cv::RNG& random) {
  const float size_px = spread(random, 30, 150);
  const cv::Mat field = smooth_noise(size, size_px, 1, random);
  return cv::min(cv::max(field * sharpness + 0.5, 0), 1);
}

/// Leaves `light` of the light where `cover` is 1. What is left comes from the sky, and is bluer.
void shade(cv::Mat& image, const cv::Mat& cover, float light, cv::RNG& random) {
  const float blue = random.uniform(-0.08F, 0.3F) * (1 - light);
  const float flare = random.uniform(0.0F, 14.0F) * (1 - light);
  cv::Mat shaded;
  cv::transform(
      image, shaded,
      cv::Matx34f(light * (1 - 0.7F * blue), 0, 0, flare, 0, light, 0, flare, 0, 0, light * (1 + blue), flare));
  image += (shaded - image).mul(three_of(cover));
}

cv::Mat placed(const cv::Mat& image, const cv::Matx23f& place, cv::Size size, int border = cv::BORDER_CONSTANT) {
  cv::Mat result;
  cv::warpAffine(image, result, place, size, cv::INTER_LINEAR, border);
  return result;
}

void add_shadow(Draft& draft, const Cutout& object, cv::Point2f corner, cv::RNG& random) {
  const float height = real(object.opacity.rows);
  cv::Matx23f place(1, 0, corner.x, 0, 1, corner.y);
  const bool is_cast_aside = chance(random, 0.6);
  if (is_cast_aside) {  // a silhouette laid on the ground from the feet
    const float shear = random.uniform(-1.6F, 1.6F);
    const float length = spread(random, 0.15F, 0.9F);
    const float rise = chance(random, 0.6) ? length : -length;
    const float feet = height * random.uniform(0.88F, 1.0F);
    place = {1, -shear, corner.x + shear * feet, 0, rise, corner.y + feet * (1 - rise)};
  } else {  // under a vehicle, or on a wall
    const float squash = random.uniform(0.4F, 1.0F);
    place(0, 2) += real(object.opacity.cols) * random.uniform(-0.5F, 0.5F);
    place(1, 1) = squash;
    place(1, 2) += height * (1 - squash + random.uniform(0.0F, 0.15F));
  }
  const bool hard = chance(random, 0.55);
  cv::Mat cover = placed(object.opacity, place, draft.frame.size());
  cv::GaussianBlur(cover, cover, {}, hard ? spread(random, 0.5F, 1.5F) : spread(random, 1.5F, 7));
  float light = hard ? random.uniform(0.1F, 0.65F) : random.uniform(0.45F, 0.9F);
  // Under a vehicle even the sky is hidden.
  if (hard && !is_cast_aside && chance(random, 0.45)) light = spread(random, 0.04F, 0.25F);
  cover.setTo(0, draft.labels == kLabelObject);
  shade(draft.frame, cover, light, random);
  draft.labels.setTo(kLabelShadow, (cover > 0.4) & (draft.labels == kLabelStatic));
}

/// The nearly black patch that shows below a vehicle, and a little to one side.
void add_underside(Draft& draft, const Cutout& object, cv::Point2f corner, cv::RNG& random) {
  const float height = real(object.opacity.rows);
  const float squash = random.uniform(0.2F, 0.5F);
  const float aside = real(object.opacity.cols) * random.uniform(-0.2F, 0.2F);
  const float below = random.uniform(0.08F, 0.25F);
  cv::Mat cover = placed(object.opacity, {1, 0, corner.x + aside, 0, squash, corner.y + height * (1 - squash + below)},
                         draft.frame.size());
  cv::GaussianBlur(cover, cover, {}, spread(random, 0.5F, 1.5F));
  cover.setTo(0, draft.labels == kLabelObject);
  shade(draft.frame, cover, spread(random, 0.04F, 0.25F), random);
  draft.labels.setTo(kLabelShadow, (cover > 0.4) & (draft.labels == kLabelStatic));
}

void compress(cv::Mat& image, float step) {
  constexpr int kBlock = 8;
  cv::cvtColor(image, image, cv::COLOR_RGB2YCrCb);
  std::array<cv::Mat, 3> planes;
  cv::split(image, planes.data());
  for (int p = 0; p < 3; ++p) {
    cv::Mat plane = planes[p];
    if (p > 0) cv::resize(planes[p], plane, image.size() / 2, 0, 0, cv::INTER_AREA);
    for (int y = 0; y + kBlock <= plane.rows; y += kBlock) {
      for (int x = 0; x + kBlock <= plane.cols; x += kBlock) {
        cv::Mat_<float> block = plane({x, y, kBlock, kBlock});
        cv::dct(block, block);
        for (int i = 1; i < kBlock * kBlock; ++i)
          block(i / kBlock, i % kBlock) = step * std::round(block(i / kBlock, i % kBlock) / step);
        cv::idct(block, block);
      }
    }
    if (p > 0) cv::resize(plane, planes[p], image.size());
  }
  cv::merge(planes.data(), planes.size(), image);
  cv::cvtColor(image, image, cv::COLOR_YCrCb2RGB);
}

/// Raises the noise by a share of the local mean of a squared change, as the background model would come to.
void learn_noise(Draft& draft, const cv::Mat& change, float share) {
  cv::Mat variance;
  cv::transform(change.mul(change), variance, cv::Matx23f(0.3F, 0.3F, 0.3F, 0.03F, 0.03F, 0.03F) * share);
  cv::blur(variance, variance, {5, 5});
  draft.noise += variance;
}

}  // namespace

cv::Matx33f random_recolouring(cv::RNG& random, float saturation) {
  std::array<int, 3> order{0, 1, 2};
  for (int i = 2; i > 0; --i) std::swap(order[i], order[random.uniform(0, i + 1)]);
  cv::Matx33f matrix = cv::Matx33f::all((1 - saturation) / 3);
  for (int row = 0; row < 3; ++row) matrix(row, order[row]) += saturation;
  return matrix;
}

void add_object(Draft& draft, const Cutout& object, cv::RNG& random, bool is_vehicle) {
  const cv::Size size = draft.frame.size();
  const float x = random.uniform(0.0F, real(size.width)) - real(object.opacity.cols) / 2;
  const float y = random.uniform(0.0F, real(size.height)) - real(object.opacity.rows) * 0.6F;
  if (is_vehicle) add_underside(draft, object, {x, y}, random);
  if (chance(random, is_vehicle ? 0.25 : 0.8)) add_shadow(draft, object, {x, y}, random);
  const cv::Matx23f place(1, 0, x, 0, 1, y);
  cv::Mat opacity = placed(object.opacity, place, size);
  cv::GaussianBlur(opacity, opacity, {}, spread(random, 0.3F, 1.0F));
  draft.frame += (placed(object.colours, place, size, cv::BORDER_REPLICATE) - draft.frame).mul(three_of(opacity));
  draft.labels.setTo(kLabelUnknown, (opacity > 0.25) & (draft.labels != kLabelObject));
  draft.labels.setTo(kLabelObject, opacity > 0.5);
}

void add_changed_light(Draft& draft, cv::RNG& random) {
  const cv::Mat cover = patches(draft.frame.size(), spread(random, 0.3F, 4), random);
  const float light = random.uniform(0.5F, 0.95F);
  const bool darker = chance(random, 0.5);
  shade(darker ? draft.frame : draft.background, cover, light, random);
  if (darker) draft.labels.setTo(kLabelShadow, (cover > 0.5) & (draft.labels == kLabelStatic));
}

void add_sway(Draft& draft, cv::RNG& random) {
  const cv::Size size = draft.frame.size();
  const cv::Mat where = patches(size, 3, random);
  const float reach_px = spread(random, 0.7F, 10);
  const float size_px = spread(random, 4, 30);
  const auto swayed = [&] {
    cv::Mat_<cv::Vec2f> map = smooth_noise(size, size_px, 2, random);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x)
        map(y, x) = map(y, x) * reach_px * where.at<float>(y, x) + cv::Vec2f(real(x), real(y));
    }
    cv::Mat moved;
    cv::remap(draft.background, moved, map, cv::noArray(), cv::INTER_LINEAR, cv::BORDER_REFLECT);
    return cv::Mat(moved - draft.background);
  };
  cv::add(draft.frame, swayed(), draft.frame, draft.labels == kLabelStatic);
  const cv::Mat usual = swayed();
  learn_noise(draft, usual, spread(random, 0.04F, 1));
  draft.background += (usual + swayed()) * 0.25;
}

void change_camera(Draft& draft, cv::RNG& random) {
  const float gain = chance(random, 0.12) ? spread(random, 0.2F, 0.6F) : spread(random, 0.65F, 1.35F);
  const float saturation = random.uniform(0.4F, 1.3F);
  cv::Matx33f matrix = cv::Matx33f::all((1 - saturation) / 3) + cv::Matx33f::eye() * saturation;
  for (int c = 0; c < 3; ++c) {
    const float balance = gain * spread(random, 0.87F, 1.15F);
    for (int k = 0; k < 3; ++k) matrix(c, k) *= balance;
  }
  const float gamma = spread(random, 0.75F, 1.35F);
  const float lift = random.uniform(-8.0F, 16.0F) * gain;
  for (cv::Mat* image : {&draft.frame, &draft.background}) {
    cv::pow(cv::max(*image / 255, 1e-4), gamma, *image);
    cv::transform(*image, *image, matrix * 255);
    *image += cv::Scalar::all(lift);
  }
  cv::multiply(draft.noise, cv::Scalar(gain * gain, squared(gain * saturation)), draft.noise);
}

void degrade(Draft& draft, cv::RNG& random) {
  const cv::Size size = draft.frame.size();
  if (chance(random, 0.25)) {
    const float reach_px = spread(random, 0.3F, 1.8F);
    const auto shaken = [&] {
      const float across = random.uniform(-reach_px, reach_px);
      return placed(draft.background, {1, 0, across, 0, 1, random.uniform(-reach_px, reach_px)}, size,
                    cv::BORDER_REPLICATE);
    };
    const cv::Mat usual = shaken();
    learn_noise(draft, usual - draft.background, spread(random, 0.05F, 1));
    draft.background = shaken();
  }
  if (chance(random, 0.15)) {
    const float blur_px = spread(random, 0.5F, 1.3F);
    cv::GaussianBlur(draft.frame, draft.frame, {}, blur_px);
    if (chance(random, 0.7)) cv::GaussianBlur(draft.background, draft.background, {}, blur_px);
  }
  if (chance(random, 0.35)) {
    const float light = spread(random, 1, 10);
    const float colour = light * random.uniform(0.0F, 1.0F);
    draft.frame += three_of(smooth_noise(size, 1, 1, random)) * light;
    draft.frame += smooth_noise(size, 2, 3, random) * colour;
    draft.noise += cv::Scalar(0.5F * light * light + 0.2F * colour * colour, 0.4F * colour * colour);
  }
  if (chance(random, 0.3)) {
    const cv::Mat before = draft.frame.clone();
    compress(draft.frame, spread(random, 8, 45));
    draft.noise += cv::Scalar(1, 0.3) *
                   (cv::norm(before, draft.frame, cv::NORM_L2SQR) / (3.0 * size.area()) * spread(random, 0.1F, 1));
  }
}

void make_grey(Draft& draft, cv::RNG& random) {
  // An infrared camera weighs the colours in its own way.
  const float red = random.uniform(0.2F, 0.7F);
  for (cv::Mat* image : {&draft.frame, &draft.background}) {
    cv::transform(*image, *image, cv::Matx13f(red, 0.88F - red, 0.12F));
    *image = three_of(*image);
  }
  cv::multiply(draft.noise, cv::Scalar(1, 0), draft.noise);
}

}  // namespace shadowcut
