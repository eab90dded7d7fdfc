#pragma once

#include "shadowcut/video.hpp"

namespace shadowcut {

/// What an output path stands for.
class Destination {
 public:
  enum class Kind { pngs, mkv, mp4, text };

  /// For frames. Throws ArgumentError for a path of no known kind.
  static Destination of_frames(const std::string& path);
  static Destination of_text(const std::string& path) { return {Kind::text, path}; }

  [[nodiscard]] Kind kind() const { return kind_; }
  /// As the user wrote it.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// The one file, or a frame's PNG.
  [[nodiscard]] std::filesystem::path file(std::int64_t number = 1) const;
  /// This file is never completed: its `.part` is there for as long as a set of PNGs is incomplete.
  [[nodiscard]] std::filesystem::path marker() const;
  [[nodiscard]] bool is_unfinished() const;
  /// The files that exist of those that the frames in `range` would go to.
  [[nodiscard]] std::vector<std::pair<std::int64_t, std::filesystem::path>> existing(FrameRange range) const;

 private:
  Destination(Kind kind, std::string name) : kind_(kind), name_(std::move(name)) {}

  Kind kind_;
  std::string name_;
  std::filesystem::path folder_;
  std::string prefix_, suffix_ = ".png";
  int digits_ = 6;
};

}  // namespace shadowcut
