#include <nlohmann/json.hpp>

#include "host/training/tuning.hpp"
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
  EXPECT_EQ(run("ls"), "all.mkv\nyard\n");
}

TEST_F(Training, RefusesNumbersPastItsLimitsAndAFileThatIsNoModel) {
  expect_failure("shadowcut train yard --hidden 100000 --out m.model", 2, "limit of 4096");
  expect_failure("shadowcut train yard --samples 99999999999 --out m.model", 2, "limit");
  expect_failure("shadowcut train yard --out yard/input.mkv", 1, "is not a model");
}

}  // namespace
}  // namespace shadowcut
