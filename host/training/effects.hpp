// What the generator does to a draft. Each draws its own strength.
#pragma once

#include <opencv2/core.hpp>

#include "host/training/generator.hpp"

namespace shadowcut {

inline bool chance(cv::RNG& random, double share) { return random.uniform(0.0, 1.0) < share; }
/// Evenly spread in the logarithm.
inline float spread(cv::RNG& random, float low, float high) {
  return std::exp(random.uniform(std::log(low), std::log(high)));
}

/// A colour matrix that changes hue and saturation, and keeps grey.
cv::Matx33f random_recolouring(cv::RNG& random, float saturation);

/// Pastes an object somewhere, usually with its shadow.
void add_object(Draft& draft, const Cutout& object, cv::RNG& random, bool is_vehicle = false);
/// Light that has changed since the background was learned, as under a cloud.
void add_changed_light(Draft& draft, cv::RNG& random);
/// Patches of ground that move a little, as leaves and water do.
void add_sway(Draft& draft, cv::RNG& random);
/// The same change of tone for frame and background: another camera.
void change_camera(Draft& draft, cv::RNG& random);
/// Shake, blur, noise and compression.
void degrade(Draft& draft, cv::RNG& random);
void make_grey(Draft& draft, cv::RNG& random);

}  // namespace shadowcut
