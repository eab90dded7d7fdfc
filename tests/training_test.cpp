#include <nlohmann/json.hpp>

#include "host/training/tuning.hpp"
#include "host/training/variation.hpp"
#include "tests/support/program.hpp"

namespace shadowcut {
namespace {

/// Inside a ball or not: no linear classifier can tell.
Samples ball_samples(int count, int seed) {
  cv::RNG random(seed);
  Samples samples{5, {}, {}};
  for (int i = 0; i < count; ++i) {
    double radius_squared = 0;
    for (int k = 0; k < samples.features; ++k)
      radius_squared += squared(samples.rows.emplace_back(static_cast<float>(random.gaussian(1))));
    samples.targets.push_back(radius_squared < 4.35 ? 1 : -1);
  }
  return samples;
}

Elm random_elm(Samples& samples, int hidden) {
  Moments moments;
  moments.add(samples);
  Elm elm = moments.random_elm(hidden, random_for(1, 0));
  standardise(samples, elm);
  return elm;
}

/// The hidden values in double precision, and a column of ones.
cv::Mat_<double> design_of(const Elm& elm, const Samples& samples) {
  cv::Mat_<double> design = cv::Mat::ones(samples.size(), elm.hidden + 1, CV_64F);
  for (int i = 0; i < samples.size(); ++i) {
    for (int unit = 0; unit < elm.hidden; ++unit) {
      double sum = elm.bias[unit];
      for (int k = 0; k < elm.inputs; ++k)
        sum += 1.0 * elm.weights[unit * elm.inputs + k] * samples.rows[i * elm.inputs + k];
      design(i, unit) = std::max(sum, 0.0);
    }
  }
  return design;
}

class Fitting : public OnDevice {};
ON_EVERY_KERNEL_BUILD(Fitting);

TEST_P(Fitting, TheSolverMatchesASingularValueDecomposition) {
  Samples samples = ball_samples(700, 1);
  const Elm elm = random_elm(samples, 37);
  const auto device = open();
  const auto algebra = algebra_for(*device);
  NormalEquations equations(*device, *algebra, elm);
  equations.add(samples);
  equations.add(samples);
  const std::vector<float> prior(38, 0.25F);
  constexpr double kRidge = 4;
  const std::vector<float> output = equations.solve(kRidge, prior);

  // The ridge, as extra rows of a plain least-squares problem.
  const cv::Mat design = design_of(elm, samples);
  const cv::Mat_<double> targets(cv::Mat(samples.targets));
  cv::Mat expected;
  cv::solve(stacked({design, design, cv::Mat::eye(38, 38, CV_64F) * std::sqrt(kRidge)}),
            stacked({targets, targets, cv::Mat_<double>(cv::Mat(prior)) * std::sqrt(kRidge)}), expected,
            cv::DECOMP_SVD);
  EXPECT_LT(cv::norm(cv::Mat_<double>(cv::Mat(output)), expected, cv::NORM_INF), 1e-5);
  EXPECT_NEAR(equations.squared_error(output), 2 * cv::norm(design * expected, targets, cv::NORM_L2SQR), 1e-2);
}

TEST_P(Fitting, ASingularProblemIsAnError) {
  Samples samples = ball_samples(3, 1);
  const auto device = open();
  const auto algebra = algebra_for(*device);
  EXPECT_THAT([&] { std::ignore = NormalEquations(*device, *algebra, random_elm(samples, 8)).solve(0); },
              throws_with<Error>("singular"));
}

TEST_P(Fitting, TuningLearnsWhatNoLineCan) {
  const auto device = open();
  const auto algebra = algebra_for(*device);
  Samples samples = ball_samples(4096, 3);
  Elm elm = random_elm(samples, 16);
  std::ranges::fill(elm.output, -0.1F);
  ElmNetwork network(*device, *algebra, elm);
  network.tune(samples, 60, 0.05F, random_for(2, 0));
  elm = network.elm();
  const cv::Mat margins =
      (design_of(elm, samples) * cv::Mat_<double>(cv::Mat(elm.output))).mul(cv::Mat_<double>(cv::Mat(samples.targets)));
  EXPECT_GT(cv::countNonZero(margins > 0), 0.92 * 4096);
}

TEST(Variation, MovesAShadowOverOtherGroundsAndKeepsItAShadow) {
  cv::Mat background(8, 40, CV_8UC4, cv::Scalar(100, 100, 100, 7));
  background.colRange(20, 40) = cv::Scalar(100, 40, 40, 7);
  Example example{background.clone(), background, cv::Mat::zeros(8, 40, CV_8U), {}};
  example.frame.col(5) = cv::Scalar::all(50);
  example.labels.col(5) = kLabelShadow;
  int on_red = 0;
  for (int i = 0; i < 200; ++i) {
    const Example other = varied(example, random_for(1, i));
    const int x = other.labels.data[5] == kLabelShadow ? 5 : 34;
    const auto ground = other.background.at<cv::Vec4b>(0, x);
    EXPECT_EQ(other.labels.data[x], kLabelShadow);
    EXPECT_NEAR(1.0 * other.frame.at<cv::Vec4b>(0, x)[0] / ground[0], 0.5, 0.03);
    EXPECT_EQ(ground[3], 7);
    on_red += static_cast<int>(ground[0] > 1.6 * ground[1]);
  }
  EXPECT_GT(on_red, 5);
  EXPECT_EQ(example.frame.at<cv::Vec4b>(0, 5), cv::Vec4b::all(50));
}

class Training : public Program {
 protected:
  void SetUp() override {
    write_clip();
    run("mkdir yard && mv clean.mkv yard/input.mkv && mv labels.mkv yard/groundtruth.mkv");
  }

