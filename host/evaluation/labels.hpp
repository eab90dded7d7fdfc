#pragma once

#include <bitset>
#include <map>
#include <opencv2/core/mat.hpp>

#include "shadowcut/training.hpp"

namespace shadowcut {

/// The masks of a video, frame for frame, or of a folder, by the number in their names. Throws FileError.
class MaskReader {
 public:
  /// What the number in a mask's name is.
  enum class Numbers {
    frames,      ///< the frame's, counted from 1
    as_in_input  ///< where the input is a folder, the one in its frame's name
  };
  MaskReader(const std::filesystem::path& masks, const std::filesystem::path& input, Numbers numbers);

  /// In CDnet's values; empty for a frame without a mask. Frames must be asked for in order.
  cv::Mat read(std::int64_t frame, cv::Size size);

  /// The last frame that may have a mask.
  [[nodiscard]] std::int64_t last_frame() const;
  /// Refuses a mask for a frame in `range` that an input of `frames` frames does not have.
  void check_none_left(std::int64_t frames, FrameRange range);
  /// How the values seen so far are read.
  [[nodiscard]] std::string convention() const;

 private:
  cv::Mat translate(const ImageView& mask, cv::Size size, const std::string& name);

  std::filesystem::path masks_, input_;
  std::map<std::int64_t, std::filesystem::path> files_;
  std::optional<VideoReader> video_;
  std::bitset<256> values_;
};

/// A scene's labels, with all that lies outside its regions of interest left out.
class LabelReader {
 public:
  LabelReader(const Scene& scene, FrameRange range);

  /// Empty for a frame that is not scored.
  cv::Mat read(std::int64_t frame, cv::Size size);
  [[nodiscard]] std::int64_t last_frame() const { return std::min(range_.last, masks_.last_frame()); }
  /// Call with the input's last frame. Refuses labels that are left over, and a range that held none.
  void finish(std::int64_t frames);
  /// The convention, and the pixels of each class.
  [[nodiscard]] std::string describe() const;

 private:
  Scene scene_;
  FrameRange range_;
  MaskReader masks_;
  cv::Mat outside_;
  std::int64_t frames_ = 0;
  std::vector<std::int64_t> first_frames_;
  std::array<std::int64_t, 3> pixels_{};
};

}  // namespace shadowcut
