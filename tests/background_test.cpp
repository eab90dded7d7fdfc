// Scenes whose answer is known because they are drawn.
#include <opencv2/imgproc.hpp>

#include "host/demo/demo_scene.hpp"
#include "tests/support/devices.hpp"

namespace shadowcut {
namespace {

const cv::Size kSize(320, 180);
const cv::Rect kCrate(140, 70, 36, 50);

class BackgroundModel : public OnDevice {
 protected:
  /// The empty scene, with fresh noise.
  [[nodiscard]] cv::Mat empty(int frame) const { return scene.shot(-frame).frame; }

  [[nodiscard]] cv::Mat with_crate(int frame, cv::Rect box = kCrate) const {
    cv::Mat image = empty(frame);
    image(box) = cv::Scalar(160, 60, 40);
    cv::line(image, box.tl() + cv::Point(1, 1), box.br() - cv::Point(2, 2), {220, 130, 90});
    return image;
  }

  static double share_of(const cv::Mat& mask, int value = kObject) {
    return 1.0 * cv::countNonZero(mask == value) / static_cast<double>(mask.total());
  }

  /// Returns the last frame's result.
  static Result play(Detector& detector, int first, int end, const std::function<cv::Mat(int)>& frame) {
    Result result;
    for (int i = first; i < end; ++i) result = detector.process(bgr(frame(i)));
    return result;
  }

  [[nodiscard]] Detector settled(const Options& options = {}) const {
    Detector made = detector(options);
    play(made, 0, 40, [&](int i) { return empty(i); });
    return made;
  }

  /// The mean overlap with the truth over frames 40 to 100 of the scene, seen through `camera`.
  [[nodiscard]] double overlap_through(const std::function<void(int, cv::Mat&, cv::Mat&)>& camera) const {
    Detector live = detector();
    double sum = 0;
    for (int i = 0; i < 100; ++i) {
      DemoScene::Shot shot = scene.shot(i);
      camera(i, shot.frame, shot.labels);
      const Result result = live.process(bgr(shot.frame));
      EXPECT_EQ(result.restarted, i == 0);
      if (i >= 40) sum += overlap(mask_of(result), shot.labels) / 60;
    }
    return sum;
  }

