// SEEDS and inference for `convnet`. Linking OpenCV's ximgproc costs a tenth of a second at each start, so this is a
// module that is loaded on demand.
#include <opencv2/imgproc.hpp>
#include <opencv2/ximgproc/seeds.hpp>

#include "host/networks/convnet.hpp"
#include "host/networks/network.hpp"
#include "kernels/cpu/blas.hpp"

namespace shadowcut {
namespace {

class SuperpixelNetwork final : public Network {
 public:
  SuperpixelNetwork(Device& device, const ModelData& model)
      : device_(&device),
        algebra_(algebra_for(device)),
        shape_(model.convnet),
        network_(device, *algebra_, shape_, model.layers) {}

  void score(const Motion& motion, std::span<const ActiveTile> tiles, float* scores) override {
    const FrameJob& job = motion.host_jobs[tiles[0].job];
    const cv::Mat frame = on_host(job.frame, job.grid);
    shadowcut_segment(&frame, &superpixels_);
    const std::vector<float> found =
        classify(frame, on_host(job.reference, job.grid), superpixels_.boxes, job.foreground.data != nullptr);
    std::vector<float> packed;
    for (const ActiveTile& tile : tiles) {
      for (const int segment : std::span(tile.segments).first(tile.segment_count)) {
        const int* row = superpixels_.labels.ptr<int>(tile.y + segment / 2);
        for (int i = 0; i < kSegment; ++i)
          packed.push_back(found[row[std::min(tile.x + segment % 2 * kSegment + i, frame.cols - 1)]]);
      }
    }
    device_->copy_bytes(scores + static_cast<std::ptrdiff_t>(tiles[0].first_segment) * kSegment, packed.data(),
                        packed.size() * sizeof(float));
    device_->finish();
  }

 private:
  cv::Mat on_host(const Pixel* plane, Grid grid) {
    cv::Mat image(grid.height, grid.width, CV_8UC4);
    device_->copy(image.data, image.step, plane, grid.pitch() * sizeof(Pixel), image.step, grid.height);
    device_->finish();
    return image;
  }

  /// A score for each superpixel. In a given foreground "neither" is no answer.
  std::vector<float> classify(const cv::Mat& frame, const cv::Mat& background, const std::vector<cv::Rect>& boxes,
                              bool given) {
    constexpr std::size_t kBatch = 64;
    std::vector<float> scores(boxes.size());
    for (std::size_t next = 0; next < boxes.size();) {
      std::vector<std::size_t> batch;
      std::vector<float> patches;
      for (; next < boxes.size() && batch.size() < kBatch; ++next) {
        if (boxes[next].empty()) continue;
        batch.push_back(next);
        append_patch(patches, shape_, frame, background, boxes[next]);
      }
      if (batch.empty()) break;
      std::vector<float> chances = network_.forward(patches);
      softmax(chances);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const float* chance = &chances[i * kPatchClasses];
        scores[batch[i]] = 2 * chance[kObjectPatch] /
                               (given ? chance[kObjectPatch] + shape_.shadow_rarity * chance[kShadowPatch] : 1) -
                           1;
      }
    }
    return scores;
  }

  Device* device_;
  std::unique_ptr<Algebra> algebra_;
  ConvnetShape shape_;
  Convnet network_;
  Superpixels superpixels_;
};

}  // namespace
}  // namespace shadowcut

void shadowcut_segment(const cv::Mat* frame, shadowcut::Superpixels* superpixels) {
  using shadowcut::round_up;
  constexpr int kSidePx = 12;
  constexpr int kLevels = 3;
  // SEEDS overruns its arrays on images that are tiny or very narrow, so it gets whole superpixels, and enough.
  const int least = std::max(4 * kSidePx, std::max(frame->cols, frame->rows) / 4);
  const cv::Size padded(round_up(std::max(frame->cols, least), kSidePx),
                        round_up(std::max(frame->rows, least), kSidePx));
  cv::Mat image;
  cv::cvtColor(*frame, image, cv::COLOR_RGB2Lab);
  cv::copyMakeBorder(image, image, 0, padded.height - frame->rows, 0, padded.width - frame->cols, cv::BORDER_REPLICATE);
  if (superpixels->labels.size() != frame->size()) {
    superpixels->segmenter = cv::ximgproc::createSuperpixelSEEDS(padded.width, padded.height, 3,
                                                                 padded.area() / (kSidePx * kSidePx), kLevels, 2, 10);
  }
  const auto seeds = superpixels->segmenter.dynamicCast<cv::ximgproc::SuperpixelSEEDS>();
  seeds->iterate(image);
  seeds->getLabels(image);
  superpixels->labels = image(cv::Rect({}, frame->size())).clone();

  std::vector<bool> moves(seeds->getNumberOfSuperpixels());
  superpixels->boxes.assign(moves.size(), {});
  for (int y = 0; y < frame->rows; ++y) {
    for (int x = 0; x < frame->cols; ++x) {
      const int label = superpixels->labels.at<int>(y, x);
      superpixels->boxes[label] |= cv::Rect(x, y, 1, 1);
      if (shadowcut::is_moving(frame->ptr<shadowcut::Pixel>(y)[x])) moves[label] = true;
    }
  }
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (!moves[i]) superpixels->boxes[i] = {};
  }
}

void shadowcut_open_convnet(shadowcut::Device* device, const shadowcut::ModelData* model,
                            std::unique_ptr<shadowcut::Network>* network) {
  *network = std::make_unique<shadowcut::SuperpixelNetwork>(*device, *model);
}
