#include "host/evaluation/device_check.hpp"

#include <cblas.h>
#include <fmt/core.h>
#include <tbb/version.h>

#include <opencv2/imgproc.hpp>

#include "host/demo/demo_scene.hpp"
#include "host/opencv/mats.hpp"
#include "host/training/elm_fit.hpp"

namespace shadowcut {
namespace {

enum class Measure { largest, mean, share };

struct Trace {
  std::string stage;
  Measure measure;
  double limit;
  std::vector<float> values;
};

void append(std::vector<float>& values, const cv::Mat& image) {
  const std::vector<float> more = image.clone().reshape(1, 1);
  values.insert(values.end(), more.begin(), more.end());
}

/// The first frames of a clip that shakes and changes its exposure, at half size.
void trace_detection(Engine& engine, const DemoScene& scene, std::vector<Trace>& traces) {
  std::array<Trace, 5> parts{{{"convert", Measure::largest, 1, {}},
                              {"align and subtract", Measure::mean, 0.1, {}},
                              {"scores", Measure::mean, 0.1, {}},
                              {"mask", Measure::share, 0.0005, {}},
                              {"learn", Measure::mean, 0.1, {}}}};
  for (int i = 0; i < 8; ++i) engine.seed(view_of(scene.shot(12 * i).frame, PixelFormat::bgr), 0);
  for (int i = 0; i < 10; ++i) {
    cv::Mat frame;
    cv::warpAffine(scene.shot(60 + i).frame * (i < 5 ? 1 : 0.8), frame,
                   cv::Matx23d(1, 0, 2 * (i % 3), 0, 1, 3 * (i % 2)), scene.ground().size(), cv::INTER_LINEAR,
                   cv::BORDER_REFLECT);
    const Submission submission{view_of(frame, PixelFormat::bgr), {.scores = true, .working_images = true}};
    const Result result = engine.process({&submission, 1}).front();
    const auto colours = [](const Image& image) {
      return cv::Mat(mat_of(image.view()) & cv::Scalar(255, 255, 255, 0));
    };
    append(parts[0].values, colours(result.working_frame));
    append(parts[1].values, colours(result.working_background));
    append(parts[2].values, mat_of(result.scores.view()));
    append(parts[3].values, mat_of(result.mask.view()));
  }
  append(parts[4].values, mat_of(engine.background(0).view()));
  traces.insert(traces.end(), parts.begin(), parts.end());
}

void trace_training(Pipeline& pipeline, const DemoScene& scene, std::vector<Trace>& traces) {
  const DemoScene::Shot shot = scene.shot(70);
  Example example{{}, {}, shot.labels, shot.labels};
  cv::cvtColor(shot.frame, example.frame, cv::COLOR_BGR2RGBA);
  cv::cvtColor(scene.ground(), example.background, cv::COLOR_BGR2RGBA);
  Samples samples;
  for (const std::size_t stage : {1, 0}) {
    const PixelFeatures features = features_of(pipeline, example, stage);
    samples = {features.count, {}, {}};
    for (const auto& [packed, at] : features.pixels) {
      for (int k = 0; k < features.count; ++k) samples.rows.push_back(features.at(packed, k));
      samples.targets.push_back(shot.labels.at<std::uint8_t>(at) == kObject ? 1 : -1);
    }
    traces.push_back(
        {stage == 0 ? "features" : "inference and context", Measure::mean, stage == 0 ? 0.0002 : 0.002, samples.rows});
  }
  Moments moments;
  moments.add(samples);
  const Elm elm = moments.random_elm(64, random_for(1, 0));
  standardise(samples, elm);
  const std::unique_ptr<Algebra> algebra = algebra_for(pipeline.device());
  NormalEquations equations(pipeline.device(), *algebra, elm);
  equations.add(samples);
  traces.push_back({"Gram matrix and solve", Measure::largest, 0.002, equations.solve(0.01 * equations.count())});
}

std::vector<Trace> trace(std::unique_ptr<Device> device) {
  const DemoScene scene({642, 482});
  Options options;
  options.scale = 2;
  Engine engine(std::move(device), std::make_shared<Workers>(1), options);
  std::vector<Trace> traces;
  trace_detection(engine, scene, traces);
  trace_training(engine.pipeline(), scene, traces);
  return traces;
}

double difference(const Trace& a, const Trace& b) {
  if (a.values.size() != b.values.size() || !cv::checkRange(a.values)) return std::numeric_limits<double>::infinity();
  if (a.measure == Measure::largest) return cv::norm(a.values, b.values, cv::NORM_INF);
  const double total = a.measure == Measure::mean ? cv::norm(a.values, b.values, cv::NORM_L1)
                                                  : cv::countNonZero(cv::Mat(a.values) != cv::Mat(b.values));
  return total / static_cast<double>(a.values.size());
}

}  // namespace

std::vector<StageCheck> compare_with_cpu(std::unique_ptr<Device> device) {
  const std::vector<Trace> tested = trace(std::move(device));
  const std::vector<Trace> expected = trace(open_device("cpu", std::make_shared<Workers>(0)));
  std::vector<StageCheck> checks;
  for (std::size_t i = 0; i < tested.size(); ++i)
    checks.push_back({tested[i].stage, difference(tested[i], expected[i]), tested[i].limit});
  return checks;
}

std::vector<StageCheck> check_device(const std::string& device) {
  return compare_with_cpu(open_device(device, std::make_shared<Workers>(0)));
}

std::vector<std::string> describe_libraries() {
  return {fmt::format("OpenCV {}", cv::getVersionString()), fmt::format("oneTBB {}", TBB_runtime_version()),
          openblas_get_config()};
}

}  // namespace shadowcut
