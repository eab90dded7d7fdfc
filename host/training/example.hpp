#pragma once

#include <opencv2/core/mat.hpp>

#include "host/detector/even_sample.hpp"
#include "host/detector/task.hpp"
#include "shadowcut/training.hpp"

namespace shadowcut {

/// A labelled frame at the working scale, with all that the classifier would see of it.
struct Example {
  /// RGBA. The background's alpha is each pixel's noise.
  cv::Mat frame, background;
  cv::Mat labels;
  /// Empty on raw video.
  cv::Mat foreground;
};

/// Examples by number, made on demand, from any thread.
struct Examples {
  int count = 0;
  std::function<Example(int)> at;

  static Examples of(const std::vector<Example>& list) {
    return {static_cast<int>(list.size()), [&list](int i) { return list[i]; }};
  }
};

/// Offers a frame, whose result holds its working images, to a sample of about `most_bytes`.
void offer_example(EvenSample<Example>& sample, std::size_t most_bytes, Protocol protocol, const cv::Mat& labels,
                   const Result& result);

/// An even spread of a scene's labelled frames, as the detector sees them. `note` says how the labels were read.
std::vector<Example> examples_of(const Scene& scene, const EvaluateOptions& options, std::size_t most_bytes,
                                 std::string* note = nullptr);

class Loans;
class Pipeline;
Task task_for(const Example& example, Loans& loans);

/// The examples of each scene, under the options' protocol, of about `most_bytes` in all.
std::vector<std::vector<Example>> scene_examples(const std::vector<Scene>& scenes, const TrainOptions& options,
                                                 std::size_t most_bytes = std::size_t{800} << 20);

/// Throws FileError unless the labels mark objects, and if asked shadows too.
void check_classes(const std::vector<std::vector<Example>>& examples, const std::vector<Scene>& scenes,
                   bool needs_shadows);

/// The example's frame, with the motion flags that the detector gives it.
cv::Mat with_motion(Pipeline& pipeline, const Example& example);

}  // namespace shadowcut
