// The constants that define the features. A model file records them, and is refused where they differ.
#pragma once

namespace shadowcut {

inline constexpr float kRatioCap = 3.0F;
inline constexpr int kNccWindow = 11;
inline constexpr int kGaborWindow = 7;
inline constexpr float kGaborSigma = 2.0F;
inline constexpr float kGaborFrequency = 0.25F;
inline constexpr int kMlbpNeighbours = 4;
inline constexpr int kMlbpRadius = 2;
inline constexpr int kMlbpDelta = 3;
inline constexpr int kMlbpWindow = 11;
/// Added to a level before its logarithm is taken, so that the noise of dark pixels does not dominate.
inline constexpr float kLogOffset = 8.0F;
inline constexpr float kScoreCap = 1.3F;

}  // namespace shadowcut