  [[nodiscard]] double score(const std::string& arguments, const char* measure) const {
    return nlohmann::json::parse(run("shadowcut evaluate yard --json - " + arguments))["mean"][measure];
  }
};

TEST_F(Training, EachMethodLearnsTheFirstHalfAndScoresOnTheSecond) {
  for (const std::string method : {"paper", "cascade", "cascade --hidden 64"}) {
    run("shadowcut train yard --protocol given --frames 1:25 --out m.model --method " + method);
    EXPECT_GT(score("--protocol given --frames 26:50 --model m.model", "average"), 0.93) << method;
  }
}

TEST_F(Training, TakesAFewMasksOfObjectsOnlyAndSaysHowItReadThem) {
  run("mv yard/groundtruth.mkv all.mkv && mkdir yard/groundtruth && for n in 9 18 27 36 45; do ffmpeg -i all.mkv "
      "-vf \"select=eq(n\\,$n-1),lut=c0='eq(val,255)'\" -frames:v 1 \"yard/groundtruth/cam2 frame $n.png\"; done && "
      "ffmpeg -f lavfi -i color=white:320x180 -vf format=gray,drawbox=0:0:100:180:black:fill -frames:v 1 yard/ROI.bmp");
  const std::vector<cv::Mat> masks = read_masks("all.mkv");
  int objects = 0;
  for (const int n : {9, 18, 27, 36, 45}) objects += cv::countNonZero(masks[n - 1].colRange(100, 320) == kObject);
  const std::string log = run("shadowcut train yard --out m.model");
  EXPECT_THAT(log, testing::HasSubstr("yard: 5 labelled frames (9, 18, 27, 36, 45), read as 0 background, 1 object; " +
                                      std::to_string(objects) + " object, 0 shadow and " +
                                      std::to_string(5 * 220 * 180 - objects) + " background pixels"));
  EXPECT_THAT(log, testing::ContainsRegex("F on 5 held-out frames: [.0-9]+ before, [.0-9]+ after"));
  EXPECT_THAT(run("shadowcut train yard --frames 27:27 --out one.model"),
              testing::HasSubstr("the result is unchecked"));
  run("rm -r yard/groundtruth yard/ROI.bmp && mv all.mkv yard/groundtruth.mkv");
  EXPECT_GT(score("--model m.model", "f_measure"), 0.9);
}

TEST_F(Training, SaysWhenTheStartingModelIsTheBetterOne) {
  EXPECT_THAT(run("shadowcut train yard --hidden 1 --samples 2000 --out m.model"),
              testing::HasSubstr("the starting model is the better one"));
}

TEST_F(Training, IsRepeatableFromItsSeedAndRecordsItsSettings) {
  const std::string command =
      "shadowcut train yard --device cpu --method paper --hidden 40 --samples 5000 --frames 5:40";
  run(command + " --seed 7 --out a.model && " + command + " --seed 7 --threads 1 --out b.model && " + command +
      " --seed 8 --out c.model");
  EXPECT_EQ(read_file(folder / "a.model"), read_file(folder / "b.model"));
  EXPECT_NE(Model::load(folder / "a.model").data().stages[0].weights,
            Model::load(folder / "c.model").data().stages[0].weights);
  const auto settings = nlohmann::json::parse(Model::load(folder / "a.model").settings());
  EXPECT_EQ(settings["training"]["seed"], 7);
  EXPECT_EQ(settings["training"]["samples"], 5000);
  EXPECT_EQ(settings["training"]["last_frame"], 40);
  EXPECT_EQ(settings["stages"][0]["hidden"], 40);
  EXPECT_EQ(settings["scenes"][0], "yard");
}

TEST_F(Training, TheGeneralRecipeIsRepeatableAndFindsTheObjects) {
  const std::string command = "shadowcut train yard --device cpu --general --samples 40000 --out ";
  run(command + "a.model && " + command + "b.model --threads 1");
  EXPECT_EQ(read_file(folder / "a.model"), read_file(folder / "b.model"));
  EXPECT_GT(score("--model a.model", "f_measure"), 0.85);
}

TEST_F(Training, RefusesLabelsOfOneClassAndWritesNothing) {
  const auto relabel = [&](const std::string& expression) {
    run("ffmpeg -y -i all.mkv -vf \"lut=c0='" + expression + "'\" -c:v ffv1 yard/groundtruth.mkv");
  };
  run("cp yard/groundtruth.mkv all.mkv");
  relabel("255*eq(val,255)");
  expect_failure("shadowcut train yard --method paper --out m.model", 1, "mark no shadow");
  expect_failure("shadowcut train yard --protocol given --out m.model", 1, "mark no shadow");
  relabel("0");
  expect_failure("shadowcut train yard --out m.model", 1, "mark no moving object");
  relabel("255");
  for (const std::string method : {"cascade", "fcn"})
    expect_failure("shadowcut train yard --out m.model --method " + method, 1, "mark no background or shadow");
  EXPECT_EQ(run("ls"), "all.mkv\nyard\n");
}

TEST_F(Training, RefusesNumbersPastItsLimitsAndAFileThatIsNoModel) {
  expect_failure("shadowcut train yard --hidden 100000 --out m.model", 2, "limit of 4096");
  expect_failure("shadowcut train yard --samples 99999999999 --out m.model", 2, "limit");
  expect_failure("shadowcut train yard --out yard/input.mkv", 1, "is not a model");
  expect_failure("shadowcut train yard --out yard/input.mkv --overwrite", 1, "is also an input");
  expect_failure("shadowcut train yard --samples 1e5 --out m.model", 2, "Failed parsing 1e5");
  expect_failure("shadowcut train yard --method fcn --rate 0 --out m.model", 2, "not positive");
}

}  // namespace
}  // namespace shadowcut
