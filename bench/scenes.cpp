#include <opencv2/imgproc.hpp>
#include <opencv2/video/background_segm.hpp>

#include "bench/parts.hpp"
#include "host/opencv/mats.hpp"

namespace shadowcut::bench {
namespace {

/// The F-measure of a subtractor that is handed each frame as BGR, and the seconds that it took over them.
std::pair<double, double> run(const Scene& scene, const std::function<cv::Mat(const cv::Mat&)>& subtract, bool median) {
  double seconds = 0;
  cv::Mat bgr;
  cv::Mat mask;
  EvaluateOptions options;
  options.subtractor = [&](const ImageView& frame) {
    cv::cvtColor(mat_of(frame), bgr, cv::COLOR_RGBA2BGR);
    seconds += seconds_of([&] { mask = subtract(bgr); });
    if (median) cv::medianBlur(mask, mask, 5);
    return view_of(mask, PixelFormat::grey);
  };
  const double f_measure = evaluate(scene, options).counts.f_measure().value_or(0);
  return {f_measure, seconds};
}

std::pair<double, double> run_peer(const Scene& scene, const cv::Ptr<cv::BackgroundSubtractor>& peer) {
  cv::Mat mask;
  return run(
      scene,
      [&](const cv::Mat& frame) {
        peer->apply(frame, mask);
        return mask;
      },
      true);
}

}  // namespace

Table score_scenes(const std::vector<Scene>& scenes, const Settings& settings) {
  Table table{
      "scenes",
      "Labelled scenes: the object F-measure, and seconds spent subtracting. MOG2 and KNN get an untimed 5x5 median",
      {{"scene", "scene"},
       {"f_measure", "F", 3},
       {"f_measure_live", "F live", 3},
       {"f_measure_mog2", "F MOG2", 3},
       {"f_measure_knn", "F KNN", 3},
       {"seconds_live", "s live", 2},
       {"seconds_mog2", "s MOG2", 2},
       {"seconds_knn", "s KNN", 2}},
      {}};
  std::array<double, 7> totals{};
  for (const Scene& scene : scenes) {
    EvaluateOptions options;
    options.detector = settings.detector;
    Detector detector(settings.detector);
    Result result;
    const auto live = run(
        scene,
        [&](const cv::Mat& frame) {
          return mat_of((result = detector.process(view_of(frame, PixelFormat::bgr))).mask.view());
        },
        false);
    const auto mog2 = run_peer(scene, cv::createBackgroundSubtractorMOG2());
    const auto knn = run_peer(scene, cv::createBackgroundSubtractorKNN());
    const std::array values{evaluate(scene, options).counts.f_measure().value_or(0),
                            live.first,
                            mog2.first,
                            knn.first,
                            live.second,
                            mog2.second,
                            knn.second};
    table.rows.push_back({scene.name});
    table.rows.back().insert(table.rows.back().end(), values.begin(), values.end());
    for (std::size_t i = 0; i < values.size(); ++i)
      totals[i] += values[i] / (i < 4 ? static_cast<double>(scenes.size()) : 1);
  }
  table.rows.push_back({"mean F, summed seconds"});
  table.rows.back().insert(table.rows.back().end(), totals.begin(), totals.end());
  return table;
}

}  // namespace shadowcut::bench
