#include "host/evaluation/details.hpp"

#include <opencv2/imgproc.hpp>

#include "host/evaluation/data_url.hpp"

namespace shadowcut {
namespace {

constexpr std::size_t kMostStretches = 512;
constexpr std::size_t kWorstShown = 3;
constexpr std::size_t kTypicalShown = 2;
constexpr std::size_t kSpreadFrames = 32;
/// Neighbouring frames would show the same mistake.
constexpr std::int64_t kWorstFramesApart = 25;
constexpr int kPictureSidePx = 640;

std::int64_t wrong_pixels(const Counts& counts) { return counts.false_positives + counts.false_negatives; }

cv::Mat reduced(const cv::Mat& image, cv::Size full, cv::InterpolationFlags method) {
  const double factor = std::min(1.0, static_cast<double>(kPictureSidePx) / std::max(full.width, full.height));
  cv::Mat small;
  cv::resize(image, small, {cvCeil(full.width * factor - 1e-6), cvCeil(full.height * factor - 1e-6)}, 0, 0, method);
  return small;
}

}  // namespace

cv::Mat error_map(const cv::Mat& mask, const cv::Mat& labels) {
  cv::Mat scored = labels.clone();
  scored.setTo(kLabelOutside, labels == kLabelUnknown);
  cv::Mat map = cv::Mat::zeros(labels.size(), CV_8UC3);
  for (const auto& [label, least, most, rgb, meaning] : kErrorColours)
    map.setTo(cv::Scalar(rgb[0], rgb[1], rgb[2]), (scored == label) & (mask >= least) & (mask <= most));
  return map;
}

void Details::extend_timeline(std::int64_t number, const Counts& counts) {
  const auto extend = [](Stretch& stretch, const Stretch& next) {
    stretch.frames.last = next.frames.last;
    stretch.counts += next.counts;
  };
  if (frames_++ % frames_per_stretch_ != 0) return extend(timeline_.back(), {{number, number}, counts});
  if (timeline_.size() == kMostStretches) {
    for (std::size_t i = 0; i < kMostStretches / 2; ++i) extend(timeline_[i] = timeline_[2 * i], timeline_[2 * i + 1]);
    timeline_.resize(kMostStretches / 2);
    frames_per_stretch_ *= 2;
  }
  timeline_.push_back({{number, number}, counts});
}

void Details::add(std::int64_t number, const Counts& counts, const cv::Mat& mask, const cv::Mat& labels,
                  const std::function<cv::Mat()>& rgba) {
  extend_timeline(number, counts);
  const auto candidate = [&] {
    Candidate made{number,
                   counts,
                   {},
                   reduced(mask, mask.size(), cv::INTER_NEAREST_EXACT),
                   reduced(labels, mask.size(), cv::INTER_NEAREST_EXACT)};
    cv::cvtColor(reduced(rgba(), mask.size(), cv::INTER_AREA), made.rgb, cv::COLOR_RGBA2RGB);
    return made;
  };
  // An empty frame that was left empty is typical of nothing.
  if (counts.f_measure()) spread_.offer(kSpreadFrames, candidate);

  auto rival = std::ranges::find_if(worst_, [&](const Candidate& c) { return number - c.number < kWorstFramesApart; });
  if (rival == worst_.end() && worst_.size() == kWorstShown) --rival;
  if (wrong_pixels(counts) <= (rival == worst_.end() ? 0 : wrong_pixels(rival->counts))) return;
  if (rival != worst_.end()) worst_.erase(rival);
  worst_.push_back(candidate());
  std::ranges::stable_sort(worst_, std::greater(), [](const Candidate& c) { return wrong_pixels(c.counts); });
}

Snapshot Details::snapshot_of(const Candidate& candidate) {
  cv::Mat tinted = candidate.rgb.clone();
  tinted.setTo(cv::Scalar(0, 255, 0), candidate.mask != kBackground);
  tinted.setTo(cv::Scalar(255, 0, 0), candidate.mask == kObject);
  return {candidate.number, candidate.counts, jpeg_url(candidate.rgb), jpeg_url(tinted * 0.5 + candidate.rgb * 0.5),
          png_url(error_map(candidate.mask, candidate.labels))};
}

void Details::hand_to(SceneScore& score) {
  score.timeline = std::move(timeline_);
  for (const Candidate& candidate : worst_) score.worst.push_back(snapshot_of(candidate));
  std::vector<Candidate>& spread = spread_.items;
  std::ranges::stable_sort(spread, {}, [](const Candidate& c) { return wrong_pixels(c.counts); });
  const std::size_t shown = std::min(kTypicalShown, spread.size());
  for (std::size_t i = 0; i < shown; ++i) score.typical.push_back(snapshot_of(spread[(spread.size() - shown) / 2 + i]));
}

}  // namespace shadowcut
