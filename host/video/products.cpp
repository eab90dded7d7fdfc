#include "host/video/products.hpp"

#include <fmt/format.h>

#include "host/files/part_file.hpp"
#include "host/video/drawing.hpp"
#include "host/video/writer.hpp"

namespace shadowcut {
namespace {

class PictureProduct final : public Product {
 public:
  PictureProduct(ProductKind kind, const Destination& destination, const DetectJob& job, int threads)
      : kind_(kind), most_lines_(job.outputs.overlay_height), writer_(destination, job.frames, threads) {}

  void add(const Frame& frame, const Result& result) override {
    writer_.write(*picture(frame, result), {frame.number, frame.time_seconds, frame.data->timing});
  }

  Output& output() override { return writer_.sink(); }

 private:
  Av<AVFrame> picture(const Frame& frame, const Result& result) {
    const AVFrame& input = *frame.data->picture;
    if (kind_ == ProductKind::masks || kind_ == ProductKind::scores) {
      Av<AVFrame> grey = frame_of((kind_ == ProductKind::masks ? result.mask : result.scores).view());
      grey->sample_aspect_ratio = input.sample_aspect_ratio;
      return grey;
    }
    const bool reduced = kind_ == ProductKind::overlay && most_lines_ > 0 && most_lines_ < input.height;
    const int height = reduced ? std::max(2, most_lines_ / 2 * 2) : input.height;
    const int width =
        reduced ? 2 * std::max(1, static_cast<int>(av_rescale(input.width, height, std::int64_t{2} * input.height)))
                : input.width;
    Av<AVFrame> canvas = writer_.canvas(*on_host(input), width, height);
    if (kind_ == ProductKind::overlay) {
      draw_overlay(*canvas, frame, result);
    } else {
      remove_shadows(*canvas, result);
    }
    return canvas;
  }

  ProductKind kind_;
  int most_lines_;
  PictureWriter writer_;
};

class BlobLines final : public Product, Output {
 public:
  explicit BlobLines(const Destination& destination)
      : name_(destination.name()), is_stream_(PartFile::is_stream(name_)), file_(name_) {}

  void add(const Frame& frame, const Result& result) override {
    const double time = std::round(frame.time_seconds * 1e6) / 1e6;
    line_ = fmt::format(R"({{"frame":{},"time":{}{},"objects":[)", frame.number, time,
                        time == std::floor(time) ? ".0" : "");
    append(result.objects);
    line_ += R"(],"shadows":[)";
    append(result.shadows);
    file_.write(line_ += "]}\n");
    if (is_stream_) file_.flush();
  }

  Output& output() override { return *this; }
  void flush() override { file_.flush(); }
  std::string keep_partial() override { return file_.keep_partial(); }
  std::string finish() override {
    file_.commit();
    return name_ == "-" ? "standard output" : name_;
  }

 private:
  void append(const std::vector<Blob>& blobs) {
    for (const Blob& b : blobs) {
      fmt::format_to(std::back_inserter(line_),
                     R"({}{{"box":[{},{},{},{}],"area":{},"centroid":[{:.2f},{:.2f}],"score":{:.3f}}})",
                     &b == blobs.data() ? "" : ",", b.box.x, b.box.y, b.box.width, b.box.height, b.area_px,
                     b.centroid_x, b.centroid_y, b.score);
    }
  }

  std::string name_;
  bool is_stream_;
  PartFile file_;
  std::string line_;
};

}  // namespace

std::vector<std::pair<ProductKind, Destination>> destinations_of(const Outputs& outputs) {
  if (outputs.overlay_height < 0) throw ArgumentError("the overlay's height cannot be negative");
  std::vector<std::pair<ProductKind, Destination>> destinations;
  for (const auto& [kind, path] :
       {std::pair(ProductKind::masks, outputs.masks), std::pair(ProductKind::scores, outputs.scores),
        std::pair(ProductKind::overlay, outputs.overlay), std::pair(ProductKind::shadow_free, outputs.shadow_free)}) {
    if (path.empty()) continue;
    if (destinations.emplace_back(kind, Destination::of_frames(path)).second.kind() == Destination::Kind::mp4 &&
        kind == ProductKind::masks) {
      throw ArgumentError(
          fmt::format("masks cannot go to {}, as H.264 would change their values; use .mkv or a folder", path));
    }
  }
  if (outputs.blobs.ends_with('/'))
    throw ArgumentError(fmt::format("blobs go to a file, but {} names a folder", outputs.blobs));
  if (!outputs.blobs.empty()) destinations.emplace_back(ProductKind::blobs, Destination::of_text(outputs.blobs));
  return destinations;
}

std::unique_ptr<Product> open_product(ProductKind kind, const Destination& destination, const DetectJob& job,
                                      int threads) {
  if (kind == ProductKind::blobs) return std::make_unique<BlobLines>(destination);
  return std::make_unique<PictureProduct>(kind, destination, job, threads);
}

}  // namespace shadowcut
