#include <nlohmann/json.hpp>

#include "host/training/descent.hpp"
#include "host/training/fcn_network.hpp"
#include "tests/support/program.hpp"

namespace shadowcut {
namespace {

Model drawn_model(ModelData model, double gain) {
  draw_weights(model.layers, gain, cv::RNG(1));
  for (LayerWeights& layer : model.layers) cv::RNG(2).fill(layer.bias, cv::RNG::NORMAL, 0, 0.1);
  return Model(std::make_shared<const ModelData>(std::move(model)));
}

class Fcn : public OnDevice {};
ON_EVERY_KERNEL_BUILD(Fcn);

TEST_P(Fcn, GivesTheSameScoresRoundMovingTilesAsOnTheWholeFrame) {
  const Model model = drawn_model({.method = "fcn", .layers = fcn_layers()}, 0.9);
  const auto running = engine({.model = model});
  const auto cpu = open_device("cpu", std::make_shared<Workers>(1));
  const auto algebra = algebra_for(*cpu);
  for (const auto& [size, share] :
       {std::pair(cv::Size(70, 45), 1.0), {{333, 250}, 0.00008}, {{1, 1}, 1.0}, {{9, 130}, 0.01}}) {
    const Example example{random_image(size, CV_8UC4, 1),
                          random_image(size, CV_8UC4, 2),
                          {},
                          random_image(size, CV_32F, 3) < 256 * share};
    ASSERT_GT(cv::countNonZero(example.foreground), 0);
    cv::Mat inputs(size, CV_32FC(kFcnInputs));
    write_fcn_inputs(with_motion(running->pipeline(), example), example.background, true, inputs.ptr<float>());
    cv::copyMakeBorder(inputs, inputs, 0, -size.height & 7, 0, -size.width & 7, cv::BORDER_CONSTANT);
    const std::vector<float> logits = FcnNetwork(*cpu, *algebra, model.data().layers, false)
                                          .forward(inputs.reshape(1, 1), {1, inputs.rows, inputs.cols, kFcnInputs});

    Pipeline& pipeline = running->pipeline();
    Loans loans(pipeline.device(), pipeline.pool());
    Task task = task_for(example, loans);
    const Motion motion = pipeline.motion().find_motion({&task, 1});
    const std::vector<float> scores =
        download(pipeline.device(), pipeline.classifier().score(motion, pipeline.clock()), motion.packed_pixels());
    for (const ActiveTile& tile : motion.host_tiles) {
      for (int i = 0; i < tile.segment_count * kSegment; ++i) {
        const cv::Point at(tile.x + tile.segments[i / kSegment] % 2 * kSegment + i % kSegment,
                           tile.y + tile.segments[i / kSegment] / 2);
        if (at.x >= size.width) continue;
        const double half = std::clamp(logits[at.y * inputs.cols + at.x] / 2.0, -3.0, 3.0);
        ASSERT_NEAR(scores[tile.first_segment * kSegment + i], half * (27 + half * half) / (27 + 9 * half * half), 1e-4)
            << at << size;
      }
    }
  }
}

class ConvnetModel : public OnDevice {};
ON_EVERY_DEVICE(ConvnetModel);

TEST_P(ConvnetModel, SplitsAGivenForegroundOfAnySize) {
  const ConvnetShape shape{20};
  Detector given =
      detector({.model = drawn_model({.method = "convnet", .layers = convnet_layers(shape), .convnet = shape}, 0.5)});
  for (const cv::Size size : {cv::Size(1, 1), {1, 300}, {500, 2}, {33, 17}, {97, 131}, {161, 60}}) {
    const cv::Mat foreground = random_image(size, CV_8U, 3) < 250;
    const Result result =
        given.classify(bgr(random_image(size, CV_8UC3, 1)), bgr(random_image(size, CV_8UC3, 2)), grey(foreground));
    EXPECT_EQ(differing(mask_of(result) != 0, foreground), 0) << size;
  }
}

class NetworkTraining : public Program {
 protected:
  void SetUp() override {
    write_clip({192, 108});
    run("mkdir yard && mv clean.mkv yard/input.mkv && mv labels.mkv yard/groundtruth.mkv");
  }

  [[nodiscard]] double average(const std::string& model) const {
    return nlohmann::json::parse(
        run("shadowcut evaluate yard --json - --protocol given --frames 36:50 --model " + model))["mean"]["average"];
  }

  std::string train = "shadowcut train yard --protocol given --frames 1:35 ";
};

TEST_F(NetworkTraining, ConvnetLearnsAndShowsItsProgress) {
  EXPECT_THAT(run(train + "--method convnet --patch 20 --samples 12000 --rate 0.0005 --out m.model"),
              testing::HasSubstr("step 375 of 375: loss"));
  EXPECT_GT(average("m.model"), 0.75);
}

TEST_F(NetworkTraining, FcnLearnsOneCameraFromTheBuiltInWeights) {
  run(train + "--method fcn --samples 200 --out m.model");
  EXPECT_GT(average("m.model"), std::max(average("fcn"), 0.9));
}

TEST_F(NetworkTraining, IsRepeatableFromItsSeed) {
  for (const std::string method : {"convnet --patch 20 --no-background --samples 320", "fcn --samples 20"}) {
    const std::string command = train + "--device cpu --method " + method;
    for (const char* rest : {" --out a.model", " --threads 1 --out b.model", " --seed 2 --out c.model"})
      run(command + rest);
    EXPECT_TRUE(read_file(folder / "a.model") == read_file(folder / "b.model")) << method;
    EXPECT_FALSE(Model::load(folder / "a.model").data().layers[0].weights ==
                 Model::load(folder / "c.model").data().layers[0].weights)
        << method;
  }
}

TEST_F(NetworkTraining, ALossThatDivergesIsAnErrorAndNoModel) {
  expect_failure(train + "--method convnet --patch 20 --rate 10 --out m.model", 1, "diverged");
  expect_failure(train + "--method fcn --rate 10 --out m.model", 1, "diverged");
  expect_failure(train + "--method convnet --patch 21 --out m.model", 2, "20, 32 or 48");
  EXPECT_EQ(run("ls"), "yard\n");
}

TEST_F(NetworkTraining, StoppingBeforeAnyStepGivesNoModel) {
  const TrainOptions options{.method = "fcn", .samples = 20, .should_stop = [] { return true; }};
  EXPECT_THAT([&] { shadowcut::train(find_scenes(folder / "yard"), options); }, throws_with<Error>("no model"));
}

TEST_F(NetworkTraining, CtrlCSavesTheBestWeightsSoFar) {
  const Outcome outcome =
      shell("set -m; " + train +
            "--method convnet --patch 20 --samples 40000 --out m.model > log &\n"
            "until grep -qs '^step' log || ! kill -0 $!; do sleep 0.05; done; kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("interrupted"));
  EXPECT_THAT(read_file(folder / "log"), testing::HasSubstr("keeping the weights of step"));
  EXPECT_EQ(nlohmann::json::parse(Model::load(folder / "m.model").settings())["training"]["interrupted"], true);
}

}  // namespace
}  // namespace shadowcut
