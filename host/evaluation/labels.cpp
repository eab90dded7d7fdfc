#include "host/evaluation/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <opencv2/core.hpp>
#include <regex>
#include <span>

#include "host/opencv/mats.hpp"

namespace shadowcut {
namespace {

namespace fs = std::filesystem;

constexpr int kMostFramesNamed = 10;

struct Convention {
  const char* meaning;
  std::array<int, 4> values;
};

/// No value means two things, so one table translates them all.
constexpr std::array<Convention, 4> kConventions{
    {{"0 background, 255 object", {255}},
     {"0 background, 1 object", {1}},
     {"0 background, 127 shadow, 255 object", {127, 255}},
     {"CDnet's 0 static, 50 shadow, 85 outside, 170 unknown, 255 object", {50, 85, 170, 255}}}};

const Convention* convention_of(const std::bitset<256>& seen) {
  for (const Convention& convention : kConventions) {
    std::bitset<256> others = seen;
    others.reset(0);
    for (const int value : convention.values) others.reset(value);
    if (others.none()) return &convention;
  }
  return nullptr;
}

/// The last number in a file's name.
std::optional<std::int64_t> number_in(const fs::path& file) {
  const std::string stem = file.stem();
  const std::size_t last = stem.find_last_of("0123456789");
  if (last == std::string::npos) return std::nullopt;
  std::int64_t number = 0;
  if (std::from_chars(&stem[stem.find_last_not_of("0123456789", last) + 1], &stem[last + 1], number).ec != std::errc())
    return std::nullopt;
  return number;
}

[[noreturn]] void throw_no_frame(const fs::path& mask, const fs::path& input) {
  throw FileError(fmt::format(
      "the mask {} has no frame in {}; masks go by the number in their names, and a video's frames count from 1",
      mask.string(), input.string()));
}

Frame read_image(const fs::path& file, Content content) {
  VideoReader reader(file, {content, 25, 1});
  if (!reader.damage().empty()) throw FileError(reader.damage());
  return reader.read().value();
}

/// Finds the frame that a mask's name stands for.
class FrameNames {
 public:
  /// Without any frames, a name's number is the frame's own.
  explicit FrameNames(const std::vector<fs::path>& frames) {
    for (std::int64_t i = 0; i < std::ssize(frames); ++i) {
      by_stem_.emplace(frames[i].stem(), i + 1);
      by_number_.emplace(number_in(frames[i]).value_or(i + 1), i + 1);
    }
  }

  /// 0 if there is none.
  [[nodiscard]] std::int64_t frame_of(const fs::path& mask) const {
    if (const auto same = by_stem_.find(mask.stem()); same != by_stem_.end()) return same->second;
    const std::optional<std::int64_t> number = number_in(mask);
    if (!number || by_number_.empty()) return number.value_or(0);
    if (by_number_.count(*number) > 1) {
      throw FileError(fmt::format("several frames have the number {} of the mask {}; give it its frame's very name",
                                  *number, mask.string()));
    }
    return by_number_.contains(*number) ? by_number_.find(*number)->second : 0;
  }

