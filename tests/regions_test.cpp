#include <opencv2/imgproc.hpp>

#include "host/regions/rules.hpp"
#include "host/regions/tidy.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/reference.hpp"

namespace shadowcut {
namespace {

cv::Mat after(const cv::Mat& mask, const std::function<void(Runs&)>& rule) {
  Runs runs;
  for (int i = 0; i < static_cast<int>(mask.total()); ++i) {
    if (mask.data[i] != 0)
      runs.push_back({i / mask.cols, i % mask.cols, i % mask.cols + 1,
                      mask.data[i] == kObject ? MotionClass::object : MotionClass::shadow, Cover::held, mask.data[i]});
  }
  merge_runs(runs);
  rule(runs);
  cv::Mat result = cv::Mat::zeros(mask.size(), CV_8U);
  for (const Run& run : runs) {
    if (run.kind >= MotionClass::shadow)
      result.row(run.y).colRange(run.begin, run.end) = run.kind == MotionClass::object ? kObject : kShadow;
  }
  return result;
}

cv::Mat drawn(std::initializer_list<std::pair<cv::Rect, int>> boxes) {
  cv::Mat mask = cv::Mat::zeros(60, 80, CV_8U);
  for (const auto& [box, value] : boxes) mask(box) = value;
  return mask;
}

TEST(RegionRules, AgreeWithAFloodFillOnRandomMasks) {
  cv::RNG random(1);
  for (int i = 0; i < 200; ++i) {
    const cv::Size size(random.uniform(1, 40), random.uniform(1, 30));
    cv::Mat levels;
    cv::resize(random_image(size / (1 + i % 4) + cv::Size(1, 1), CV_8U, i), levels, size);
    const cv::Mat mask = (levels > 150) | ((levels > 90) & kShadow);
    const float share = random.uniform(0.0F, 0.9F);
    EXPECT_EQ(differing(after(mask, [&](Runs& runs) { apply_size_rule(runs, share / 4); }),
                        reference::size_rule(mask, share / 4)),
              0)
        << i;
    EXPECT_EQ(differing(after(mask, [&](Runs& runs) { apply_border_rule(runs, share); }),
                        reference::border_rule(mask, share)),
              0)
        << i;
  }
}

TEST(BorderRule, TurnsAWindscreenInsideACarIntoObjectAndLeavesTheShadowBelow) {
  const std::pair<cv::Rect, int> car{{10, 10, 40, 25}, kObject};
  const std::pair<cv::Rect, int> shadow{{10, 35, 50, 10}, kShadow};
  EXPECT_EQ(differing(after(drawn({car, shadow, {{20, 14, 15, 8}, kShadow}}),
                            [](Runs& runs) { apply_border_rule(runs, 0.5F); }),
                      drawn({car, shadow})),
            0);
}

TEST(FillHoles, FillsASmallHoleButNotABayOrTheInsideOfARing) {
  const std::pair<cv::Rect, int> body{{0, 0, 30, 30}, kObject};
  const std::pair<cv::Rect, int> bay{{0, 20, 5, 4}, 0};
  const std::pair<cv::Rect, int> ring{{40, 10, 30, 30}, kObject};
  const std::pair<cv::Rect, int> inside{{43, 13, 24, 24}, 0};
  const cv::Mat mask = drawn({body, bay, ring, inside, {{10, 8, 6, 6}, 0}, {{11, 9, 2, 2}, kShadow}});
  EXPECT_EQ(differing(after(mask,
                            [](Runs& runs) {
                              fill_holes(runs, {80, 60});
                            }),
                      drawn({body, bay, ring, inside})),
            0);
}

TEST(DropSpecks, KeepsASmallWalkerAndItsShadowBesideABus) {
  const std::pair<cv::Rect, int> bus{{0, 0, 60, 40}, kObject};
  const std::pair<cv::Rect, int> walker{{70, 40, 2, 6}, kObject};
  const std::pair<cv::Rect, int> shadow{{72, 44, 6, 2}, kShadow};
  EXPECT_EQ(
      differing(after(drawn({bus, walker, shadow, {{5, 50, 2, 1}, kObject}, {{20, 50, 6, 2}, kShadow}}), drop_specks),
                drawn({bus, walker, shadow})),
      0);
}

}  // namespace
}  // namespace shadowcut