  DemoScene scene{kSize};
};
ON_EVERY_DEVICE(BackgroundModel);

TEST_P(BackgroundModel, TellsObjectsFromTheirShadows) {
  Detector live = detector();
  const cv::Mat mask = mask_of(play(live, 0, 71, [&](int i) { return scene.shot(i).frame; }));
  EXPECT_GT(overlap(mask, scene.shot(70).labels, kObject), 0.9);
  EXPECT_GT(overlap(mask, scene.shot(70).labels, kShadow), 0.75);
}

TEST_P(BackgroundModel, FollowsAShakeWithARoll) {
  EXPECT_GT(overlap_through([](int i, cv::Mat& frame, cv::Mat& labels) {
              cv::Mat shake = cv::getRotationMatrix2D({160, 90}, 0.4 * std::sin(1.3 * i), 1);
              shake.at<double>(0, 2) += 4 * std::sin(2.1 * i);
              shake.at<double>(1, 2) += 4 * std::sin(0.9 * i);
              cv::warpAffine(frame, frame, shake, kSize, cv::INTER_LINEAR, cv::BORDER_REFLECT);
              cv::warpAffine(labels, labels, shake, kSize, cv::INTER_NEAREST, cv::BORDER_REFLECT);
            }),
            0.87);
}

TEST_P(BackgroundModel, FollowsStepsOfExposureAndWhiteBalance) {
  for (const cv::Scalar& gain : {cv::Scalar::all(1.25), cv::Scalar::all(0.6), cv::Scalar(0.85, 1, 1.15)}) {
    EXPECT_GT(overlap_through([&](int i, cv::Mat& frame, cv::Mat& /*labels*/) {
                cv::multiply(frame, i >= 53 ? gain : cv::Scalar::all(1), frame);
              }),
              0.88)
        << gain;
  }
}

TEST_P(BackgroundModel, WorksOnDimAndNoisyFrames) {
  EXPECT_GT(overlap_through([](int i, cv::Mat& frame, cv::Mat& /*labels*/) {
              frame = frame * 0.3 + random_image(kSize, CV_8UC3, i + 1) / 24;
            }),
            0.8);
}

TEST_P(BackgroundModel, NoiseAloneGivesNoObjectsAndIsNoCut) {
  const cv::Mat dim_wall(kSize, CV_8UC3, cv::Scalar::all(60));
  for (const cv::Mat& ground : {scene.ground(), dim_wall}) {
    Detector live = detector();
    for (int i = 0; i < 150; ++i) {
      cv::Mat noise(kSize, CV_16SC3);
      cv::RNG(i + 1).fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(10));
      cv::Mat frame;
      cv::add(ground, noise, frame, cv::noArray(), CV_8U);
      const Result result = live.process(bgr(frame));
      ASSERT_EQ(result.objects.size(), 0) << i;
      ASSERT_EQ(result.restarted, i == 0) << i;
    }
  }
}

TEST_P(BackgroundModel, AShadowThatCreepsForAnHourGivesNoObjects) {
  Detector live = detector();
  for (int second = 0; second < 3600; second += 2) {
    cv::Mat light(kSize, CV_32FC3, cv::Scalar::all(1));
    cv::fillConvexPoly(
        light,
        std::vector<cv::Point>{
            {0, 0}, {second * 300 * 64 / 3600, 0}, {(second * 300 * 64 / 3600) - 3000, 180 * 64}, {-3000, 180 * 64}},
        {0.55, 0.5, 0.45}, cv::LINE_8, 6);
    cv::blur(light, light, {3, 3});
    cv::Mat frame;
    cv::multiply(empty(second), light, frame, 1, CV_8U);
    ASSERT_THAT(live.process(bgr(frame), {.time_seconds = second}).objects, testing::IsEmpty()) << second;
  }
}

TEST_P(BackgroundModel, HoldsAStoppedObjectForTheHoldTimeAndNoLonger) {
  Detector live = settled({.hold_seconds = 8});
  const auto crate = [&](int i) { return with_crate(i); };
  EXPECT_GT(share_of(mask_of(play(live, 0, 190, crate))(kCrate)), 0.95);
  EXPECT_EQ(share_of(mask_of(play(live, 190, 225, crate)), kBackground), 1);
}

TEST_P(BackgroundModel, HoldsAStoppedShadow) {
  Detector live = settled();
  const Result result = play(live, 0, 500, [&](int i) {
    cv::Mat image = empty(i);
    image(kCrate) *= 0.55;
    return image;
  });
  EXPECT_GT(share_of(mask_of(result)(kCrate), kShadow), 0.8);
}

TEST_P(BackgroundModel, CountsTheHoldInVideoTimeAndAJumpAsOneFrame) {
  Detector live = settled({.hold_seconds = 20});
  const auto held_at = [&](double time) {
    return share_of(mask_of(live.process(bgr(with_crate(0)), {.time_seconds = time}))(kCrate)) > 0.9;
  };
  for (const double time : {0.0, 1.0, 5000.0, 5001.0, 3.0, 4.0, 9000.0}) EXPECT_TRUE(held_at(time)) << time;
  for (int second = 1; second < 12; ++second) EXPECT_TRUE(held_at(9000 + second));
  for (int second = 12; second < 20; ++second) held_at(9000 + second);
  EXPECT_FALSE(held_at(9020));
}

TEST_P(BackgroundModel, SeedingLeavesNoGhostOfSomeoneWhoStoodForMostOfTheTime) {
  Detector offline = detector();
  for (int i = 0; i < 200; ++i) offline.seed(bgr(i < 150 ? with_crate(i) : empty(i)));
  EXPECT_GT(share_of(mask_of(offline.process(bgr(with_crate(0))))(kCrate)), 0.95);
  EXPECT_EQ(share_of(mask_of(offline.process(bgr(empty(1)))), kBackground), 1);
}

TEST_P(BackgroundModel, SeedingIgnoresABlackFirstFrameAndWhatFollowsACut) {
  Detector offline = detector();
  offline.seed(bgr(cv::Mat::zeros(kSize, CV_8UC3)));
  cv::Mat elsewhere;
  cv::resize(random_image({20, 12}, CV_8UC3, 1), elsewhere, kSize);
  for (int i = 0; i < 40; ++i) offline.seed(bgr(i < 12 ? empty(i) : elsewhere));
  EXPECT_LT(cv::norm(mat_of(offline.background().view()), scene.ground(), cv::NORM_L1) / (3.0 * kSize.area()), 2.5);
}

TEST_P(BackgroundModel, HealsALiveGhostWithinASecondOrTwo) {
  Detector live = detector();
  play(live, 0, 60, [&](int i) { return with_crate(i); });
  EXPECT_THAT(play(live, 60, 100, [&](int i) { return empty(i); }).objects, testing::IsEmpty());
}

TEST_P(BackgroundModel, StartsAfreshAfterACutButNotAfterAFlash) {
  Detector live = settled();
  for (int i = 0; i < 2; ++i) EXPECT_FALSE(live.process(bgr(random_image(kSize, CV_8UC3, i + 1))).restarted);
  EXPECT_GT(share_of(mask_of(play(live, 0, 12, [&](int i) { return with_crate(i); }))(kCrate)), 0.95);
  int restarts = 0;
  for (int i = 0; i < 30; ++i) {
    cv::Mat turned;
    cv::flip(empty(i), turned, 0);
    const Result result = live.process(bgr(turned));
    restarts += static_cast<int>(result.restarted);
    EXPECT_THAT(result.objects, testing::IsEmpty()) << i;
  }
  EXPECT_EQ(restarts, 1);
}

TEST_P(BackgroundModel, KeepsAWalkerSixPixelsTallBesideABusThatFillsHalfTheFrame) {
  Detector live = settled();
  const cv::Rect bus(0, 0, 160, 180);
  for (int i = 0; i < 30; ++i) {
    cv::Mat image = with_crate(i, bus);
    const cv::Rect walker(220 + i, 100, 3, 6);
    image(walker) = cv::Scalar(40, 40, 170);
    const cv::Mat mask = mask_of(live.process(bgr(image)));
    EXPECT_GT(share_of(mask(bus)), 0.9) << i;
    EXPECT_GT(share_of(mask(walker)), 0.6) << i;
  }
}

TEST_P(BackgroundModel, DoesNotTakeASlowThinWalkerForAGhost) {
  Detector live = detector({.fps = 10});
  play(live, 0, 4, [&](int i) { return empty(i); });
  for (int i = 0; i < 60; ++i) {
    cv::Mat image = empty(4 + i);
    const cv::Rect walker(100 + i, 100, 3, 8);
    image(walker) = cv::Scalar(80, 48, 48);
    EXPECT_GT(share_of(mask_of(live.process(bgr(image)))(walker)), 0.6) << i;
  }
}

TEST_P(BackgroundModel, FindsAWalkerSixteenPixelsTallAt1080pAndPlacesItsEdgesExactly) {
  const DemoScene large({1920, 1080});
  Detector live = detector();
  play(live, 0, 6, [&](int i) { return large.shot(-i).frame; });
  cv::Mat image = large.shot(-7).frame;
  const cv::Rect walker(901, 603, 7, 16);
  image(walker) = cv::Scalar(50, 40, 150);
  const Result result = live.process(bgr(image));
  EXPECT_EQ(result.scale, 2);
  ASSERT_EQ(result.objects.size(), 1);
  EXPECT_EQ(result.objects[0].box, (Box{901, 603, 7, 16}));
}

}  // namespace
}  // namespace shadowcut