 private:
  std::map<fs::path, std::int64_t> by_stem_;
  std::multimap<std::int64_t, std::int64_t> by_number_;
};

/// A picture among the labels that is passed over would be someone's work lost. An editor's file beside its mask is
/// none.
void check_none_unread(const fs::path& masks, const fs::path& input, const FrameNames& names,
                       const std::map<std::int64_t, fs::path>& read) {
  const std::regex picture(R"(\.(png|jpe?g|bmp|tiff?|webp|p[abgnp]m|gif|tga|xcf|psd|kra|ora|avif|heic|jxl))",
                           std::regex::icase);
  for (const fs::path& file : fs::directory_iterator(masks)) {
    if (file.filename().string().starts_with('.') || !std::regex_match(file.extension().string(), picture)) continue;
    const std::int64_t frame = names.frame_of(file);
    if (frame == 0) throw_no_frame(file, input);
    if (!read.contains(frame)) throw FileError(file.string() + " is not a kind of image that is read; save it as PNG");
  }
}

}  // namespace

MaskReader::MaskReader(const fs::path& masks, const fs::path& input, Numbers numbers) : masks_(masks), input_(input) {
  if (!fs::is_directory(masks)) {
    video_.emplace(masks, ReaderOptions{Content::labels, 25, 1});
    return;
  }
  const FrameNames names(numbers == Numbers::as_in_input && fs::is_directory(input) ? list_images(input)
                                                                                    : std::vector<fs::path>{});
  for (const fs::path& file : list_images(masks)) {
    const std::int64_t frame = names.frame_of(file);
    if (frame == 0) throw_no_frame(file, input);
    const auto [entry, is_new] = files_.emplace(frame, file);
    if (!is_new)
      throw FileError(fmt::format("{} and {} are masks for the same frame", entry->second.string(), file.string()));
  }
  if (numbers == Numbers::as_in_input) check_none_unread(masks, input, names, files_);
  if (files_.empty()) throw FileError(masks.string() + " holds no masks");
}

cv::Mat MaskReader::read(std::int64_t frame, cv::Size size) {
  if (!video_) {
    const auto file = files_.find(frame);
    return file == files_.end() ? cv::Mat()
                                : translate(read_image(file->second, Content::labels).view, size, file->second);
  }
  while (const std::optional<Frame> mask = video_->read()) {
    if (!video_->damage().empty()) break;
    if (mask->number > frame) {
      throw FileError(fmt::format("{} starts at frame {}, and has no mask for frame {} of {}", masks_.string(),
                                  mask->number, frame, input_.string()));
    }
    if (mask->number == frame)
      return translate(mask->view, size, fmt::format("frame {} of {}", frame, masks_.string()));
  }
  throw FileError(video_->damage().empty()
                      ? fmt::format("{} ends before frame {} of {}", masks_.string(), frame, input_.string())
                      : video_->damage());
}

cv::Mat MaskReader::translate(const ImageView& mask, cv::Size size, const std::string& name) {
  cv::Mat values = mat_of(mask);
  if (values.size() != size) {
    throw FileError(fmt::format("{} is {}x{}, but {} is {}x{}; a mask must have the video's size", name, values.cols,
                                values.rows, input_.string(), size.width, size.height));
  }
  std::array<bool, 256> seen{};
  for (int y = 0; y < values.rows; ++y) {
    for (const std::uint8_t value : std::span(values.ptr(y), values.cols)) seen[value] = true;
  }
  std::vector<int> all;
  for (int value = 0; value < 256; ++value) {
    if ((values_[value] = values_[value] || seen[value])) all.push_back(value);
  }
  if (convention_of(values_) == nullptr) {
    constexpr std::size_t kMostShown = 8;
    throw FileError(
        fmt::format("with {} the masks hold the values {}{}, which fit no convention; use 0/255, 0/1, 0/127/255 or "
                    "CDnet's 0/50/85/170/255, saved without loss",
                    name, fmt::join(std::span(all).first(std::min(all.size(), kMostShown)), ", "),
                    all.size() > kMostShown ? " and more" : ""));
  }
  values = values.clone();
  if (seen[1]) values.setTo(kLabelObject, values == 1);
  if (seen[kShadow]) values.setTo(kLabelShadow, values == kShadow);
  return values;
}

std::int64_t MaskReader::last_frame() const { return video_ ? FrameRange{}.last : files_.rbegin()->first; }

void MaskReader::check_none_left(std::int64_t frames, FrameRange range) {
  const auto left = files_.lower_bound(std::max(frames + 1, range.first));
  if (left != files_.end() && range.contains(left->first)) throw_no_frame(left->second, input_);
  if (video_ && frames >= range.first && frames < range.last && video_->read()) {
    throw FileError(fmt::format("{} has more frames than the {} of {}", masks_.string(), frames, input_.string()));
  }
}

std::string MaskReader::convention() const { return convention_of(values_)->meaning; }

LabelReader::LabelReader(const Scene& scene, FrameRange range)
    : scene_(scene),
      range_{std::max(range.first, scene.scored.first), std::min(range.last, scene.scored.last)},
      masks_(scene.labels, scene.input, MaskReader::Numbers::as_in_input) {
  if (!scene.only_frames.empty()) range_.last = std::min(range_.last, std::ranges::max(scene.only_frames));
  if (!scene.roi.empty()) outside_ = mat_of(read_image(scene.roi, Content::stencil).view) == 0;
  if (last_frame() < range_.first) finish(0);
}

cv::Mat LabelReader::read(std::int64_t frame, cv::Size size) {
  const bool is_wanted = scene_.only_frames.empty() || std::ranges::count(scene_.only_frames, frame) > 0;
  cv::Mat labels = range_.contains(frame) && is_wanted ? masks_.read(frame, size) : cv::Mat();
  if (labels.empty()) return labels;
  if (!outside_.empty()) {
    if (outside_.size() != size) {
      throw FileError(fmt::format("{} is {}x{}, but {} is {}x{}; the region mask must have the video's size",
                                  scene_.roi.string(), outside_.cols, outside_.rows, scene_.input.string(), size.width,
                                  size.height));
    }
    labels.setTo(kLabelOutside, outside_);
  }
  if (++frames_ <= kMostFramesNamed) first_frames_.push_back(frame);
  const std::array classes{kLabelObject, kLabelShadow, kLabelStatic};
  for (std::size_t i = 0; i < classes.size(); ++i) pixels_[i] += cv::countNonZero(labels == classes[i]);
  return labels;
}

void LabelReader::finish(std::int64_t frames) {
  masks_.check_none_left(frames, range_);
  if (frames_ == 0)
    throw FileError(fmt::format("{} has no labelled frame in the range that is to be used", scene_.labels.string()));
}

std::string LabelReader::describe() const {
  const std::string named = frames_ <= kMostFramesNamed ? fmt::format(" ({})", fmt::join(first_frames_, ", ")) : "";
  return fmt::format("{}: {} labelled frame{}{}, read as {}; {} object, {} shadow and {} background pixels",
                     scene_.name, frames_, frames_ == 1 ? "" : "s", named, masks_.convention(), pixels_[0], pixels_[1],
                     pixels_[2]);
}

}  // namespace shadowcut
